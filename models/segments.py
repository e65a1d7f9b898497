"""From probabilities for each step to stretches of one voice."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from models.arrays import Flags, Indices, runs
from models.steps import step_at
from models.timeline import Presence, Timeline

LONGEST_PAUSE_STEPS = step_at(0.8)
"""A longer silence ends a segment."""
SHORTEST_TURN_STEPS = step_at(0.3)
"""A shorter part of an unbroken sound goes to its neighbour."""
SHORTEST_OVERLAP_STEPS = step_at(0.6)
OFFSCREEN = -1
SILENCE = -2


@dataclass(frozen=True)
class Stretch:
    start: int
    end: int
    presence: Presence | None
    """None for a voice off screen."""
    probability: float


def find_stretches(timeline: Timeline) -> list[Stretch]:
    """In order of their starts. Those of different people may overlap."""
    holders = _holders(timeline)
    found = [
        Stretch(start, end, None, float(timeline.offscreen[start:end].mean()))
        for start, end in _bridged(holders == OFFSCREEN, silent=~timeline.speech)
    ]
    for index, presence in enumerate(timeline.presences):
        during = slice(presence.first_step, presence.end_step)
        heard = holders[during] == index
        joining = (presence.speaking > 0.5) & timeline.speech[during]
        for start, end in _bridged(joining, silent=~timeline.speech[during]):
            if np.sum(joining[start:end] & ~heard[start:end]) >= SHORTEST_OVERLAP_STEPS:
                heard[start:end] |= joining[start:end]
        for start, end in _bridged(heard, silent=~timeline.speech[during]):
            probability = float(presence.speaking[start:end].mean())
            found.append(Stretch(presence.first_step + start, presence.first_step + end, presence, probability))
    return sorted(found, key=lambda stretch: (stretch.start, stretch.end))


def _holders(timeline: Timeline) -> Indices:
    """For each step, the index of the likeliest presence, or OFFSCREEN or SILENCE."""
    best = timeline.offscreen.copy()
    holders = np.full(len(best), OFFSCREEN)
    for index, presence in enumerate(timeline.presences):
        during = slice(presence.first_step, presence.end_step)
        holders[during][presence.leading > best[during]] = index
        best[during] = np.maximum(best[during], presence.leading)
    holders[~timeline.speech] = SILENCE
    for start, end in runs(timeline.speech):
        _absorb_scraps(holders, start, end, timeline.presences)
    return holders


def _absorb_scraps(holders: Indices, start: int, end: int, presences: list[Presence]) -> None:
    edges = [start, *(start + 1 + np.flatnonzero(np.diff(holders[start:end]))).tolist(), end]
    for since, until in pairwise(edges):
        if until - since >= SHORTEST_TURN_STEPS:
            continue
        for neighbour in holders[[step for step in (since - 1, until) if start <= step < end]].tolist():
            if (
                neighbour == OFFSCREEN
                or presences[neighbour].first_step <= since < until <= presences[neighbour].end_step
            ):
                holders[since:until] = neighbour
                break


def _bridged(heard: Flags, *, silent: Flags) -> list[tuple[int, int]]:
    """The runs of `heard`, joined across short pauses in which nobody else speaks."""
    joined: list[tuple[int, int]] = []
    for start, end in runs(heard):
        if joined and start - joined[-1][1] <= LONGEST_PAUSE_STEPS and silent[joined[-1][1] : start].all():
            start = joined.pop()[0]
        joined.append((start, end))
    return joined
