"""A likelihood map as lines of equal likelihood, as in the paper's Figure 6."""

from collections.abc import Sequence

import cv2
import numpy as np

from models.arrays import Floats
from models.result import Video
from models.trail import Box

LEVELS = (0.3, 0.5, 0.7, 0.85, 0.95)
"""Shares of the map's peak."""
WEAKEST_PEAK = 2.0
"""A lower peak gets only the outer lines, or none, so that noise is not drawn as evidence."""
POINTS_A_CELL = 5
FACE_REACH = 0.6  # in face heights from the middle of the face


def isocontours(likelihood: Floats, video: Video, *, faces: Sequence[Box] | None) -> list[list[Floats]]:
    """For each of `LEVELS`, closed lines as (n, 2) pixels. With `faces`, only around those."""
    rows, columns = likelihood.shape
    cell = np.array([video.width / columns, video.height / rows])
    evidence = np.maximum(likelihood, 0)
    if faces is not None:
        evidence = evidence * _around(faces, (np.arange(columns) + 0.5) * cell[0], (np.arange(rows) + 0.5) * cell[1])
    fine = cv2.resize(evidence.astype(np.float32), None, fx=POINTS_A_CELL, fy=POINTS_A_CELL)
    fine = cv2.GaussianBlur(fine, (0, 0), 0.6 * POINTS_A_CELL)
    peak = max(float(fine.max()), WEAKEST_PEAK)
    return [[(line + 0.5) * cell / POINTS_A_CELL for line in _outlines(fine, level * peak)] for level in LEVELS]


def _around(faces: Sequence[Box], xs: Floats, ys: Floats) -> Floats:
    """1 on the faces, fading to 0 beside them, so that lines close smoothly."""
    mask = np.zeros((len(ys), len(xs)))
    for face in faces:
        distance = np.hypot(xs - (face.left + face.right) / 2, ys[:, None] - (face.top + 0.65 * face.height))
        mask = np.maximum(mask, np.clip(3 * (1 - distance / (FACE_REACH * max(face.height, 1))), 0, 1))
    return mask


def _outlines(values: cv2.typing.MatLike, level: float) -> list[Floats]:
    found, _ = cv2.findContours((values > level).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    lines = [outline.reshape(-1, 2) for outline in found if len(outline) >= 8]
    # Averaging neighbours takes the pixel steps out.
    return [np.mean([np.roll(line, shift, axis=0) for shift in range(-2, 3)], axis=0)[::2] for line in lines]
