"""Weighing each person's lips against the sound, step by step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from models import offsets
from models.arrays import STEP_RATE, Floats, Indices
from models.offsets import BLOCK_STEPS, OFFSETS, Offset
from models.scorer import Heard, Scorer, Seen

PIECE_STEPS = 100 * BLOCK_STEPS
"""Long tracks are scored in pieces, to keep memory flat."""


@dataclass(frozen=True)
class Lips:
    """What one person's mouth did in consecutive steps."""

    person: int
    first_step: int
    changes: Floats


@dataclass(frozen=True)
class Evidence:
    """Log-likelihood ratios, of speaking to not speaking, for the steps of some `Lips`, on the sound's clock."""

    first_step: int
    synchrony: Floats
    motion: Floats


@dataclass(frozen=True)
class Weighed:
    evidence: list[Evidence]
    offset: Offset
    own_offsets: dict[int, Offset]


def weigh(scorer: Scorer, heard: Heard, mouths: Sequence[Lips], *, people: int, first_step: int) -> Weighed:
    """Steps before `first_step` have no picture, and give no evidence."""
    seen = [scorer.see(lips.changes) for lips in mouths]
    for lips, own in zip(mouths, seen, strict=True):
        own.motion[: max(0, first_step - lips.first_step)] = 0
    support = np.zeros((people, len(OFFSETS)))
    spoken = np.zeros(people)
    for lips, own in zip(mouths, seen, strict=True):
        for piece, synchrony in _scored(scorer, heard, own, first_step=lips.first_step, at=OFFSETS):
            starts = np.arange(0, synchrony.shape[1], BLOCK_STEPS)
            sounding = heard.sounding(lips.first_step + piece.start + np.arange(synchrony.shape[1]))
            blocks = np.add.reduceat(synchrony, starts, axis=1)
            motion = np.add.reduceat(own.motion[piece] * sounding, starts)
            support[lips.person] += offsets.block_evidence(blocks, motion)
            spoken[lips.person] += np.sum(sounding & (own.motion[piece] >= 0))
    offset, own_offsets = offsets.estimate(list(support))
    evidence = []
    for lips, own in zip(mouths, seen, strict=True):
        own_offset = own_offsets[lips.person]
        likely = own_offset.probabilities > 0.005
        chances = (own_offset.probabilities[likely] / own_offset.probabilities[likely].sum()).astype(np.float32)
        pieces = _scored(scorer, heard, own, first_step=lips.first_step, at=OFFSETS[likely])
        synchrony = np.concatenate([chances @ ratios for _, ratios in pieces])
        # A mouth that merely moves also has some offset that suits it best. It must earn that choice.
        synchrony -= own_offset.surprise / max(spoken[lips.person], STEP_RATE)
        synchrony[: max(0, first_step - lips.first_step)] = 0
        shift = round(own_offset.best_seconds * STEP_RATE)
        evidence.append(Evidence(lips.first_step + shift, synchrony, own.motion))
    return Weighed(evidence, offset, dict(enumerate(own_offsets)))


def _scored(
    scorer: Scorer, heard: Heard, seen: Seen, *, first_step: int, at: Indices
) -> Iterator[tuple[slice, Floats]]:
    """Each piece of the steps, and its (offsets, steps) synchrony."""
    for start in range(0, len(seen.bins), PIECE_STEPS):
        piece = slice(start, start + PIECE_STEPS)
        steps = first_step + start + np.arange(len(seen.bins[piece]))
        yield piece, scorer.synchrony_at(heard.at(steps, at), seen.bins[piece])
