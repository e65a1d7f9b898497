"""Bringing training clips into sync with each other. Real files are often a few frames out, each in its own way."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.evidence import Lips, weigh
from models.examples import Example
from models.fitting import AT_FACE, fit_default
from models.scorer import Scorer
from models.sound import ROW_RATE, ROWS_PER_STEP, Sound

ROUNDS = 2


def aligned(examples: Sequence[Example]) -> list[Example]:
    """Fit, move each clip's sound to where the fit likes it best, and do so again. The typical clip stays as it is."""
    moved = list(examples)
    for _ in range(ROUNDS):
        scorer = fit_default(moved, AT_FACE).scorer
        late = np.array([_rows_late(scorer, example) for example in examples])
        late -= int(np.median(late))
        late[np.abs(late) <= ROWS_PER_STEP] = 0  # A short clip tells its offset no better than this.
        moved = [
            replace(one, sound=_earlier(one.sound, rows)) for one, rows in zip(examples, late.tolist(), strict=True)
        ]
    return moved


def _rows_late(scorer: Scorer, example: Example) -> int:
    offset = weigh(scorer, scorer.hear(example.sound), [Lips(0, 0, example.at_face)]).own_offsets[0]
    return round(offset.best_seconds * ROW_RATE)


def _earlier(sound: Sound, rows: int) -> Sound:
    order = np.arange(len(sound.voice)) + rows
    return replace(
        sound, power=sound.power.take(order, axis=0, mode="clip"), voice=sound.voice.take(order, mode="clip")
    )
