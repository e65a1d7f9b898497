"""What is kept of the sound: its power in a few bands, and how likely it is to be a voice."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from models import voice
from models.arrays import STEP_RATE, Flags, Floats, Indices, padded_to, runs
from models.networks import Network
from models.overlap import hear_voices

SAMPLE_RATE = 16000
ROWS_PER_STEP = 2
"""Sound is kept twice as finely as motion, so that an offset can be half a step."""
ROW_RATE = STEP_RATE * ROWS_PER_STEP
HOP = SAMPLE_RATE // ROW_RATE
STEP = HOP * ROWS_PER_STEP
SPAN = 2 * HOP
BANDS = 8
UNIT = math.lcm(STEP, voice.BLOCK)
STRETCH = 50 * UNIT
"""Samples analysed at a time: 8 s."""
LOUDEST = 16.0
"""Floating-point tracks can hold anything."""
SURE_VOICE, FAINT_VOICE = 0.8, 0.35
SHORTEST_VOICE_ROWS = 13
LEAD_ROWS, TAIL_ROWS = 1, 4
"""The detector misses the faint start of a word, and more of its fading end."""


def _mel_bands() -> Floats:
    def mel(hertz: Floats) -> Floats:
        return np.log1p(hertz / 700)

    centres = np.interp(np.arange(BANDS + 2), [0, BANDS + 1], mel(np.array([100.0, 7000.0])))
    bins = mel(np.fft.rfftfreq(SPAN, 1 / SAMPLE_RATE))
    triangles: Floats = np.maximum(0, 1 - np.abs(bins[:, None] - centres[1:-1]) / (centres[1] - centres[0]))
    return triangles.astype(np.float32)


_MEL_BANDS = _mel_bands()
_TAPER = (np.hanning(SPAN) / (SPAN / 2)).astype(np.float32)


@dataclass(frozen=True)
class Sound:
    """Row j is centred on j / ROW_RATE seconds, so the middle of step k is row 2k + 1."""

    power: Floats
    """(rows, BANDS). A full-scale tone has about 0.4."""
    voice: Floats
    """(rows,) probabilities."""
    turn_cues: Floats
    """(steps, 2) probabilities: that the voice is two at once, and that it is a new one."""
    seconds: float

    def speech(self) -> Flags:
        """For each row: a voice that is sure at some point, for as long as it is at least faint."""
        speech = np.zeros(len(self.voice), bool)
        for start, end in runs(self.voice > FAINT_VOICE):
            speech[max(0, start - LEAD_ROWS) : end + TAIL_ROWS] = True
        # Judged after widening, so that a brief last syllable belongs to its word.
        for start, end in runs(speech):
            speech[start:end] = end - start >= SHORTEST_VOICE_ROWS and self.voice[start:end].max() > SURE_VOICE
        return speech


def rows_of(steps: Indices, offset: Indices | int = 0) -> Indices:
    """The rows that are `offset` later than the middles of `steps`."""
    return ROWS_PER_STEP * steps + 1 + offset


def rows_at_steps(rows: NDArray[Any], steps: int) -> NDArray[Any]:
    """The row in the middle of each of `steps` steps, and zeros once the sound has ended."""
    return padded_to(rows[1::ROWS_PER_STEP], steps)


def analyse(chunks: Iterable[Floats], overlap_detector: Network | None = None) -> Sound:
    """One causal pass over mono chunks of any length at SAMPLE_RATE."""
    detect_voice = voice.VoiceDetector()
    powers, blocks, cues = [], [], []
    tail: Floats = np.zeros(HOP, np.float32)
    samples = 0
    for stretch in _stretches(chunks):
        samples += len(stretch)
        padding = -len(stretch) % UNIT if len(stretch) else UNIT
        whole = np.pad(np.nan_to_num(stretch).clip(-LOUDEST, LOUDEST), (0, padding))
        spectra = np.fft.rfft(sliding_window_view(np.concatenate([tail, whole]), SPAN)[::HOP] * _TAPER)
        powers.append((spectra.real**2 + spectra.imag**2) @ _MEL_BANDS)
        blocks.append(detect_voice(whole))
        cues.append(hear_voices(overlap_detector if blocks[-1].max() > FAINT_VOICE else None, whole, step=STEP))
        tail = whole[-HOP:]
    rows = max(ROWS_PER_STEP, samples // HOP)
    in_blocks = np.concatenate(blocks)
    at_rows = np.interp(np.arange(rows) * HOP, (np.arange(len(in_blocks)) + 0.5) * voice.BLOCK, in_blocks)
    return Sound(np.concatenate(powers)[:rows], at_rows.astype(np.float32), np.concatenate(cues), samples / SAMPLE_RATE)


def _stretches(chunks: Iterable[Floats]) -> Iterator[Floats]:
    """Whole stretches, and then the rest, which may be empty."""
    held: Floats = np.zeros(0, np.float32)
    for chunk in chunks:
        held = np.concatenate([held, chunk], dtype=np.float32)
        while len(held) > STRETCH:
            yield held[:STRETCH]
            held = held[STRETCH:]
    yield held
