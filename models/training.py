"""From examples to a model, with figures on clips that were held out."""

from collections.abc import Callable, Sequence

import numpy as np

from models.aligning import aligned
from models.arrays import STEP_RATE, Flags, Floats, Indices
from models.errors import LipspotError
from models.examples import Example
from models.features import flow_difference
from models.fitting import AT_FACE, ON_GRID, Fitted, Place, fit_default, fit_paper, resting_steps
from models.mixture import rounded
from models.model import MOST_PLOTTED, Model
from models.options import Progress, Recipe
from models.result import HeldOut, TrainingReport
from models.scorer import Scorer
from models.sound import rows_at_steps

LEAST_SPEECH_SECONDS = 5.0
FEW_SPEECH_SECONDS = 30.0
LEAST_MOTION = 0.001
"""Of the flow difference, in face heights a step. Speech has about ten times as much."""
HELD_OUT_EVERY = 4
TRIAL_STEPS = STEP_RATE
"""Held-out figures are for windows with this much speech."""
RECIPES: dict[Recipe, Callable[[Sequence[Example], Place], Fitted]] = {"default": fit_default, "paper": fit_paper}


def train_model(
    examples: Sequence[Example], *, name: str, recipe: Recipe, warnings: Sequence[str], progress: Progress
) -> tuple[Model, TrainingReport]:
    """The model learns from all the examples. The figures come from a second fit without some talkers."""
    seconds = _speech_seconds(examples)
    if seconds < LEAST_SPEECH_SECONDS:
        raise LipspotError(
            "too_little_speech",
            f"The clips have {seconds:.1f} s of speech with the mouth in view, and training needs at least "
            f"{LEAST_SPEECH_SECONDS:.0f} s. Add clips in which the annotated person speaks.",
        )
    opening = np.concatenate([flow_difference(example.at_face)[_spoken(example)] for example in examples])
    if opening.std() < LEAST_MOTION:
        raise LipspotError("still_mouths", "What the boxes show hardly moves during speech. Put them on the mouth.")
    if recipe == "default":
        examples = aligned(examples)
    at_faces = RECIPES[recipe](examples, AT_FACE)
    progress(1 / 3)
    on_grid = RECIPES[recipe](examples, ON_GRID)
    progress(2 / 3)
    model = Model(
        format_version=1,
        recipe=recipe,
        at_faces=at_faces.scorer,
        on_grid=on_grid.scorer,
        kept=_some(at_faces.samples[at_faces.kept]),
        dropped=_some(at_faces.samples[~at_faces.kept]),
    )
    if seconds < FEW_SPEECH_SECONDS:
        warnings = [*warnings, f"With {seconds:.0f} s of speech, this model may suit only footage like its clips."]
    report = TrainingReport(
        model=name,
        recipe=recipe,
        clips=len({example.clip for example in examples}),
        speech_seconds=round(seconds, 1),
        samples=len(at_faces.samples),
        samples_kept=int(at_faces.kept.sum()),
        held_out=_held_out(examples, recipe),
        warnings=list(warnings),
    )
    return model, report


def _spoken(example: Example) -> Flags:
    return example.visible & example.speech


def _speech_seconds(examples: Sequence[Example]) -> float:
    """As far as a voice is really heard, whatever the annotations say."""
    heard = (_spoken(one) & rows_at_steps(one.sound.speech(), len(one.speech)) for one in examples)
    return sum(int(steps.sum()) for steps in heard) / STEP_RATE


def _some(samples: Floats) -> list[tuple[float, float]]:
    chosen = np.random.default_rng(0).permutation(samples)[:MOST_PLOTTED]
    return [(audio, visual) for audio, visual in rounded(chosen, 2)]


def _held_out(examples: Sequence[Example], recipe: Recipe) -> HeldOut | None:
    talkers = sorted({example.talker for example in examples if _spoken(example).any()})
    left_out = set(talkers[1::HELD_OUT_EVERY])
    rest = [example for example in examples if example.talker not in left_out]
    tested = [example for example in examples if example.talker in left_out]
    if not tested or _speech_seconds(rest) < LEAST_SPEECH_SECONDS / 2:
        return None
    scorer = RECIPES[recipe](rest, AT_FACE).scorer
    others = [example for example in rest if _spoken(example).any()]
    trials = [
        trial for index, example in enumerate(tested) for trial in _trials(scorer, example, others[index % len(others)])
    ]
    if not trials:
        return None
    own, swapped, resting = np.array(trials).T
    rested = ~np.isnan(resting)
    return HeldOut(
        clips=len({example.clip for example in tested}),
        windows=len(trials),
        own_sound=round(100 * float(np.mean(own > swapped)), 1),
        speech_over_silence=round(100 * float(np.mean((own > resting)[rested])), 1) if rested.any() else None,
    )


def _trials(scorer: Scorer, example: Example, other: Example) -> list[tuple[float, float, float]]:
    """Each window's score as it is, with another clip's speech, and with this mouth at rest."""
    seen, in_sync = scorer.see(example.at_face), np.zeros(1, int)
    heard, heard_other = scorer.hear(example.sound), scorer.hear(other.sound)
    spoken, resting = np.flatnonzero(_spoken(example)), np.flatnonzero(example.visible & resting_steps(example))
    other_speech = np.resize(np.flatnonzero(_spoken(other)), len(spoken))

    def score(audio: Indices, lips: Indices) -> float:
        return float(scorer.synchrony_at(audio, seen.bins[lips]).sum() + seen.motion[lips].sum())

    trials = []
    for start in range(0, len(spoken) - TRIAL_STEPS + 1, TRIAL_STEPS // 2):
        steps, swapped = spoken[start : start + TRIAL_STEPS], other_speech[start : start + TRIAL_STEPS]
        audio = heard.at(steps, in_sync)
        at_rest = score(audio, np.resize(np.roll(resting, -start), TRIAL_STEPS)) if len(resting) else np.nan
        trials.append((score(audio, steps), score(heard_other.at(swapped, in_sync), steps), at_rest))
    return trials
