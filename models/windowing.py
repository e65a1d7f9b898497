"""The paper's windows: they overlap by two thirds, and each speaks for its central third."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from models.steps import step_at, step_count


@dataclass(frozen=True)
class Span:
    start: float
    end: float
    steps: tuple[int, int]
    """Those whose evidence counts: the window's, as far as they are in the shot at its centre."""
    central: tuple[int, int]
    """Those that it speaks for, within the same shot."""


def window_count(seconds: float, *, window: float) -> int:
    """Whole windows only, but a clip shorter than one still gets one."""
    return max(1, math.floor((seconds - window) / (window / 3) + 0.02) + 1)


def window_span(index: int, *, window: float, seconds: float, cuts: Sequence[int]) -> Span:
    """`cuts` are steps."""
    hop, steps = window / 3, step_count(seconds)
    start, end = index * hop, min(index * hop + window, seconds)
    middle = min(step_at((start + end) / 2), steps - 1)
    shot = bisect_right(cuts, middle)
    first, last = cuts[shot - 1] if shot else 0, cuts[shot] if shot < len(cuts) else steps

    def in_shot(since: float, until: float) -> tuple[int, int]:
        return max(first, min(step_at(since), middle)), min(last, max(step_at(until), middle + 1))

    central = in_shot(start + hop, start + 2 * hop) if seconds >= window else in_shot(0, seconds)
    return Span(start, end, in_shot(start, end), central)


def window_spans(*, window: float, seconds: float, cuts: Sequence[int]) -> list[Span]:
    count = window_count(seconds, window=window)
    return [window_span(index, window=window, seconds=seconds, cuts=cuts) for index in range(count)]
