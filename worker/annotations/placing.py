"""Put an entry on its clip: into seconds and pixels as a player shows them, with everything inside the clip."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from models.annotation import Annotation, Interval
from worker.annotations.entries import Box, Entry, Keyframe, problem
from worker.limits import Limits
from worker.media.probe import Media
from worker.media.safety import open_container
from worker.media.timing import frame_times

# Drawn boxes overhang the picture a little, and rounded times its end.
OVERHANG = 0.1
OVERTIME_SECONDS = 0.1
SMALLEST_BOX_PIXELS = 2
LONGEST_SHARED_SECONDS = 0.5
MOST_MOUTHS = 200
ABSENT = (math.nan,) * 4


class Clip:
    def __init__(self, name: str, media: Media, limits: Limits) -> None:
        self._name, self._media, self._limits = name, media, limits

    def annotations(self, entries: Sequence[Entry]) -> list[Annotation]:
        if len(entries) > MOST_MOUTHS:
            raise problem(
                entries[MOST_MOUTHS].where, f"{self._name} has more than {MOST_MOUTHS} mouths. Split the clip"
            )
        annotations = [self._annotation(entry) for entry in entries]
        self._refuse_rivals(entries, annotations)
        return annotations

    def _annotation(self, entry: Entry) -> Annotation:
        keyframes = _in_order(entry)
        scale = self._scale(entry)
        times = [self._time(keyframe, entry) for keyframe in keyframes]
        boxes = [self._box(keyframe, keyframe.box, scale) if keyframe.box else ABSENT for keyframe in keyframes]
        if entry.eye_distance is not None and not 1 < entry.eye_distance < max(self._media.width, self._media.height):
            raise problem(entry.where, f"eye_distance {entry.eye_distance:g} has to be in pixels, and fit the picture")
        speech = entry.speech
        for _, end in speech or ():
            self._check_time(end, entry.where, "the end of speech at")
        if any(keyframe.speaking is not None for keyframe in keyframes):
            spans = zip(keyframes, times, [*times[1:], self._end], strict=True)
            speech = [(start, end) for keyframe, start, end in spans if keyframe.speaking]
        merged = None if speech is None else _merged(speech)
        return Annotation(self._name, np.array(times), np.array(boxes), entry.eye_distance, merged, entry.talker)

    @cached_property
    def _frame_times(self) -> NDArray[np.float64]:
        media = self._media
        with open_container(media.path, self._limits, late_streams=media.late_streams) as container:
            return frame_times(container, media.picture.stream, media.fps)

    @cached_property
    def _end(self) -> float:
        media = self._media
        if media.duration and not media.clock_may_jump:
            return media.duration
        return max(media.duration or 0, float(self._frame_times.max(initial=0)) + 1 / media.fps)

    def _time(self, keyframe: Keyframe, entry: Entry) -> float:
        at = keyframe.at or 0
        if not entry.counts_frames:
            if keyframe.box:
                self._check_time(at, keyframe.where, "the time")
            return at
        times = self._frame_times
        frame = min(max(round(at), 0), len(times) - 1)
        beyond = (at - frame) / self._media.fps
        if frame < 0 or (keyframe.box and not 0 <= round(beyond, 6) <= OVERTIME_SECONDS):
            raise problem(keyframe.where, f"{self._name} has only the frames 0 to {len(times) - 1}")
        return float(times[frame]) + beyond

    def _check_time(self, time: float, where: str, what: str) -> None:
        if not 0 <= time <= self._end + OVERTIME_SECONDS:
            side = "before the start" if time < 0 else "past the end"
            raise problem(where, f"{what} {time:g} s is {side} of {self._name}, which lasts {self._end:.2f} s")

    def _scale(self, entry: Entry) -> tuple[float, float]:
        width, height = self._media.width, self._media.height
        if entry.in_percent:
            return width / 100, height / 100
        if not entry.canvas:
            return 1, 1
        # The tool may have seen a smaller copy, or anamorphic pixels unstretched, which leaves one side as it is.
        across, down = width / max(entry.canvas[0], 1), height / max(entry.canvas[1], 1)
        if not (math.isclose(across, down, rel_tol=0.02) or 1 in (across, down)):
            drawn = "{:g}x{:g}".format(*entry.canvas)
            raise problem(entry.where, f"it was drawn on a {drawn} picture, but {self._name} is {width}x{height}")
        return across, down

    def _box(self, keyframe: Keyframe, box: Box, scale: tuple[float, float]) -> Box:
        x, y, width, height = (value * factor for value, factor in zip(box, scale * 2, strict=True))
        if keyframe.degrees:
            # An upright box of the same size and centre.
            centre = complex(width, height) / 2
            moved = centre * 1j ** (keyframe.degrees % 360 / 90) - centre
            x, y = x + moved.real, y + moved.imag
        if min(width, height) < SMALLEST_BOX_PIXELS:
            raise problem(keyframe.where, f"the box is {width:g} by {height:g} pixels, which is too small for a mouth")
        right, bottom = self._media.width, self._media.height
        if max(-x, x + width - right) > OVERHANG * width or max(-y, y + height - bottom) > OVERHANG * height:
            what = f"the box at x {x:g}, y {y:g}, of {width:g} by {height:g} pixels,"
            raise problem(keyframe.where, f"{what} is outside the {right}x{bottom} picture of {self._name}")
        return x, y, width, height

    def _refuse_rivals(self, entries: Sequence[Entry], annotations: Sequence[Annotation]) -> None:
        """Without `speech`, all the sound counts as a mouth's own, which cannot hold for two at once."""
        if len(entries) < 2:
            return
        times, step = np.linspace(0, self._end, 1000, retstep=True)
        boxes = [annotation.boxes_at(times) for annotation in annotations]
        for one, other in combinations(range(len(entries)), 2):
            if annotations[one].speech is None or annotations[other].speech is None:
                apart = (np.abs(boxes[one][:, :2] - boxes[other][:, :2]) > boxes[one][:, 2:]).any(axis=1)
                if apart.sum() * step > LONGEST_SHARED_SECONDS:
                    what = f"this mouth is in {self._name} together with another ({entries[one].where})"
                    raise problem(entries[other].where, f"{what}. Say when each one speaks, or keep only the talker's")


def _in_order(entry: Entry) -> list[Keyframe]:
    by_time: dict[float | None, Keyframe] = {}
    for keyframe in entry.keyframes:
        if by_time.setdefault(keyframe.at, keyframe).box != keyframe.box and keyframe.at is not None:
            raise problem(keyframe.where, "the mouth already has another box at this time")
        if None in by_time and (len(by_time) > 1 or by_time[None].box != keyframe.box):
            raise problem(keyframe.where, "a mouth with several boxes needs a time for each")
    if not any(keyframe.box for keyframe in by_time.values()):
        raise problem(entry.where, "the mouth has no box")
    return sorted(by_time.values(), key=lambda keyframe: keyframe.at or 0)


def _merged(intervals: Iterable[Interval]) -> tuple[Interval, ...]:
    merged: list[Interval] = []
    for start, end in sorted(intervals):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return tuple(merged)
