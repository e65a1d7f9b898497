"""The camera director: whom to show, and when to cut. A result goes in, and a crop path comes out."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np

from models.arrays import Indices
from models.result import Localization
from models.trail import Trail, trails
from worker.render.framing import follow, whole_picture
from worker.render.options import Shot

STEP_SECONDS = 0.1
SHORTEST_SHOT_STEPS = 16  # still 1.5 s once its ends are rounded to frames
INTERJECTION_SECONDS = 1.0
PAUSE_SECONDS = 0.6  # a turn goes on through a pause this short
LEAD_SECONDS = 0.2  # the cut comes just before the first word
LOST_SECONDS = 2.0  # how long the camera waits for a face that is hidden or turned away

# What one step of a shot is worth, by what its subject does, and what a cut costs.
SPEAKING, INTERJECTING, LISTENING, NOBODY, ABSENT = 100, 1, 0, -90, -100
CUT_COST = 300


def direct(result: Localization, aspect: Fraction) -> list[Shot]:
    """Shots from the clip's start to its end. Each of the clip's own cuts starts a new one."""
    video, everyone = result.video, trails(result)
    turns = {speaker: _through_pauses(trail.turns) for speaker, trail in everyone.items()}
    # Without faces, a mouth is seen only while it moves.
    patience = LOST_SECONDS if result.search == "auto" else math.inf
    shots: list[Shot] = []
    for start, end in pairwise([0, *sorted({cut for cut in result.cuts if 0 < cut < video.duration}), video.duration]):
        times = [start + step * STEP_SECONDS for step in range(max(int((end - start) / STEP_SECONDS + 1e-6), 1))]
        cast = [speaker for speaker, trail in everyone.items() if trail.at(start, hold=math.inf)]
        worth = [_worth(everyone[speaker], turns[speaker], times, patience) for speaker in cast]
        subjects = [*cast, None]
        for first, last, subject in _best_edit(np.stack([*worth, np.full(len(times), NOBODY)], axis=1)):
            speaker, during = subjects[subject], times[first:last]
            if speaker is None:
                crops = [whole_picture(video, start=during[0])]
            else:
                before = shots[-1].crops[-1] if shots and shots[-1].speaker == speaker else None
                crops = follow(everyone[speaker], during, video, aspect, before=before)
            until = times[last] if last < len(times) else end
            shots.append(Shot(start=round(during[0], 3), end=round(until, 3), speaker=speaker, crops=crops))
    return shots


def _through_pauses(segments: Sequence[tuple[float, float]]) -> list[tuple[float, float, float]]:
    """Each turn's start, end and seconds of speech."""
    turns: list[tuple[float, float, float]] = []
    for start, end in segments:
        if turns and start - turns[-1][1] <= PAUSE_SECONDS:
            turns[-1] = (turns[-1][0], end, turns[-1][2] + end - start)
        else:
            turns.append((start, end, end - start))
    return turns


def _worth(trail: Trail, turns: Sequence[tuple[float, float, float]], times: list[float], patience: float) -> Indices:
    worth = np.array([LISTENING if trail.at(time, hold=patience) else ABSENT for time in times])
    steps = np.array(times)
    for start, end, spoken in turns:
        first, last = np.searchsorted(steps, (start - LEAD_SECONDS, end - LEAD_SECONDS))
        worth[first:last] = INTERJECTING if spoken < INTERJECTION_SECONDS else SPEAKING
    return worth


def _best_edit(worth: Indices) -> list[tuple[int, int, int]]:
    """The shots (first step, end step, subject) with the most (steps, subjects) `worth`, less the cost of their cuts.

    Of edits that are worth the same, this is the one that cuts latest: the camera stays with whoever spoke last.
    """
    steps, subjects = worth.shape
    shortest = min(SHORTEST_SHOT_STEPS, steps)
    totals = np.concatenate([np.zeros((1, subjects)), worth.cumsum(axis=0)])
    # For each step and subject: the best edit that ends there on that subject, and where its last shot starts.
    best = np.full((steps + 1, subjects), -np.inf)
    best[0] = 0
    starts = np.zeros((steps + 1, subjects), int)
    for end in range(shortest, steps + 1):
        held = best[end - 1] + worth[end - 1] if end > shortest else -np.inf
        cut_to = best[end - shortest].max() - CUT_COST + totals[end] - totals[end - shortest]
        best[end] = np.maximum(held, cut_to)
        starts[end] = np.where(cut_to >= held, end - shortest, starts[end - 1])

    shots, end = [], steps
    while end:
        subject = int(best[end].argmax())
        shots.append((int(starts[end, subject]), end, subject))
        end = shots[-1][0]
    return shots[::-1]
