"""What a mouth does between two frames, from a patch around it. Lengths are in face heights."""

import numpy as np

from models.arrays import Floats, Image
from models.faces import crop
from models.flow import denoised, flow, gradient

PATCH = 36
PIXELS_PER_FACE = 56
FEATURES = 8
"""The first two make up the paper's column: the downward flow of lower less upper lip, and of chin less nose."""


def _region(x: float, y: float, *, sigma_x: float, sigma_y: float) -> Floats:
    across = (np.arange(PATCH) - (PATCH - 1) / 2) / PIXELS_PER_FACE
    weights = np.exp(-0.5 * (((across - x) / sigma_x) ** 2 + ((across[:, None] - y) / sigma_y) ** 2))
    region: Floats = (weights / weights.sum()).ravel().astype(np.float32)
    return region


_COLUMN = [_region(0, y, sigma_x=0.08, sigma_y=0.04) for y in (-0.2, -0.07, 0.07, 0.2)]
_CORNERS = [_region(x, 0, sigma_x=0.05, sigma_y=0.06) for x in (-0.15, 0.15)]
_MOVING_PARTS = np.column_stack(_COLUMN + _CORNERS)
_OPENING = _region(0, 0.02, sigma_x=0.08, sigma_y=0.06)
_SURROUND = _region(0, 0.02, sigma_x=0.15, sigma_y=0.13)


def crop_mouth(frame: Image, mouth: tuple[float, float], *, face_height: float) -> Image:
    return crop(frame, mouth, pixel=face_height / PIXELS_PER_FACE, size=(PATCH, PATCH))


def describe(patches: Image) -> Floats:
    """(frames - 1, FEATURES) from the (frames, PATCH, PATCH) patches of consecutive frames.

    Every feature is a change, so that features add up over frames, and a difference, so that head motion cancels.
    """
    # One tall image makes each filter one call. The regions keep clear of the seams.
    tall = denoised(patches.reshape(-1, PATCH))
    first, second = tall[:-PATCH], tall[PATCH:]
    right, down = (part / PIXELS_PER_FACE for part in flow(first, second, pool=lambda x: _rows(x) @ _MOVING_PARTS))
    nose, upper_lip, lower_lip, chin, left_corner, right_corner = down.T
    motion = [
        lower_lip - upper_lip,
        chin - nose,
        (left_corner + right_corner) / 2 - nose,
        right[:, 5] - right[:, 4],
    ]
    return np.column_stack([*motion, np.diff(_openness(tall), axis=0)])


def _rows(tall: Floats) -> Floats:
    return tall.reshape(-1, PATCH * PATCH)


def _openness(tall: Floats) -> Floats:
    """An open mouth is darker than the skin, has more contrast, and has more horizontal edges."""
    relative = _rows(tall) - (_rows(tall) @ _SURROUND)[:, None]
    brightness = relative @ _OPENING
    contrast = np.sqrt(np.maximum(np.square(relative) @ _OPENING - brightness**2, 0))
    shadow = np.maximum(-relative, 0) @ _OPENING
    edges = np.abs(_rows(gradient(tall, down=True))) @ _OPENING
    return np.column_stack([brightness, np.log(contrast + 0.02), np.log(shadow + 0.02), np.log(edges + 0.003)])
