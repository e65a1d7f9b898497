"""Noticing that the picture changed to another shot."""

import cv2
import numpy as np

from models.arrays import Image

THUMBNAIL = (32, 18)
SMALLEST_CUT = 6.0
"""Mean change of the thumbnail in grey levels. Two people before the same backdrop differ by 10 or more."""
CHANGED_SHARE, CHANGED_SHARE_AROUND_A_FACE = 0.3, 0.7
"""How much of the picture a cut changes at least, so that a hand that comes in makes none."""
SUDDENNESS = 3.5
"""How many times the recent change a cut is, so that a moving camera makes none."""


def thumbnail(frame: Image) -> Image:
    sampled = cv2.resize(frame, (2 * THUMBNAIL[0], 2 * THUMBNAIL[1]), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(sampled, THUMBNAIL, interpolation=cv2.INTER_AREA)


def differ(first: Image, second: Image) -> bool:
    """Whether any part of two thumbnails does."""
    return cv2.norm(first, second, cv2.NORM_INF) > SMALLEST_CUT


class SuddenChange:
    """Tells a jump in a series of changes from their recent level."""

    def __init__(self, smallest: float) -> None:
        self._smallest = smallest
        self._recent = smallest / 2

    def __call__(self, change: float) -> bool:
        sudden = change > max(self._smallest, SUDDENNESS * self._recent)
        if change > self._smallest / 50:  # A repeated frame says nothing of how fast things move.
            self._recent = max(min(change, 2 * max(self._recent, self._smallest)), 0.85 * self._recent)
        return sudden


class CutDetector:
    """Is shown each frame in turn. `cuts` has the first frame of every shot but the first."""

    def __init__(self) -> None:
        self.cuts: list[int] = []
        self.thumbnail: Image = np.zeros(THUMBNAIL[::-1], np.uint8)
        self._frames = 0
        self._is_sudden = SuddenChange(SMALLEST_CUT)

    def is_cut(self, frame: Image, *, a_face_goes_on: bool = False) -> bool:
        """While a face goes on unchanged, it takes more: a tile that changes, or someone walking by, is no cut."""
        before, self.thumbnail = self.thumbnail, thumbnail(frame)
        cut = self._frames > 0 and self._is_sudden(cv2.norm(before, self.thumbnail, cv2.NORM_L1) / before.size)
        if cut:
            changed = float(np.mean(cv2.absdiff(before, self.thumbnail) > SMALLEST_CUT))
            cut = changed > (CHANGED_SHARE_AROUND_A_FACE if a_face_goes_on else CHANGED_SHARE)
        if cut:
            self.cuts.append(self._frames)
        self._frames += 1
        return cut
