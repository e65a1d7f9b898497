"""Names for the arrays that the method passes around, and the time axis that they share."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
"""Luma, (height, width)."""
Floats = NDArray[Any]
"""Of any precision. OpenCV's types do not tell floats from integers."""
Flags = NDArray[np.bool_]
Indices = NDArray[np.integer[Any]]

STEP_RATE = 25
"""Features of any frame rate are put on steps of this rate. Step k lasts from k / 25 to (k + 1) / 25 seconds."""
PIECE_ROWS = 10_000


def runs(flags: Flags) -> list[tuple[int, int]]:
    """The start and the end (exclusive) of each stretch of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


def smooth(values: Floats, *, sigma: float) -> Floats:
    """A Gaussian blur along the first axis, with `sigma` in rows. The ends are mirrored."""
    if not values.size:
        return values
    size = (1, 2 * int(3 * sigma + 0.5) + 1)
    table = np.ascontiguousarray(values.reshape(len(values), -1), np.float32)
    blurred: Floats = cv2.GaussianBlur(table, size, sigmaX=0, sigmaY=sigma, borderType=cv2.BORDER_REFLECT)
    return blurred.reshape(values.shape)


def log_sum(values: Floats, *, axis: int = -1) -> Floats:
    """log(sum(exp(values))), safe from overflow."""
    peak = values.max(axis=axis, keepdims=True)
    total: Floats = np.log(np.exp(values - peak).sum(axis=axis)) + peak.squeeze(axis)
    return total


def padded_to(values: NDArray[Any], length: int) -> NDArray[Any]:
    """Cut short, or lengthened with zeros, along the first axis."""
    return np.concatenate([values[:length], np.zeros((max(0, length - len(values)), *values.shape[1:]), values.dtype)])


def in_pieces(compute: Callable[[slice], Floats], length: int, *, margin: int) -> Floats:
    """What `compute` would give for all `length` rows, in less memory. No row may draw on one beyond `margin`."""
    pieces = []
    for start in range(0, max(1, length), PIECE_ROWS):
        first = max(0, start - margin)
        pieces.append(compute(slice(first, start + PIECE_ROWS + margin))[start - first :][:PIECE_ROWS])
    return np.concatenate(pieces) if pieces[1:] else pieces[0]
