"""Make `docs/example.png`, a frame of the synthetic conversation's overlay: `python -m examples.picture`."""

import tempfile
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from pathlib import Path

import cv2

from examples.synthetic.clips import CONVERSATION
from models.model import shipped_model
from worker.limits import Limits
from worker.media.decode import read_frames
from worker.media.probe import probe
from worker.pipeline import localize
from worker.render.video import render

# Drawn at twice the picture's size, since video keeps colour at half its own and thin lines would pale.
DOUBLED = replace(
    CONVERSATION,
    width=2 * CONVERSATION.width,
    height=2 * CONVERSATION.height,
    talkers=[replace(t, x=2 * t.x, y=2 * t.y, face_height=2 * t.face_height) for t in CONVERSATION.talkers],
)
SIZE = (800, 450)

limits, model = Limits(), shipped_model("default")
widest_open = max(range(25, 75), key=lambda frame: DOUBLED.lips("left", frame / DOUBLED.fps))
with tempfile.TemporaryDirectory() as folder:
    clip, overlay = probe(DOUBLED.write(Path(folder, "clip.mp4"), crf=10), limits), Path(folder, "overlay.mp4")
    result = localize(clip, model, model_name="default", limits=limits)
    render(clip, result, overlay, style="overlay", aspect=Fraction(1), model=model, limits=limits)
    frames = read_frames(probe(overlay, limits), size=SIZE, rate=clip.fps, limits=limits, warnings=[], color=True)
    with closing(frames):
        picture = next(islice(frames, widest_open, None))
cv2.imwrite(str(Path(__file__).parent.parent / "docs" / "example.png"), picture, [cv2.IMWRITE_PNG_COMPRESSION, 9])
