"""The audio and visual features that the densities are over, for each recipe.

Both give pairs of features in standard deviations: the first audio one belongs with the first visual one, and so on.
Visual arrays are (steps, features, ...), where the rest is nothing for a face and the points for a grid.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from models.arrays import Flags, Floats, in_pieces, smooth
from models.mixture import Number, Positive, require_shape
from models.result import Frozen
from models.sound import BANDS, ROWS_PER_STEP, Sound

FLOORS = (0.01, 0.5)
"""Under the local level of a band. The low one makes a studio's silence and a room's look alike; the high one leaves
only the loud parts, the vowels."""
LAGS = (-2, -1, 0, 1, 2)
"""The steps of sound, around a step of motion, that predict it."""
FLUX_LAGS = (-1, 0, 1)
# Gaussian widths in steps.
LEVEL_SIGMA = 25
AUDIO_TREND_SIGMA = 8
LIP_TREND_SIGMA = 1.5
SPEED_SIGMA = 0.45
SCALE_SIGMA = 12
ACTIVITY_SIGMA = 4
REACH_STEPS = 250
"""All those blurs and lags in turn reach no further."""
TYPICAL_ACTIVITY = -2.0
"""Between rest and speech. Taking it off centres the activity in its table."""


class PaperFeatures(Frozen):
    """Log-energy, and the difference of vertical flow."""

    kind: Literal["paper"] = "paper"
    energy_mean: Number
    energy_scale: Positive
    silence: Number = Field(description="The threshold on `log_energy`.")
    flow_scale: Positive

    @property
    def pairs(self) -> int:
        return 1

    def speech(self, sound: Sound) -> Flags:
        return log_energy(sound) > self.silence

    def audio(self, sound: Sound) -> Floats:
        return ((log_energy(sound) - self.energy_mean) / self.energy_scale)[:, None]

    def visual(self, changes: Floats) -> tuple[Floats, Floats]:
        """The features, and an activity that says nothing."""
        return flow_difference(changes)[:, None] / self.flow_scale, np.zeros_like(changes[:, 0])


class LearnedFeatures(Frozen):
    """The mixes of sound bands and of lip motions that go together best: their canonical variates."""

    kind: Literal["learned"] = "learned"
    detailed: bool
    audio_weights: list[list[Number]]
    visual_scales: list[Positive] = Field(min_length=1)
    visual_weights: list[list[Number]] = Field(min_length=1)

    @property
    def pairs(self) -> int:
        return len(self.visual_weights[0])

    @model_validator(mode="after")
    def _check(self) -> Self:
        arrays = len(FLOORS) * (len(LAGS) + len(FLUX_LAGS)) if self.detailed else len(LAGS)
        require_shape(self.audio_weights, (arrays * (BANDS + 1), self.pairs), "audio_weights")
        require_shape(self.visual_weights, (len(self.visual_scales), self.pairs), "visual_weights")
        return self

    def speech(self, sound: Sound) -> Flags:
        return sound.speech()

    @property
    def changes(self) -> float:
        """How many measured changes the visual inputs are made of."""
        return len(self.visual_scales) / (4 if self.detailed else 1)

    def audio(self, sound: Sound) -> Floats:
        """(rows, pairs)."""
        weights = np.array(self.audio_weights, np.float32).reshape(-1, BANDS + 1, self.pairs)

        def features(rows: slice) -> Floats:
            inputs = audio_inputs(sound.power[rows], detailed=self.detailed)
            mixed = sum(bands @ own for bands, own in zip(inputs, weights, strict=True))
            return _levelled(np.asarray(mixed), sigma=LEVEL_SIGMA * ROWS_PER_STEP, counted=sound.voice[rows, None])

        return in_pieces(features, len(sound.power), margin=REACH_STEPS * ROWS_PER_STEP)

    def visual(self, changes: Floats) -> tuple[Floats, Floats]:
        """The features, with the size of the motion taken out, and that size as a logarithm: the activity."""
        weights = np.array(self.visual_weights, np.float32) / np.array(self.visual_scales, np.float32)[:, None]
        mixed = np.einsum("tf...,fk->tk...", visual_inputs(changes, detailed=self.detailed), weights)
        activity = np.log(smooth(np.abs(_detrended(mixed[:, 0], sigma=1)), sigma=ACTIVITY_SIGMA) + 1e-3)
        return _levelled(mixed, sigma=SCALE_SIGMA), activity - TYPICAL_ACTIVITY


def flow_difference(changes: Floats) -> Floats:
    """The mean downward flow of a column's lower half less that of its upper half: positive when a mouth opens."""
    difference: Floats = (changes[:, 0] + changes[:, 1]) / 2
    return difference


def log_energy(sound: Sound) -> Floats:
    """In decibels under the recording's loud passages, so that its volume does not matter."""
    decibels: Floats = 10 * np.log10(sound.power.sum(axis=1) + 1e-14)
    return decibels - max(float(np.percentile(decibels, 95)), -80)


def audio_inputs(power: Floats, *, detailed: bool) -> Iterator[Floats]:
    """Arrays of (rows, BANDS + 1): the log power of the bands and of their sum, at each lag.

    In detail, also how fast that changes, and both again for each further floor.
    """
    power = np.column_stack([power, power.sum(axis=1)])
    level = smooth(power, sigma=LEVEL_SIGMA * ROWS_PER_STEP)
    for floor in FLOORS:
        logs = _detrended(np.log(power + floor * level + 1e-14), sigma=AUDIO_TREND_SIGMA * ROWS_PER_STEP)
        yield from _lagged(logs, LAGS)
        if not detailed:
            return
        flux = np.abs(np.subtract(*_lagged(logs, (-1, 1))))
        yield from _lagged(_detrended(flux, sigma=AUDIO_TREND_SIGMA * ROWS_PER_STEP), FLUX_LAGS)


def visual_inputs(changes: Floats, *, detailed: bool) -> Floats:
    """The mouth's shape: the changes added up to the middle of each step, less their trend.

    In detail, also its speed, which says most as the shape passes through its mean. And the size of both: fast lips go
    with a fast-changing sound whichever way they move, which no sum of signed features can express.
    """
    shapes = _detrended(np.cumsum(changes, axis=0, dtype=np.float32) - changes / 2, sigma=LIP_TREND_SIGMA)
    if not detailed:
        return shapes
    # A repeated frame makes one step still and the next twice as fast.
    signed = np.concatenate([shapes, smooth(changes, sigma=SPEED_SIGMA)], axis=1)
    return np.concatenate([signed, _detrended(np.abs(signed), sigma=SCALE_SIGMA)], axis=1)


def _lagged(rows: Floats, lags: Sequence[int]) -> list[Floats]:
    reach = max(lags) * ROWS_PER_STEP
    margin = np.zeros((reach, rows.shape[1]), rows.dtype)
    padded = np.concatenate([margin, rows, margin])
    return [padded[reach + lag * ROWS_PER_STEP :][: len(rows)] for lag in lags]


def _detrended(values: Floats, *, sigma: float) -> Floats:
    return values - smooth(values, sigma=sigma)


def _levelled(values: Floats, *, sigma: float, counted: Floats | None = None) -> Floats:
    """Scaled to a local variance of about 1, as people and microphones differ in everything but timing."""
    if counted is None:
        variance = smooth(np.square(values), sigma=sigma)
    else:
        variance = smooth(np.square(values) * (counted + 0.01), sigma=sigma) / smooth(counted + 0.01, sigma=sigma)
    levelled: Floats = values / np.sqrt(variance + 0.02)
    return levelled
