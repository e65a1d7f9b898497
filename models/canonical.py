"""Regularised canonical correlation: the mixes of audio inputs and of visual inputs that go together best."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from models.arrays import Floats

AUDIO_RIDGE, VISUAL_RIDGE = 150, 2000
"""In samples: what is assumed beforehand counts as that many, so it matters less as there is more to learn from."""
LEAST_SHARE = 0.01


@dataclass
class Moments:
    """Weighted sums of products over samples, each a row of audio inputs and then visual ones."""

    products: Floats = field(default_factory=lambda: np.zeros(()))
    weight: float = 0
    samples: int = 0

    def add(self, rows: Floats, *, weight: float) -> None:
        self.products = self.products + weight * rows.T @ rows
        self.weight += weight * len(rows)
        self.samples += len(rows)

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.products + other.products, self.weight + other.weight, self.samples + other.samples)

    def covariances(self, visual_inputs: int) -> tuple[Floats, Floats, Floats]:
        """Of audio with audio, of visual with visual, and of audio with visual."""
        both = self.products / self.weight + 1e-9 * np.eye(len(self.products))
        heard, seen = slice(0, -visual_inputs), slice(-visual_inputs, None)
        return both[heard, heard], both[seen, seen], both[heard, seen]


def canonical_pairs(moments: Moments, *, visual_inputs: int, pairs: int) -> tuple[Floats, Floats]:
    """Audio and visual weights, (inputs, pairs), that give unit variance. The best pair comes first."""
    audio, visual, between = moments.covariances(visual_inputs)
    to_audio = _whitener(audio, AUDIO_RIDGE / moments.samples)
    to_visual = _whitener(visual, VISUAL_RIDGE / moments.samples)
    left, _, right = np.linalg.svd(to_audio.T @ between @ to_visual, full_matrices=False)
    return _unit_variance(to_audio @ left[:, :pairs], audio), _unit_variance(to_visual @ right[:pairs].T, visual)


def held_out_share(folds: Sequence[Moments], *, visual_inputs: int, pairs: int) -> Floats:
    """For each pair, its correlation on a fold that was left out, as a share of that on the folds it came from."""

    def correlations(moments: Moments, weights: tuple[Floats, Floats]) -> Floats:
        audio, visual, between = moments.covariances(visual_inputs)
        return np.diag(_unit_variance(weights[0], audio).T @ between @ _unit_variance(weights[1], visual))

    folds = [fold for fold in folds if fold.samples]
    if len(folds) < 2:
        return np.ones(pairs)
    shares = []
    for left_out in folds:
        rest = sum((fold for fold in folds if fold is not left_out), Moments())
        weights = canonical_pairs(rest, visual_inputs=visual_inputs, pairs=pairs)
        shares.append(correlations(left_out, weights) / correlations(rest, weights).clip(1e-6))
    share: Floats = np.average(shares, axis=0, weights=[fold.samples for fold in folds]).clip(LEAST_SHARE, 1)
    return share


def _whitener(covariance: Floats, ridge: float) -> Floats:
    variances, directions = np.linalg.eigh(covariance + ridge * np.diag(np.diag(covariance)))
    whitener: Floats = directions / np.sqrt(variances)
    return whitener


def _unit_variance(weights: Floats, covariance: Floats) -> Floats:
    scaled: Floats = weights / np.sqrt(np.diag(weights.T @ covariance @ weights))
    return scaled
