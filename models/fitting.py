"""Fitting a scorer to examples, by each recipe."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Flags, Floats, smooth
from models.examples import Example
from models.features import LearnedFeatures, PaperFeatures, flow_difference, lagged_bands, lip_shapes, log_energy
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
AUDIO_RIDGE, VISUAL_RIDGE = 0.2, 0.5
# Studio clips can't show how often real footage misleads, so these were set on conversations; see `Cue`.
SYNCHRONY_ASTRAY, SYNCHRONY_WEIGHT = 0.35, 0.65
MOTION_ASTRAY, MOTION_MIMICKED, MOTION_WEIGHT = 0.01, 0.4, 0.07


@dataclass(frozen=True)
class Place:
    """Where a scorer looks: at a followed face, or at the points of a grid."""

    mouth: Callable[[Example], Floats]
    pairs: int


AT_FACE = Place(lambda example: example.at_face, pairs=3)
ON_GRID = Place(lambda example: example.on_grid[:, :, 0], pairs=1)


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
    features = _learn_features(examples, place)
    audio = _gather(examples, lambda e: rows_at_steps(features.audio(e.sound), len(e.speech)))
    visual = _gather(examples, lambda e: features.visual(place.mouth(e))[0])
    activity = _gather(examples, lambda e: features.visual(place.mouth(e))[1])
    speech, resting = _gather(examples, lambda e: e.speech), _gather(examples, resting_steps)
    samples = np.stack([audio, visual], axis=-1).clip(-EXTENT, EXTENT)
    synchrony = []
    for pair in range(place.pairs):
        speaking = Mixture.fit(samples[speech, pair], components=COMPONENTS)
        synchrony.append(
            Cue(
                speaking=speaking,
                other=speaking.independent(),
                astray=SYNCHRONY_ASTRAY,
                mimicked=0,
                weight=SYNCHRONY_WEIGHT,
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


def _learn_features(examples: Sequence[Example], place: Place) -> LearnedFeatures:
    """Regularised canonical correlation. A talker with many clips counts for more, but not in proportion."""
    scales = _gather(examples, lambda e: lip_shapes(place.mouth(e))).std(axis=0) + 1e-6
    speech_of = Counter[str]()
    for example in examples:
        speech_of[example.talker] += int(example.speech.sum())
    moments, total = np.zeros(()), 0.0
    for example in examples:
        audio = np.hstack([rows_at_steps(bands, len(example.speech)) for bands in lagged_bands(example.sound)])
        visual = 2 * np.tanh(lip_shapes(place.mouth(example)) / scales / 2)
        both = np.hstack([audio, visual], dtype=np.float64)[example.visible & example.speech]
        share = (speech_of[example.talker] + 1) ** -0.5
        moments, total = moments + share * both.T @ both, total + share * len(both)
    moments = moments / total + 1e-9 * np.eye(len(moments))
    heard, seen = slice(0, -len(scales)), slice(-len(scales), None)
    to_audio, to_visual = _whitener(moments[heard, heard], AUDIO_RIDGE), _whitener(moments[seen, seen], VISUAL_RIDGE)
    left, _, right = np.linalg.svd(to_audio.T @ moments[heard, seen] @ to_visual)
    audio_weights = _unit_variance(to_audio @ left[:, : place.pairs], moments[heard, heard])
    visual_weights = _unit_variance(to_visual @ right[: place.pairs].T, moments[seen, seen])
    opening_is_positive = np.where(visual_weights[0] < 0, -1, 1)
    return LearnedFeatures(
        audio_weights=rounded(audio_weights * opening_is_positive),
        visual_scales=rounded(scales, 9),
        visual_weights=rounded(visual_weights * opening_is_positive),
    )


def _whitener(covariance: Floats, ridge: float) -> Floats:
    variances, directions = np.linalg.eigh(covariance + ridge * np.diag(np.diag(covariance)))
    whitener: Floats = directions / np.sqrt(variances)
    return whitener


def _unit_variance(weights: Floats, covariance: Floats) -> Floats:
    scaled: Floats = weights / np.sqrt(np.diag(weights.T @ covariance @ weights))
    return scaled
