"""How much later the sound is than the lips. It is a hidden variable, which the people of a file mostly share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, log_sum
from models.sound import ROW_RATE

OFFSETS = np.arange(-24, 25)
"""The candidates, in rows of sound: up to 0.48 s either way."""
SECONDS = OFFSETS / ROW_RATE
USUAL_SPREAD_SECONDS = 0.08
UNUSUAL_SHARE = 0.2
OWN_OFFSET_SHARE = 0.15
"""How often a person has an offset of their own, as in a tile of a video call."""
BLOCK_STEPS = 30
"""About as long as a person surely either speaks or does not."""
SURE = 0.8


def _prior() -> Floats:
    usual = np.exp(-0.5 * (SECONDS / USUAL_SPREAD_SECONDS) ** 2)
    prior: Floats = (1 - UNUSUAL_SHARE) * usual / usual.sum() + UNUSUAL_SHARE / len(OFFSETS)
    return prior


@dataclass(frozen=True)
class Offset:
    probabilities: Floats
    """For each of OFFSETS."""
    surprise: float = 0.0
    """What it costs, in log-likelihood, to choose these from what the other people suggest."""

    @property
    def best_seconds(self) -> float:
        near = self._near_best()
        return float(np.average(SECONDS[near], weights=self.probabilities[near]))

    @property
    def seconds(self) -> float | None:
        """None unless it is known to within a step or so."""
        return round(self.best_seconds, 2) + 0.0 if self.probabilities[self._near_best()].sum() >= SURE else None

    def _near_best(self) -> slice:
        best = int(self.probabilities.argmax())
        return slice(max(0, best - 2), best + 3)


def block_evidence(synchrony: Floats, motion: Floats) -> Floats:
    """For each offset, the evidence of (offsets, blocks) and (blocks,) sums, in each of which a person may speak."""
    evidence: Floats = np.logaddexp(synchrony + motion, 0).sum(axis=1, dtype=np.float64)
    return evidence


def estimate(evidence: Sequence[Floats]) -> tuple[Offset, list[Offset]]:
    """The file's offset and each person's, from each person's `block_evidence`."""
    prior = _prior()
    if not evidence:
        return Offset(prior), []
    likelihoods = np.exp(np.array(evidence) - np.max(evidence, axis=1, keepdims=True))
    votes = np.log((1 - OWN_OFFSET_SHARE) * likelihoods + OWN_OFFSET_SHARE * (likelihoods @ prior)[:, None] + 1e-300)
    shared = np.log(prior) + votes.sum(axis=0)
    people = []
    for likelihood, vote in zip(likelihoods, votes, strict=True):
        expected = (1 - OWN_OFFSET_SHARE) * _normalized(shared - vote) + OWN_OFFSET_SHARE * prior
        own = expected * likelihood / (expected @ likelihood)
        people.append(Offset(own, surprise=float(own @ np.log(own / expected + 1e-300))))
    return Offset(_normalized(shared)), people


def _normalized(logs: Floats) -> Floats:
    return np.exp(logs - log_sum(logs))
