"""Drawn talkers with synthesised voices, for examples and for tests that need known answers.

scene = Scene(
    talkers=[Talker("left", x=190, y=200), Talker("right", x=450, y=200, look=1, pitch=200)],
    turns=[Turn("left", 0.3, 3.0), Turn("right", 3.4, 6.0)],
    seconds=6.2,
)
scene.write(Path("clip.mp4"))
scene.mouth("left", 1.0), scene.truth_csv(), scene.annotation("left", clip="clip.mp4")
"""

from examples.synthetic.scene import Scene, Talker, Turn

__all__ = ["Scene", "Talker", "Turn"]
