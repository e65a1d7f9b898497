"""At which size and rate a video's frames are analysed."""

import math
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

from models import grid
from models.arrays import Image
from models.options import Progress
from worker.limits import Limits
from worker.media.decode import read_frames
from worker.media.probe import Media

MOST_PIXELS = 2048 * 1152
HIGHEST_RATE = 31.0
"""Lips move a few times a second, so more frames only cost time."""
HIGHEST_FIELD_RATE = 62.0


@dataclass(frozen=True)
class View:
    size: tuple[int, int]
    rate: float

    @classmethod
    def for_faces(cls, media: Media) -> "View":
        shrink = math.ceil(math.sqrt(media.width * media.height / MOST_PIXELS))
        return cls((max(1, media.width // shrink), max(1, media.height // shrink)), _at_most(media.fps, HIGHEST_RATE))

    @classmethod
    def for_grid(cls, media: Media) -> "View":
        """Each field of interlaced video is a frame, as in the paper."""
        rate = _at_most(2 * media.fps, HIGHEST_FIELD_RATE) if media.interlaced else _at_most(media.fps, HIGHEST_RATE)
        return cls(grid.working_size(media.width, media.height), rate)

    def frames(
        self, media: Media, *, limits: Limits, warnings: list[str], progress: Progress
    ) -> Generator[Image, None, None]:
        with closing(read_frames(media, size=self.size, rate=self.rate, limits=limits, warnings=warnings)) as frames:
            for index, frame in enumerate(frames):
                if index % 4 == 0:
                    progress(_share(index / self.rate, media.duration))
                yield frame


def _at_most(rate: float, highest: float) -> float:
    """Every nth frame, so that the frames stay evenly spaced."""
    return rate / math.ceil(rate / highest)


def _share(seconds: float, duration: float | None) -> float:
    return min(0.99, seconds / (duration or seconds + 60))
