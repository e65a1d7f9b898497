"""Fitting a scorer to examples, by each recipe."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from models.arrays import Flags, Floats, smooth
from models.canonical import Moments, canonical_pairs, held_out_share
from models.examples import Example
from models.features import LearnedFeatures, PaperFeatures, audio_inputs, flow_difference, log_energy, visual_inputs
from models.mixture import Mixture, rounded
from models.scorer import EXTENT, Cue, Scorer
from models.sound import rows_at_steps

PAPER_COMPONENTS = 4
NEAR_STILL = 0.25
"""In standard deviations of the flow difference."""

COMPONENTS = 2
LEAST_RESTING_STEPS = 25
REST_BELOW_SPEECH = 2.0
"""For clips with no pauses: about how much less activity the shipped model's resting mouths have."""
FOLDS = 4
FOLD_STEPS = 75
# Studio clips can't show how often real footage misleads, so these were set on conversations; see `Cue`.
SYNCHRONY_ASTRAY = 0.3
MOTION_ASTRAY, MOTION_MIMICKED, MOTION_WEIGHT = 0.001, 0.4, 0.08


@dataclass(frozen=True)
class Place:
    """Where a scorer looks: at a followed face, or at the points of a grid."""

    mouth: Callable[[Example], Floats]
    pairs: int
    detailed: bool
    weight: float
    """Of each pair's synchrony."""


AT_FACE = Place(lambda example: example.at_face, pairs=6, detailed=True, weight=0.23)
# Among thousands of points, detail finds chance matches, and takes half as long again.
ON_GRID = Place(lambda example: example.on_grid[:, :, 0], pairs=1, detailed=False, weight=0.8)


@dataclass(frozen=True)
class Fitted:
    scorer: Scorer
    samples: Floats
    """(samples, 2): the first audio and visual feature of every visible step."""
    kept: Flags


def fit_paper(examples: Sequence[Example], place: Place) -> Fitted:
    energy = _gather(examples, lambda e: rows_at_steps(log_energy(e.sound), len(e.speech)))
    flow = _gather(examples, lambda e: flow_difference(place.mouth(e)))
    speech = _gather(examples, lambda e: e.speech)
    silence = _best_threshold(energy, speech)
    sounding = (energy > silence) & speech
    features = PaperFeatures(
        energy_mean=float(energy[sounding].mean()),
        energy_scale=float(energy[sounding].std()) + 1e-3,
        silence=silence,
        flow_scale=float(flow[sounding].std()) + 1e-6,
    )
    audio = (energy - features.energy_mean) / features.energy_scale
    samples = np.column_stack([audio, flow / features.flow_scale])
    kept = sounding & (np.abs(samples[:, 1]) > NEAR_STILL)
    elsewhere = _gather(examples, lambda e: flow_difference(e.on_grid[:, :, 1:]))[sounding] / features.flow_scale
    background = np.column_stack([audio[sounding].repeat(elsewhere.shape[1]), elsewhere.ravel()])
    speaking, other = (
        Mixture.fit(own, components=PAPER_COMPONENTS, covariance="diag") for own in (samples[kept], background)
    )
    cue = Cue(speaking=speaking, other=other, astray=0, mimicked=0, weight=1)
    return Fitted(Scorer(features=features, synchrony=[cue], motion=None), samples, kept)


def fit_default(examples: Sequence[Example], place: Place) -> Fitted:
    features, held_up = _learn_features(examples, place)
    audio = _gather(examples, lambda e: rows_at_steps(features.audio(e.sound), len(e.speech)))
    seen = _gather(examples, lambda e: np.column_stack(features.visual(place.mouth(e))))
    visual, activity = seen[:, :-1], seen[:, -1]
    speech, resting = _gather(examples, lambda e: e.speech), _gather(examples, resting_steps)
    samples = np.stack([audio, visual], axis=-1).clip(-EXTENT, EXTENT)
    synchrony = []
    for pair in range(place.pairs):
        speaking = Mixture.fit(samples[speech, pair], components=COMPONENTS)
        synchrony.append(
            Cue(
                speaking=speaking,
                other=speaking.independent(),
                astray=round(1 - (1 - SYNCHRONY_ASTRAY) * float(held_up[pair]), 3),
                mimicked=0,
                weight=place.weight,
            )
        )
    at_rest = activity[resting] if resting.sum() >= LEAST_RESTING_STEPS else activity[speech] - REST_BELOW_SPEECH
    motion = Cue(
        speaking=Mixture.fit(activity[speech, None], components=1),
        other=Mixture.fit(at_rest[:, None], components=1),
        astray=MOTION_ASTRAY,
        mimicked=MOTION_MIMICKED,
        weight=MOTION_WEIGHT,
    )
    return Fitted(Scorer(features=features, synchrony=synchrony, motion=motion), samples[:, 0], speech)


def resting_steps(example: Example) -> Flags:
    """Steps clear of speech, as lips move a little before and after it."""
    return smooth(example.speech.astype(np.float32), sigma=3) < 0.03


def _gather(examples: Sequence[Example], value: Callable[[Example], np.ndarray]) -> np.ndarray:
    return np.concatenate([value(example)[example.visible] for example in examples])


def _best_threshold(energy: Floats, speech: Flags) -> float:
    """The energy that parts speech from silence with the fewest errors."""
    candidates = np.arange(-45.0, -9)
    return float(min(candidates, key=lambda threshold: np.sum((energy > threshold) != speech)))


def _learn_features(examples: Sequence[Example], place: Place) -> tuple[LearnedFeatures, Floats]:
    """The features, and how much of each pair's correlation holds on speech that it was not learned from."""
    scales = _gather(examples, lambda e: visual_inputs(place.mouth(e), detailed=place.detailed)).std(axis=0) + 1e-6
    speech_of = Counter[str]()
    for example in examples:
        speech_of[example.talker] += int(example.speech.sum())
    folds = [Moments() for _ in range(FOLDS)]
    turn = cycle(folds)
    for example in examples:
        heard = audio_inputs(example.sound.power, detailed=place.detailed)
        audio = np.hstack([rows_at_steps(bands, len(example.speech)) for bands in heard])
        visual = 2 * np.tanh(visual_inputs(place.mouth(example), detailed=place.detailed) / scales / 2)
        both = np.hstack([audio, visual], dtype=np.float64)[example.visible & example.speech]
        for start in range(0, len(both), FOLD_STEPS):
            # A talker with many clips counts for more, but not in proportion.
            next(turn).add(both[start : start + FOLD_STEPS], weight=(speech_of[example.talker] + 1) ** -0.5)
    shape = {"visual_inputs": len(scales), "pairs": place.pairs}
    audio_weights, visual_weights = canonical_pairs(sum(folds, Moments()), **shape)
    opening_is_positive = np.where(visual_weights[0] < 0, -1, 1)
    features = LearnedFeatures(
        detailed=place.detailed,
        audio_weights=rounded(audio_weights * opening_is_positive),
        visual_scales=rounded(scales, 9),
        visual_weights=rounded(visual_weights * opening_is_positive),
    )
    return features, held_out_share(folds, **shape)
