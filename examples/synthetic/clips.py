"""The scenes that are kept as clips in `examples/`."""

from examples.synthetic.scene import Scene, Talker, Turn

CONVERSATION = Scene(
    talkers=[Talker("left", x=185, y=205, face_height=130), Talker("right", x=455, y=210, look=1, pitch=205)],
    turns=[Turn("left", 0.3, 3.7), Turn("right", 4.2, 7.7)],
    seconds=8,
)
TRAINING = Scene(
    talkers=[Talker("solo", x=160, y=150, look=2, pitch=135)],
    turns=[Turn("solo", 0.6, 4.6), Turn("solo", 5.6, 9.6), Turn("solo", 10.6, 14.6)],
    seconds=15.2,
    width=320,
    height=240,
    seed=1,
)
