"""`make accuracy`: the tables of docs/accuracy.md. `python -m benchmarks.accuracy DATA [PART...]` prints some."""

import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.cast import Cast
from benchmarks.composing import localized, truth_of
from benchmarks.conditions import CONDITIONS, overlap
from models.evaluation import count, figures, judge_windows
from models.model import Model, shipped_model
from models.offsets import OFFSETS
from models.options import Search
from models.scorer import Cue

SETS = "scenes", "decoys", "swaps", "turns"
SHOWN = "speaker", "mouth", "with_silence", "f1", "identity"
CONFIDENCE_BINS = 0, 0.7, 0.9, 0.97, 1.01


def scored(cast: Cast, name: str, model: Model, search: Search = "auto") -> dict[str, float]:
    counts = (count(truth_of(clip), localized(clip, model, search)) for clip in cast.clips(name))
    return figures(sum(counts, Counter()))


def calibration(cast: Cast, model: Model) -> list[tuple[float, float, int]]:
    """For each range of confidence: its mean, the share of windows that are right, and how many there are."""
    confidence, right = np.array(
        [
            (verdict.window.confidence, verdict.counts["right"])
            for name in SETS
            for clip in cast.clips(name)
            for verdict in judge_windows(truth_of(clip), localized(clip, model))
            if verdict.window
        ]
    ).T
    bins = [(low <= confidence) & (confidence < high) for low, high in pairwise(CONFIDENCE_BINS)]
    return [(float(confidence[own].mean()), float(right[own].mean()), int(own.sum())) for own in bins if own.any()]


def without_overlap_detector() -> AbstractContextManager[object]:
    return patch("worker.pipeline.overlap_detector", return_value=None)


def _row(*cells: object) -> None:
    print("", *cells, "", sep=" | ", flush=True)


def sets(cast: Cast) -> None:
    _row("Set", "Model", "Search", *SHOWN)
    runs: list[tuple[str, Search]] = [("default", "auto"), ("default", "frame"), ("paper", "frame"), ("paper", "auto")]
    for model, search in runs:
        for name in SETS:
            own = scored(cast, name, shipped_model(model), search)
            _row(name, model, search, *(own[figure] for figure in SHOWN))


def parts(cast: Cast) -> None:
    default = shipped_model("default")
    scorer = default.at_faces

    def keeping(pairs: int, motion: Cue | None) -> Model:
        cues = [cue.model_copy(update={"weight": cue.weight * (i < pairs)}) for i, cue in enumerate(scorer.synchrony)]
        at_faces = type(scorer)(features=scorer.features, synchrony=cues, motion=motion)
        return default.model_copy(update={"at_faces": at_faces})

    in_sync = np.where(OFFSETS == 0, 1, 1e-100)
    without: dict[str, tuple[Model, AbstractContextManager[object]]] = {
        "synchrony": (keeping(0, scorer.motion), nullcontext()),
        "motion": (keeping(len(scorer.synchrony), None), nullcontext()),
        "all but the first pair of features": (keeping(1, scorer.motion), nullcontext()),
        "the offset": (default, patch("models.offsets._prior", return_value=in_sync)),
        "lasting turns": (default, patch("models.turns.CHANGES_IN_SPEECH", 5.0)),
        "asking whether a person is ever heard": (default, patch("models.evidence.UNHEARD_TRUST", 1.0)),
        "the overlap detector": (default, without_overlap_detector()),
        "overlap": (default, patch("models.turns.OVERLAP_PRIOR", 0.0)),
    }
    _row("Without", *(f"{name} speaker / f1" for name in SETS))
    for part, (model, change) in without.items():
        with change:
            own = [scored(cast, name, model) for name in SETS]
        _row(part, *(f"{one['speaker']} / {one['f1']}" for one in own))


def confidence(cast: Cast) -> None:
    _row("Mean confidence", "Right", "Windows")
    for mean, right, windows in calibration(cast, shipped_model("default")):
        _row(f"{mean:.2f}", f"{right:.2f}", windows)


def conditions(cast: Cast) -> None:
    for condition in CONDITIONS:
        for name, value in condition(cast, shipped_model("default")).items():
            _row(name, value)
    with without_overlap_detector():
        for name, value in overlap(cast, shipped_model("default")).items():
            _row(f"with no overlap detector, {name}", value)


def main(data: Path, chosen: Sequence[str]) -> None:
    cast = Cast(data)
    for part in sets, parts, confidence, conditions:
        if not chosen or part.__name__ in chosen:
            part(cast)
            print()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
