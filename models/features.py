"""The audio and visual features that the densities are over, for each recipe.

Both give pairs of features in standard deviations: the first audio one belongs with the first visual one, and so on.
Visual arrays are (steps, features, ...), where the rest is nothing for a face and the points for a grid.
"""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from models.arrays import Flags, Floats, smooth
from models.mixture import Number, Positive, require_shape
from models.result import Frozen
from models.sound import BANDS, ROWS_PER_STEP, Sound

FLOOR = 0.01
"""Under the local level of a band. It makes a studio's silence and a room's look alike."""
LAGS = (-2, -1, 0, 1, 2)
"""The steps of sound, around a step of motion, that predict it."""
AUDIO_INPUTS = len(LAGS) * (BANDS + 1)
# Gaussian widths in steps.
LEVEL_SIGMA = 25
AUDIO_TREND_SIGMA = 8
LIP_TREND_SIGMA = 1.5
SCALE_SIGMA = 12
ACTIVITY_SIGMA = 4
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
    audio_weights: list[list[Number]]
    visual_scales: list[Positive] = Field(min_length=1)
    visual_weights: list[list[Number]] = Field(min_length=1)

    @property
    def pairs(self) -> int:
        return len(self.visual_weights[0])

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_shape(self.audio_weights, (AUDIO_INPUTS, self.pairs), "audio_weights")
        require_shape(self.visual_weights, (len(self.visual_scales), self.pairs), "visual_weights")
        return self

    def speech(self, sound: Sound) -> Flags:
        return sound.speech()

    def audio(self, sound: Sound) -> Floats:
        """(rows, pairs)."""
        weights = np.array(self.audio_weights, np.float32).reshape(len(LAGS), BANDS + 1, self.pairs)
        mixed = sum(bands @ own for bands, own in zip(lagged_bands(sound), weights, strict=True))
        return _levelled(np.asarray(mixed), sigma=LEVEL_SIGMA * ROWS_PER_STEP, counted=sound.voice[:, None])

    def visual(self, changes: Floats) -> tuple[Floats, Floats]:
        """The features, with the size of the motion taken out, and that size as a logarithm: the activity."""
        shapes = lip_shapes(changes)
        weights = np.array(self.visual_weights, np.float32) / np.array(self.visual_scales, np.float32)[:, None]
        mixed = np.einsum("tf...,fk->tk...", shapes, weights)
        opening = mixed[:, 0]
        activity = np.log(smooth(np.abs(opening - smooth(opening, sigma=1)), sigma=ACTIVITY_SIGMA) + 1e-3)
        return _levelled(mixed, sigma=SCALE_SIGMA), activity - TYPICAL_ACTIVITY


def flow_difference(changes: Floats) -> Floats:
    """The mean downward flow of a column's lower half less that of its upper half: positive when a mouth opens."""
    difference: Floats = (changes[:, 0] + changes[:, 1]) / 2
    return difference


def log_energy(sound: Sound) -> Floats:
    """In decibels under the recording's loud passages, so that its volume does not matter."""
    decibels: Floats = 10 * np.log10(sound.power.sum(axis=1) + 1e-14)
    return decibels - max(float(np.percentile(decibels, 95)), -80)


def lagged_bands(sound: Sound) -> list[Floats]:
    """For each lag, (rows, BANDS + 1): the log power of the bands and of their sum, less its trend."""
    power = np.column_stack([sound.power, sound.power.sum(axis=1)])
    logs = np.log(power + FLOOR * smooth(power, sigma=LEVEL_SIGMA * ROWS_PER_STEP) + 1e-14)
    reach = max(LAGS) * ROWS_PER_STEP
    padded = np.pad(logs - smooth(logs, sigma=AUDIO_TREND_SIGMA * ROWS_PER_STEP), ((reach, reach), (0, 0)))
    return [padded[reach + lag * ROWS_PER_STEP :][: len(power)] for lag in LAGS]


def lip_shapes(changes: Floats) -> Floats:
    """The changes added up to the middle of each step, less their trend. Repeated frames hardly alter a sum."""
    shapes = np.cumsum(changes, axis=0, dtype=np.float32) - changes / 2
    return shapes - smooth(shapes, sigma=LIP_TREND_SIGMA)


def _levelled(values: Floats, *, sigma: float, counted: Floats | None = None) -> Floats:
    """Scaled to a local variance of about 1, as people and microphones differ in everything but timing."""
    if counted is None:
        variance = smooth(np.square(values), sigma=sigma)
    else:
        variance = smooth(np.square(values) * (counted + 0.01), sigma=sigma) / smooth(counted + 0.01, sigma=sigma)
    levelled: Floats = values / np.sqrt(variance + 0.02)
    return levelled
