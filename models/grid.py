"""The visual features at every point of a grid over the whole picture, for the search that needs no face."""

import cv2
import numpy as np

from models.arrays import Floats, Image
from models.flow import denoised, flow

SHORT_SIDE = 360
"""Frames are downsampled to this, or to MOST_PIXELS."""
MOST_PIXELS = 720 * 360
WIDEST = 3
"""A picture of a more extreme shape gets no more points than one this many times as wide as high."""
CELL = 4
"""Flow is pooled in squares of this many pixels, which is half the distance between the lips."""
FACE_HEIGHT = 56
"""The face that the column fits. No eye distance is known, so each further scale halves the picture."""
SCALES = 3
FEATURES = 3
"""As in `lips`: the flow difference of the lips, that of chin and nose, and the darkening of the middle."""


def working_size(width: int, height: int) -> tuple[int, int]:
    """The size at which to show frames to `GridFeatures`: whole cells at every scale."""
    shrink = min(1.0, SHORT_SIDE / min(width, height), (MOST_PIXELS / (width * height)) ** 0.5)
    unit = CELL << (SCALES - 1)
    return max(2, round(width * shrink / unit)) * unit, max(2, round(height * shrink / unit)) * unit


def grid_shape(width: int, height: int, *, points_on_short_side: int) -> tuple[int, int]:
    """Rows and columns. The cells tile the picture evenly."""
    width, height = working_size(width, height)
    spacing = max(min(width, height), max(width, height) / WIDEST) / points_on_short_side
    return max(1, round(height / spacing)), max(1, round(width / spacing))


class GridFeatures:
    """Is shown each frame in turn, and gives (FEATURES, SCALES, rows, columns) for the change since the last."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._shape = shape
        self._before: list[Floats] = []

    def __call__(self, frame: Image) -> Floats:
        pyramid = [frame]
        while len(pyramid) < SCALES:
            pyramid.append(_halved(pyramid[-1]))
        after = [denoised(level) for level in pyramid]
        features = np.empty((FEATURES, SCALES, *self._shape), np.float32)
        for scale, (first, second) in enumerate(zip(self._before or after, after, strict=True)):
            for index, feature in enumerate(describe(first, second)):
                features[index, scale] = cv2.resize(feature, self._shape[::-1], interpolation=cv2.INTER_LINEAR)
        self._before = after
        return features


def describe(before: Floats, after: Floats) -> list[Floats]:
    """Each feature in every cell of two denoised images."""
    _, down = flow(before, after, pool=_pooled)
    down = cv2.copyMakeBorder(down / FACE_HEIGHT, 3, 3, 0, 0, cv2.BORDER_REPLICATE)
    change = _cells(after - before)
    darkening = cv2.GaussianBlur(change, (3, 3), 0.9) - cv2.GaussianBlur(change, (9, 9), 2)
    return [down[4:-2] - down[2:-4], down[6:] - down[:-6], darkening]


def _halved(image: Image) -> Image:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _cells(image: Floats) -> Floats:
    return _halved(_halved(image))


def _pooled(image: Floats) -> Floats:
    pooled: Floats = cv2.GaussianBlur(_cells(image), (5, 3), sigmaX=1.1, sigmaY=0.5)
    return pooled
