"""Where a talker's mouth is in a training clip."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Interval = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Annotation:
    """One mouth in one clip, in seconds on the player's clock and pixels of the picture as a player shows it.

    `boxes` (n, 4) holds x, y, width and height at the rising `times` (n,). A row of NaN says that the mouth is out of
    sight from then until the next box. The first row also holds before its time, and the last one after.
    """

    clip: str
    times: NDArray[np.float64]
    boxes: NDArray[np.float64]
    eye_distance: float | None = None
    speech: tuple[Interval, ...] | None = None
    talker: str | None = None

    def boxes_at(self, times: ArrayLike) -> NDArray[np.float64]:
        """(n, 4) boxes, interpolated between keyframes; NaN where the mouth is absent."""
        place = np.interp(np.atleast_1d(np.asarray(times, float)), self.times, np.arange(len(self.times)))
        index = np.floor(place + 1e-6).astype(int)  # A frame's time may fall a rounding error short of its keyframe's.
        before, after = self.boxes[index], self.boxes[np.minimum(index + 1, len(self.boxes) - 1)]
        change = np.nan_to_num(after - before)
        boxes: NDArray[np.float64] = before + change * (place - index).clip(0)[:, None]
        return boxes
