"""The overlay: isocontours, a cross at the maximum, and a label for each speaker."""

from bisect import bisect
from collections.abc import Iterator
from itertools import cycle, pairwise

import numpy as np

from models.arrays import Floats
from models.naming import label
from models.result import Localization, Window
from models.trail import Box, trails
from worker.render.contours import isocontours
from worker.render.frame import Color, Frame
from worker.render.lettering import legible, lettering

SPEAKER_COLORS = [(255, 196, 61), (86, 204, 242), (255, 138, 173), (128, 222, 132), (190, 160, 255), (255, 150, 90)]
LEVEL_COLORS = [(70, 130, 255), (40, 210, 230), (110, 235, 100), (255, 225, 50), (255, 110, 50)]
WHITE, DARK = (255, 255, 255), (24, 27, 33)
LABEL_GAP = 0.2  # below the chin, in face heights


class Overlay:
    """Draws on frames in the order of their times. `maps` has a likelihood map for each of the result's windows."""

    def __init__(self, result: Localization, maps: Iterator[Floats]) -> None:
        self._result, self._maps = result, maps
        self._trails = trails(result)
        self._handovers = [(_middle(first) + _middle(second)) / 2 for first, second in pairwise(result.windows)]
        self._offscreen = [(turn.start, turn.end) for turn in result.segments if turn.speaker is None]
        self._maps_read = 0
        self._contours: list[list[Floats]] = []

        self._unit = max(min(result.video.width, result.video.height) / 720, 0.6)
        self._line = max(round(2 * self._unit), 2)
        self._colors = dict(zip(self._trails, cycle(SPEAKER_COLORS), strict=False))
        texts = [
            (None, "Voice off screen"),
            *((speaker.id, legible(label(speaker)) or speaker.id) for speaker in result.speakers),
        ]
        self._labels = {speaker: lettering(text, round(22 * self._unit)) for speaker, text in texts}

    def draw(self, source: Frame, time: float) -> Frame:
        frame = Frame(source.width, source.height, source.bytes.copy())
        if self._result.windows:
            self._draw_window(frame, time)
        # Whoever speaks is drawn last, on top.
        for speaker, trail in sorted(self._trails.items(), key=lambda each: each[1].speaks(time)):
            if place := trail.at(time):
                face, color, speaks = place.face, self._colors[speaker], trail.speaks(time)
                if speaks and self._result.search == "auto":
                    _draw_edged(frame, _corners(face), color, self._line)
                below = ((face.left + face.right) / 2, face.bottom + LABEL_GAP * face.height)
                _draw_label(frame, self._labels[speaker], *below, *((color, DARK) if speaks else (DARK, WHITE)))
        if any(start <= time < end for start, end in self._offscreen):
            _draw_label(frame, self._labels[None], frame.width / 2, 0.88 * frame.height, WHITE, DARK)
        return frame

    def _draw_window(self, frame: Frame, time: float) -> None:
        index = bisect(self._handovers, time)
        window, cuts = self._result.windows[index], self._result.cuts
        while self._maps_read <= index:
            self._contours = self._trace(next(self._maps), self._result.windows[self._maps_read])
            self._maps_read += 1
        if window.state != "speech" or bisect(cuts, time) != bisect(cuts, _middle(window)):
            return
        for lines, color in zip(self._contours, LEVEL_COLORS, strict=True):
            frame.stroke(lines, color, max(round(1.4 * self._unit), 1), closed=True)
        if window.x is not None and window.y is not None:
            arms = np.array([[(-1, 0), (1, 0)], [(0, -1), (0, 1)]]) * 10 * self._unit + (window.x, window.y)
            _draw_edged(frame, list(arms), WHITE, self._line)

    def _trace(self, likelihood: Floats, window: Window) -> list[list[Floats]]:
        faces = [place.face for trail in self._trails.values() if (place := trail.at(_middle(window)))]
        return isocontours(likelihood, self._result.video, faces=faces if self._result.search == "auto" else None)


def _middle(window: Window) -> float:
    return (window.start + window.end) / 2


def _corners(face: Box) -> list[Floats]:
    margin, arm = 0.1 * face.height, 0.2 * face.height
    sides = ((face.left - margin, arm), (face.right + margin, -arm))
    return [
        np.array([(x + across, y), (x, y), (x, y + down)])
        for x, across in sides
        for y, down in ((face.top - margin, arm), (face.bottom + margin, -arm))
    ]


def _draw_edged(frame: Frame, lines: list[Floats], color: Color, thickness: int) -> None:
    """A dark edge makes a line show on any background."""
    frame.stroke(lines, DARK, thickness + 2)
    frame.stroke(lines, color, thickness)


def _draw_label(frame: Frame, text: Floats, middle: float, top: float, ground: Color, ink: Color) -> None:
    height, width = text.shape
    x = max(min(round(middle - width / 2), frame.width - width), 0)
    y = max(min(round(top), frame.height - height), 0)
    radius = (height - 1) / 2
    angles = np.linspace(-np.pi / 2, np.pi / 2, 12)
    end = radius * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    centres = np.array([(x + max(width - radius, radius), y + radius), (x + radius, y + radius)])
    frame.fill(np.concatenate([centres[0] + end, centres[1] - end]), ground)
    frame.stamp(text, x, y, ink)
