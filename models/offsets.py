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
    """What it costs, in log-likelihood, to choose the best from what the other people suggest."""

    evidence: float = 0.0
    """The log-likelihood ratio that the lips match the sound at any offset."""

    @property
    def rows(self) -> int:
        return int(OFFSETS[self.probabilities.argmax()])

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


def estimate(evidence: Sequence[Floats]) -> tuple[Offset, list[Offset]]:
    """The file's offset and each person's, from each person's log-likelihood ratios for OFFSETS."""
    prior = _prior()
    if not evidence:
        return Offset(prior), []
    likelihoods = np.exp(np.array(evidence) - np.max(evidence, axis=1, keepdims=True))
    votes = np.log((1 - OWN_OFFSET_SHARE) * likelihoods + OWN_OFFSET_SHARE * (likelihoods @ prior)[:, None])
    shared = np.log(prior) + votes.sum(axis=0)
    people = []
    for likelihood, vote, peak in zip(likelihoods, votes, np.max(evidence, axis=1), strict=True):
        expected = (1 - OWN_OFFSET_SHARE) * _normalized(shared - vote) + OWN_OFFSET_SHARE * prior
        own = expected * likelihood / (expected @ likelihood)
        best = own.argmax()
        surprise, overall = np.log(own[best] / expected[best]), np.log(expected @ likelihood) + peak
        people.append(Offset(own, float(surprise), float(overall)))
    return Offset(_normalized(shared)), people


def _normalized(logs: Floats) -> Floats:
    normalized: Floats = np.exp(logs - log_sum(logs))
    return normalized
