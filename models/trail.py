"""A speaker at any moment, from a result that lists them a few times a second."""

import math
from bisect import bisect
from typing import NamedTuple

from models.result import Localization, Point, Video

HOLD_SECONDS = 0.4  # how far a point reaches on its own
BRIDGE_SECONDS = 1.5  # the longest gap between two points that is taken for unbroken motion
ASSUMED_FACE_SHARE = 0.25  # of the picture's shorter side; `search=frame` finds mouths and no faces


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top


class Place(NamedTuple):
    x: float
    y: float
    face: Box


class Trail:
    def __init__(self, result: Localization, speaker: str) -> None:
        points = [point for track in result.tracks if track.speaker == speaker for point in track.points]
        self._times = [point.time for point in points]
        self._places = [_place(point, result.video) for point in points]
        self._cuts = result.cuts
        self.turns = sorted((turn.start, turn.end) for turn in result.segments if turn.speaker == speaker)

    def speaks(self, time: float) -> bool:
        started = bisect(self.turns, (time, math.inf))
        return started > 0 and time < self.turns[started - 1][1]

    def at(self, time: float, *, hold: float = HOLD_SECONDS) -> Place | None:
        """None if the speaker is not seen within `hold` seconds. A place never carries over a cut."""
        after, shot = bisect(self._times, time), bisect(self._cuts, time)
        around = [
            k for k in (after - 1, after) if 0 <= k < len(self._times) and bisect(self._cuts, self._times[k]) == shot
        ]
        if len(around) == 2:
            (start, end), (first, last) = self._times[after - 1 : after + 1], self._places[after - 1 : after + 1]
            if end - start <= BRIDGE_SECONDS and not is_leap(first, last):
                return _between(first, last, (time - start) / (end - start))
        nearest = min(around, key=lambda k: abs(self._times[k] - time), default=None)
        return self._places[nearest] if nearest is not None and abs(self._times[nearest] - time) <= hold else None


def trails(result: Localization) -> dict[str, Trail]:
    return {speaker.id: Trail(result, speaker.id) for speaker in result.speakers}


def is_leap(first: Place, second: Place) -> bool:
    """Too far for one face between two points: the track has passed to another, as after a merge."""
    return math.dist(first[:2], second[:2]) > 1.5 * max(first.face.height, second.face.height)


def _place(point: Point, video: Video) -> Place:
    if point.face:
        x, y, width, height = point.face
        return Place(point.x, point.y, Box(x, y, x + width, y + height))
    size = ASSUMED_FACE_SHARE * min(video.width, video.height)
    face = Box(point.x - 0.38 * size, point.y - 0.75 * size, point.x + 0.38 * size, point.y + 0.25 * size)
    return Place(point.x, point.y, face)


def _between(first: Place, last: Place, share: float) -> Place:
    pairs = zip((first.x, first.y, *first.face), (last.x, last.y, *last.face), strict=True)
    x, y, *face = (a + share * (b - a) for a, b in pairs)
    return Place(x, y, Box(*face))
