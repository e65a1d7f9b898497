"""Log-likelihood ratios of speaking to not speaking, looked up in tables that are made from the mixtures."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from models.arrays import Flags, Floats, Indices
from models.features import LearnedFeatures, PaperFeatures
from models.mixture import Mixture
from models.result import Frozen
from models.sound import Sound, rows_of

BINS = 129
EXTENT = 4.0
"""The tables cover this many standard deviations either way. Outliers count as that far."""
AXIS = np.linspace(-EXTENT, EXTENT, BINS)
PLANE = np.stack(np.meshgrid(AXIS, AXIS, indexing="ij"), axis=-1)
SILENT = BINS
"""The audio bin of silence, which is no evidence."""


class Cue(Frozen):
    """A feature's density at a speaking mouth, and elsewhere."""

    speaking: Mixture
    other: Mixture
    astray: float = Field(ge=0, lt=1, description="The share of a speaker's steps that look like the other kind.")
    mimicked: float = Field(ge=0, lt=1, description="The share of other steps that look like a speaker's.")
    weight: float = Field(ge=0, le=10, description="Under 1, as neighbouring steps are far from independent.")

    def log_ratio(self, points: Floats) -> Floats:
        ratio = np.exp(np.clip(self.speaking.log_density(points) - self.other.log_density(points), -30, 30))
        speaking, other = (1 - self.astray) * ratio + self.astray, self.mimicked * ratio + 1 - self.mimicked
        return np.asarray(self.weight * np.log(speaking / other), np.float32)


@dataclass(frozen=True)
class Heard:
    """The audio features, ready to look up."""

    bins: Indices
    """(pairs, 1 + rows + 1), silent at both ends. Each is already the start of its row in the table."""

    def at(self, steps: Indices, offsets: Indices) -> Indices:
        """(pairs, offsets, steps): the sound that is `offsets` rows later than each step."""
        rows = 1 + rows_of(steps, offsets[:, None])
        return self.bins.take(rows, axis=1, mode="clip")

    def sounding(self, steps: Indices, *, offset: int = 0) -> Flags:
        sounding: Flags = self.at(steps, np.array([offset]))[0, 0] != SILENT * BINS
        return sounding


@dataclass(frozen=True)
class Seen:
    """The visual features, ready to look up."""

    bins: Indices
    """(steps, pairs, ...)."""
    motion: Floats
    """(steps, ...): the log-likelihood ratio of how much moves, whatever the sound."""


class Scorer(Frozen):
    features: PaperFeatures | LearnedFeatures = Field(discriminator="kind")
    synchrony: list[Cue] = Field(min_length=1, max_length=8, description="Over (audio, visual), one for each pair.")
    motion: Cue | None = Field(description="Over the activity.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.synchrony) != self.features.pairs:
            raise ValueError("there must be one synchrony cue for each pair of features")
        for cue, dimensions in [(cue, 2) for cue in self.synchrony] + [(self.motion, 1)]:
            if cue and not cue.speaking.dimensions == cue.other.dimensions == dimensions:
                raise ValueError("synchrony is over two dimensions, and motion over one")
        return self

    def hear(self, sound: Sound) -> Heard:
        bins = np.where(self.features.speech(sound), _bins(self.features.audio(sound)).T, SILENT).astype(np.int16)
        return Heard(np.pad(bins, ((0, 0), (1, 1)), constant_values=SILENT) * BINS)

    def see(self, changes: Floats) -> Seen:
        visual, activity = self.features.visual(changes)
        return Seen(_bins(visual), self._motion_table.take(_bins(activity)))

    def synchrony_at(self, audio: Indices, visual: Indices) -> Floats:
        """The ratios: (pairs, offsets, steps) and (steps, pairs, ...) give (offsets, steps, ...)."""
        audio = audio.reshape(audio.shape + (1,) * (visual.ndim - 2))
        ratios = [table.take(audio[pair] + visual[:, pair]) for pair, table in enumerate(self._synchrony_tables)]
        return np.asarray(reduce(np.add, ratios))

    @cached_property
    def mismatch(self) -> float:
        """How much synchrony counts, on average, against a step of a mouth that is not heard."""
        points = PLANE[::4, ::4]
        densities = [cue.other.log_density(points) for cue in self.synchrony]
        ratios = [
            np.average(cue.log_ratio(points), weights=np.exp(logs - logs.max()))
            for cue, logs in zip(self.synchrony, densities, strict=True)
        ]
        return -float(sum(ratios))

    @cached_property
    def _synchrony_tables(self) -> list[Floats]:
        return [np.pad(cue.log_ratio(PLANE), ((0, 1), (0, 0))).ravel() for cue in self.synchrony]

    @cached_property
    def _motion_table(self) -> Floats:
        if not self.motion:
            return np.zeros(BINS, np.float32)
        # Far from the samples a ratio of Gaussians turns round; less motion must never count for more.
        ratios, middle = self.motion.log_ratio(AXIS[:, None]), BINS // 2
        return np.concatenate(
            [np.minimum.accumulate(ratios[middle::-1])[:0:-1], np.maximum.accumulate(ratios[middle:])]
        )


def _bins(values: Floats) -> Indices:
    scaled = values * np.float32((BINS - 1) / (2 * EXTENT)) + np.float32(BINS / 2)
    return np.clip(scaled, 0, BINS - 1, out=scaled).astype(np.uint8)
