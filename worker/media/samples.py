"""From a track's timed packets to an unbroken run of mono samples."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

SAMPLE_RATE = 16_000
CHUNK_SAMPLES = SAMPLE_RATE
TOLERATED_DRIFT = SAMPLE_RATE // 100
LOOK_AHEAD_PACKETS = 8


def without_gaps(packets: Iterable[tuple[int, Samples]]) -> Iterator[Samples]:
    """Join (start in samples, (n, channels) samples) packets from time 0: gaps become silence, and overlaps are cut.

    Live recorders stamp packets unevenly, so only a drift that the next packets share is put right.
    """
    waiting: deque[Samples] = deque()
    drifts: deque[int] = deque()  # Each waiting packet's start, less the samples that came before it.
    received = 0
    shift: int | None = None
    excess = 0
    for packet in chain(packets, [None] * LOOK_AHEAD_PACKETS):
        if packet:
            start, samples = packet
            waiting.append(samples)
            drifts.append(start - received)
            received += len(samples)
        if not waiting or (packet and len(waiting) < LOOK_AHEAD_PACKETS):
            continue
        samples = waiting.popleft()
        step = 0
        if shift is None:
            step = drifts[0]
        elif packet:
            step = _shared_step(min(drifts) - shift, max(drifts) - shift)
        drifts.popleft()
        shift = (shift or 0) + step
        excess -= step
        while excess < 0:
            silence = np.zeros((min(-excess, CHUNK_SAMPLES), samples.shape[1]), np.float32)
            excess += len(silence)
            yield silence
        yield samples[excess:]
        excess = max(0, excess - len(samples))


def _shared_step(least: int, most: int) -> int:
    if least > TOLERATED_DRIFT:
        return least
    return most if most < -TOLERATED_DRIFT else 0


def in_chunks(pieces: Iterable[Samples]) -> Iterator[Samples]:
    """Regroup into chunks of a second; the last may be shorter."""
    held: list[Samples] = []
    count = 0
    for piece in pieces:
        held.append(piece)
        count += len(piece)
        while count >= CHUNK_SAMPLES:
            joined = np.concatenate(held)
            yield joined[:CHUNK_SAMPLES]
            held, count = [joined[CHUNK_SAMPLES:]], count - CHUNK_SAMPLES
    if count:
        yield np.concatenate(held)


def downmix(chunks: Iterable[Samples]) -> Iterator[Samples]:
    """Add up the channels of (n, channels) chunks, first turning over any that would cancel the others.

    Every channel counts, since each may be one person's microphone. The gain is fixed, so pauses stay quiet.
    """
    signs = np.ones(0, np.float32)
    for chunk in chunks:
        # Floating-point tracks can hold anything.
        chunk = np.nan_to_num(chunk.clip(-16, 16), copy=False)
        channels = chunk.shape[1]
        if len(signs) != channels:
            signs = np.ones(channels, np.float32)
        products = chunk.T @ chunk
        for channel in reversed(range(channels)):
            turned = signs.copy()
            turned[channel] *= -1
            if turned @ products @ turned > 2 * max(signs @ products @ signs, 0):
                signs = turned
        yield chunk @ (signs / min(channels, 2))
