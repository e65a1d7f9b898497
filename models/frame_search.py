"""The search over the whole picture: from likelihood maps to a timeline."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np

from models.arrays import Floats, Image
from models.features import PaperFeatures
from models.grid import grid_shape
from models.grid_maps import Block, GridMapper, window_maps
from models.scorer import Scorer
from models.sound import Sound, rows_at_steps
from models.steps import step_at, step_count
from models.timeline import Peak, Presence, Timeline
from models.windowing import window_spans

PAPER_POINTS = 24
"""Along the picture's short side: the paper's 10 pixels in 240."""
DEFAULT_POINTS = 48
CHANGE = 0.3
"""The chance that the floor changes hands between two blocks."""
DRIFT_POINTS = 0.6
RETURNING = 0.8
"""The share of changes that go to a place where someone speaks at another time."""
OFFSCREEN_POINTS = 4
"""A voice off screen is as likely, before any evidence, as one at this many points."""
PIECE_BLOCKS, OVERLAP_BLOCKS = 60, 10
SAME_PERSON = 0.15
"""Places closer than this share of the short side are one person's."""


@dataclass(frozen=True)
class _Choice:
    """Where the voice of one block comes from."""

    block: Block
    row: int
    column: int
    probability: float
    offscreen: float


def shape_for(scorer: Scorer, size: tuple[int, int]) -> tuple[int, int]:
    points = PAPER_POINTS if isinstance(scorer.features, PaperFeatures) else DEFAULT_POINTS
    return grid_shape(*size, points_on_short_side=points)


def search_frame(
    scorer: Scorer, sound: Sound, frames: Iterable[Image], *, size: tuple[int, int], rate: float, window: float
) -> Timeline:
    """The frames have `size`. The paper's recipe takes each window alone, with the sound in sync."""
    by_the_paper = isinstance(scorer.features, PaperFeatures)
    shape = shape_for(scorer, size)
    mapper = GridMapper(scorer, scorer.hear(sound), rate=rate, window=window, offset_rows=0 if by_the_paper else None)
    blocks = list(mapper.blocks(frames, shape=shape))
    seconds = max(mapper.frames / rate, sound.seconds)
    steps = step_count(seconds)
    speech = rows_at_steps(scorer.features.speech(sound), steps)
    choose = _choose_by_window if by_the_paper else _choose_in_context
    choices = [choice for _, shot in groupby(blocks, lambda block: block.shot) for choice in choose(list(shot))]
    people = _people(choices, reach=SAME_PERSON * min(shape))
    cell = np.array([size[0] / shape[1], size[1] / shape[0]])
    places = [(np.array([choice.column, choice.row]) + 0.5) * cell - 0.5 for choice in choices]
    offscreen = np.ones(steps, np.float32)
    for choice in choices:
        offscreen[choice.block.start : choice.block.end] = choice.offscreen
    spans = window_spans(window=window, seconds=seconds, cuts=[step_at(cut / rate) for cut in mapper.cuts])
    starts = [block.start for block in blocks]
    peaks: list[list[Peak]] = []
    for span, ratios in zip(spans, window_maps(blocks, (span.steps for span in spans), shape=shape), strict=True):
        index = bisect_right(starts, sum(span.central) // 2) - 1
        if index < 0 or blocks[index].end <= span.central[0] or np.ptp(ratios) == 0:
            peaks.append([])
            continue
        choice, (x, y) = choices[index], places[index].tolist()
        peaks.append([Peak(people[index], x, y, float(ratios[choice.row, choice.column]), choice.probability)])
    return Timeline(
        seconds=seconds,
        cuts=[cut / rate for cut in mapper.cuts],
        speech=speech,
        offscreen=offscreen,
        presences=list(_presences(choices, people, places)),
        peaks=peaks,
        offset=mapper.offset,
        own_offsets={},
        silence_by_majority=by_the_paper,
    )


def _choose_by_window(blocks: Sequence[Block]) -> Iterator[_Choice]:
    for index, block in enumerate(blocks):
        ratios = np.sum([one.ratios for one in blocks[max(0, index - 1) : index + 2]], axis=0, dtype=np.float32)
        # The sum counts neighbouring steps as independent, which they are not; tempering leaves the argmax alone.
        chances = np.exp(0.1 * (ratios - ratios.max()))
        yield _choice(block, chances / chances.sum(), offscreen=0)


def _choose_in_context(blocks: Sequence[Block]) -> Iterator[_Choice]:
    """A hidden Markov model over the grid: a speaker stays near their place, and the floor often returns to one."""
    for first in range(0, len(blocks), PIECE_BLOCKS):
        start = max(0, first - OVERLAP_BLOCKS)
        ratios = np.array([block.ratios for block in blocks[start : first + PIECE_BLOCKS + OVERLAP_BLOCKS]], np.float64)
        likelihoods = np.exp(ratios.clip(-60, 60))
        anywhere = np.full(ratios.shape[1:], 1 / ratios[0].size)
        chances, _ = _posteriors(likelihoods, anywhere)
        visited = cv2.GaussianBlur(chances.mean(axis=0), (0, 0), 1.5)
        chances, offscreen = _posteriors(likelihoods, (1 - RETURNING) * anywhere + RETURNING * visited)
        for index in range(first, min(len(blocks), first + PIECE_BLOCKS)):
            yield _choice(blocks[index], chances[index - start], offscreen=float(offscreen[index - start]))


def _posteriors(likelihoods: Floats, prior: Floats) -> tuple[Floats, Floats]:
    """The chance of each point in each block, and that of a voice off screen."""
    hidden = OFFSCREEN_POINTS / prior.size

    def predictions(ordered: Floats) -> tuple[Floats, Floats]:
        points, offscreen = [prior], [hidden]
        for likelihood in ordered[:-1]:
            belief = points[-1] * likelihood
            stay = (1 - CHANGE) / (belief.sum() + offscreen[-1])
            points.append(stay * cv2.GaussianBlur(belief, (0, 0), DRIFT_POINTS) + CHANGE * prior)
            offscreen.append(stay * offscreen[-1] + CHANGE * hidden)
        return np.array(points), np.array(offscreen)

    (forward, forward_off), (backward, backward_off) = predictions(likelihoods), predictions(likelihoods[::-1])
    chances, offscreen = forward * backward[::-1] * likelihoods / prior, forward_off * backward_off[::-1] / hidden
    totals = chances.sum(axis=(1, 2)) + offscreen
    return chances / totals[:, None, None], offscreen / totals


def _choice(block: Block, chances: Floats, *, offscreen: float) -> _Choice:
    row, column = (int(index) for index in np.unravel_index(chances.argmax(), chances.shape))
    reach = round(SAME_PERSON * min(chances.shape))
    near = chances[max(0, row - reach) : row + reach + 1, max(0, column - reach) : column + reach + 1]
    return _Choice(block, row, column, float(near.sum()), offscreen)


def _people(choices: Sequence[_Choice], *, reach: float) -> list[int]:
    """With no faces, a person is a place in a shot."""
    people: list[int] = []
    count = 0
    for _, shot in groupby(choices, lambda choice: choice.block.shot):
        seats: dict[int, complex] = {}
        for choice in shot:
            place = complex(choice.column, choice.row)
            distance, person = min(((abs(place - seat), who) for who, seat in seats.items()), default=(np.inf, 0))
            if distance > reach:
                person, count = count, count + 1
            seats[person] = (seats.get(person, place) + place) / 2
            people.append(person)
    return people


def _presences(choices: Sequence[_Choice], people: Sequence[int], places: Sequence[Floats]) -> Iterator[Presence]:
    for person, run in groupby(range(len(choices)), lambda index: people[index]):
        indices = list(run)
        lengths = [choices[index].block.end - choices[index].block.start for index in indices]
        own_places = np.repeat([places[index] for index in indices], lengths, axis=0).astype(np.float32)
        speaking = np.repeat([choices[index].probability for index in indices], lengths).astype(np.float32)
        yield Presence(person, choices[indices[0]].block.start, own_places, speaking, speaking)
