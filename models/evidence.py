"""Weighing each person's lips against the sound, step by step."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from models import offsets
from models.arrays import STEP_RATE, Floats, Indices
from models.offsets import OFFSETS, Offset
from models.scorer import Heard, Scorer, Seen

BLOCK_STEPS = 30
"""About as long as a person surely either speaks or does not."""
PIECE_STEPS = 100 * BLOCK_STEPS
"""Long tracks are scored in pieces, to keep memory flat."""
HEARD_EVIDENCE = 12.0
"""The log-likelihood ratio at which a person is as likely as not ever to be heard."""
UNHEARD_TRUST = 0.1
"""How much the motion of lips that never match the sound still speaks for them."""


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


def weigh(scorer: Scorer, heard: Heard, mouths: Sequence[Lips]) -> Weighed:
    seen = [scorer.see(lips.changes) for lips in mouths]
    support: dict[int, Floats] = defaultdict(lambda: np.zeros(len(OFFSETS)))
    moving_steps: dict[int, int] = defaultdict(int)
    for lips, own in zip(mouths, seen, strict=True):
        for steps, piece in _pieces(own, lips.first_step):
            sounding = heard.sounding(steps)
            support[lips.person] += _support(
                scorer.synchrony_at(heard.at(steps, OFFSETS), piece.bins), piece.motion * sounding
            )
            moving_steps[lips.person] += int(np.sum(sounding & (piece.motion >= 0)))
    offset, own_offsets = offsets.estimate(
        [support[person] for person in dict.fromkeys(lips.person for lips in mouths)]
    )
    offset_of = dict(zip(dict.fromkeys(lips.person for lips in mouths), own_offsets, strict=True))
    evidence = [
        _at_offset(scorer, heard, own, lips.first_step, offset_of[lips.person], moving_steps[lips.person])
        for lips, own in zip(mouths, seen, strict=True)
    ]
    return Weighed(evidence, offset, offset_of)


def _pieces(seen: Seen, first_step: int) -> Iterator[tuple[Indices, Seen]]:
    for start in range(0, len(seen.bins), PIECE_STEPS):
        own = slice(start, start + PIECE_STEPS)
        yield first_step + start + np.arange(len(seen.bins[own])), Seen(seen.bins[own], seen.motion[own])


def _support(synchrony: Floats, motion: Floats) -> Floats:
    """For each offset, the evidence that a mouth is heard, given that it may be in any block in which it moves."""
    starts = np.arange(0, len(motion), BLOCK_STEPS)
    odds = np.add.reduceat(motion, starts)
    ratios = np.logaddexp(odds + np.add.reduceat(synchrony, starts, axis=1), 0) - np.logaddexp(odds, 0)
    support: Floats = ratios.sum(axis=1)
    return support


def _at_offset(
    scorer: Scorer, heard: Heard, seen: Seen, first_step: int, offset: Offset, moving_steps: int
) -> Evidence:
    audio = heard.at(first_step + np.arange(len(seen.bins)), np.array([offset.rows]))
    # A mouth that merely moves also has some offset that suits it best. It must earn that choice.
    synchrony = scorer.synchrony_at(audio, seen.bins)[0] - offset.surprise / max(moving_steps, STEP_RATE)
    # Moving lips say much for someone who is heard at other times, and little for one who chews or is muted.
    is_heard = 0.5 + 0.5 * float(np.tanh((offset.evidence - HEARD_EVIDENCE) / 2))
    motion = np.where(seen.motion > 0, seen.motion * (UNHEARD_TRUST + (1 - UNHEARD_TRUST) * is_heard), seen.motion)
    return Evidence(first_step + round(offset.best_seconds * STEP_RATE), synchrony, motion)
