"""Putting the changes between frames, at any frame rate, on the steps that the model works in."""

import math

import numpy as np

from models.arrays import STEP_RATE, Floats


def step_at(seconds: float) -> int:
    return round(seconds * STEP_RATE)


def to_steps(changes: Floats, *, first_frame: int, rate: float) -> tuple[int, Floats]:
    """The first step, and the change during each step that the frames cover for the most part.

    `changes[k]` happened between frames `first_frame + k` and the next, and is shared out among the steps by time.
    """
    first, end = step_at(first_frame / rate), step_at((first_frame + len(changes)) / rate)
    if end <= first:
        return first, changes[:0]
    frames = np.clip(np.arange(first, end + 1) * (rate / STEP_RATE) - first_frame, 0, len(changes))
    whole = np.minimum(frames.astype(int), len(changes) - 1)
    # At low rates a change is kept brief: spread over the whole gap, quick lips would look slow.
    part = (
        np.clip((frames - whole - 0.5) * max(1, STEP_RATE / rate) + 0.5, 0, 1)
        .astype(np.float32)
        .reshape(-1, *[1] * (changes.ndim - 1))
    )
    totals = np.cumsum(changes, axis=0, dtype=np.float32)
    return first, np.diff(totals[whole] - (1 - part) * changes[whole], axis=0)


def step_count(seconds: float) -> int:
    return max(1, math.ceil(seconds * STEP_RATE - 1e-6))
