"""The search around detected mouths: from face tracks and sound to a timeline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from models.arrays import STEP_RATE, Flags, Floats, padded_to
from models.evidence import Evidence, Lips, weigh
from models.features import PaperFeatures
from models.following import FaceTrack
from models.identity import SHORT_GAP_SECONDS, Sighting, identify
from models.scorer import Scorer
from models.sound import Sound, rows_at_steps
from models.steps import step_at, step_count, to_steps
from models.timeline import Peak, Presence, Timeline
from models.turns import Hearing, follow_floor
from models.windowing import Span, window_spans

PIECE_STEPS = 60 * STEP_RATE
OVERLAP_STEPS = 5 * STEP_RATE
"""A long shot is decided in pieces, each with this much of its neighbours, to keep memory flat."""
DOUBT = 0.05
"""How much a window's own evidence counts again beside the turns. It decides where those leave doubt."""


@dataclass(frozen=True, eq=False)
class _Weighed:
    presence: Presence
    synchrony: Floats
    motion: Floats


def search_faces(
    scorer: Scorer,
    sound: Sound,
    sightings: Sequence[Sighting],
    *,
    cuts: Sequence[int],
    frames: int,
    rate: float,
    window: float,
    picture_start: float = 0.0,
) -> Timeline:
    """`cuts` are frames. Before `picture_start`, in seconds, the first frame only stands in for a missing picture."""
    seconds = max(frames / rate, sound.seconds)
    steps = step_count(seconds)
    people = identify(sightings, rate=rate)
    mouths = [_lips(person, one.track, rate, picture_start) for person, one in zip(people, sightings, strict=True)]
    weighed = weigh(scorer, scorer.hear(sound), mouths)
    stays = [
        _join(
            people[group[0]],
            [sightings[index].track for index in group],
            [weighed.evidence[index] for index in group],
            rate=rate,
            steps=steps,
        )
        for group in _stays(sightings, people, rate=rate)
    ]
    speech = rows_at_steps(scorer.features.speech(sound), steps)
    hearing = Hearing(speech, *padded_to(sound.turn_cues, steps).T)
    cut_steps = [step_at(cut / rate) for cut in cuts]
    offscreen = np.ones(steps, np.float32)
    for start, end in pairwise([0, *cut_steps, steps]):
        for first in range(start, end, PIECE_STEPS):
            _decide(
                stays,
                hearing,
                offscreen,
                shot=(start, end),
                piece=(first, min(end, first + PIECE_STEPS)),
                mismatch=scorer.mismatch,
            )
    spans = window_spans(window=window, seconds=seconds, cuts=cut_steps)
    return Timeline(
        seconds=seconds,
        cuts=[cut / rate for cut in cuts],
        speech=speech,
        offscreen=offscreen,
        presences=[stay.presence for stay in stays],
        peaks=list(_peaks(stays, spans, speech)),
        offset=weighed.offset,
        own_offsets=weighed.own_offsets,
        silence_by_majority=isinstance(scorer.features, PaperFeatures),
    )


def _lips(person: int, track: FaceTrack, rate: float, picture_start: float) -> Lips:
    first_step, changes = to_steps(track.motion, first_frame=track.first_frame, rate=rate)
    missing = max(0, step_at(picture_start) - first_step)
    return Lips(person, first_step + missing, changes[missing:])


def _stays(sightings: Sequence[Sighting], people: Sequence[int], *, rate: float) -> list[list[int]]:
    """Groups of one person's tracks in one shot. A face that is hidden for a moment is still there."""
    groups: list[list[int]] = []
    latest: dict[int, list[int]] = {}
    for index, (person, sighting) in enumerate(zip(people, sightings, strict=True)):
        before = sightings[latest[person][-1]] if person in latest else None
        if not (
            before
            and before.shot == sighting.shot
            and sighting.track.first_frame - before.track.end_frame <= SHORT_GAP_SECONDS * rate
        ):
            latest[person] = []
            groups.append(latest[person])
        latest[person].append(index)
    return groups


def _join(
    person: int, tracks: Sequence[FaceTrack], evidence: Sequence[Evidence], *, rate: float, steps: int
) -> _Weighed:
    first, end = step_at(tracks[0].first_frame / rate), step_at(tracks[-1].end_frame / rate)
    end = steps if end >= steps - 2 else max(end, first + 1)
    frames = np.concatenate([np.arange(track.first_frame, track.end_frame) for track in tracks])
    known = np.concatenate([track.places for track in tracks])
    places = np.empty((end - first, known.shape[1]), np.float32)
    for column, values in enumerate(known.T):
        places[:, column] = np.interp(np.arange(first, end) * (rate / STEP_RATE), frames, values)
    presence = Presence(person, first, places, *np.zeros((2, len(places)), np.float32))
    stay = _Weighed(presence, np.zeros_like(presence.speaking), np.zeros_like(presence.speaking))
    for one in evidence:
        rows = presence.during(one.first_step, one.first_step + len(one.motion))
        own = slice(max(0, first - one.first_step), max(0, end - one.first_step))
        stay.synchrony[rows], stay.motion[rows] = one.synchrony[own], one.motion[own]
    return stay


def _decide(
    stays: Sequence[_Weighed],
    hearing: Hearing,
    offscreen: Floats,
    *,
    shot: tuple[int, int],
    piece: tuple[int, int],
    mismatch: float,
) -> None:
    """Fill in `offscreen` and each presence's `speaking` for the steps of `piece`."""
    start, end = max(shot[0], piece[0] - OVERLAP_STEPS), min(shot[1], piece[1] + OVERLAP_STEPS)
    here = [stay for stay in stays if stay.presence.first_step < end and stay.presence.end_step > start]
    if not here:
        return
    synchrony, motion, face_heights = np.zeros((3, end - start, len(here)))
    for column, stay in enumerate(here):
        rows = slice(max(0, stay.presence.first_step - start), stay.presence.end_step - start)
        own = stay.presence.during(start, end)
        synchrony[rows, column], motion[rows, column] = stay.synchrony[own], stay.motion[own]
        face_heights[rows, column] = stay.presence.places[own, -1]
    floor = follow_floor(synchrony, motion, hearing.during(start, end), face_heights=face_heights, mismatch=mismatch)
    offscreen[slice(*piece)] = floor.offscreen[piece[0] - start : piece[1] - start]
    for column, stay in enumerate(here):
        presence = stay.presence
        since, until = max(piece[0], presence.first_step), min(piece[1], presence.end_step)
        if since < until:
            own, rows = presence.during(since, until), slice(since - start, until - start)
            presence.leading[own], presence.speaking[own] = floor.leading[rows, column], floor.speaking[rows, column]


def _peaks(stays: Sequence[_Weighed], spans: Sequence[Span], speech: Flags) -> Iterator[list[Peak]]:
    waiting = sorted(stays, key=lambda stay: -stay.presence.first_step)
    here: list[_Weighed] = []
    for span in spans:
        while waiting and waiting[-1].presence.first_step < span.central[1]:
            here.append(waiting.pop())
        here = [stay for stay in here if stay.presence.end_step > span.central[0]]
        ranked = [_peak(stay, span, speech) for stay in here]
        yield [peak for _, peak in sorted(ranked, key=lambda pair: -pair[0])]


def _peak(stay: _Weighed, span: Span, speech: Flags) -> tuple[float, Peak]:
    """A person's rank in a window, and the peak that they would be."""
    presence = stay.presence
    central, whole = presence.during(*span.central), presence.during(*span.steps)
    voiced = speech[presence.first_step : presence.end_step]
    log_likelihood = float((stay.synchrony[whole] + stay.motion[whole]) @ voiced[whole])
    heard = speech[slice(*span.central)]
    weights = (voiced[central] + 0.01) / (heard + 0.01).sum()
    leading, speaking = float(presence.leading[central] @ weights), float(presence.speaking[central] @ weights)
    # In silence only the lips can tell who is about to speak, or laughs.
    silent_motion = float(stay.motion[central] @ ~voiced[central]) if heard.mean() <= 0.5 else 0
    places = presence.places[central, :2]
    x, y = places[len(places) // 2].tolist()
    rank = float(np.log(leading + DOUBT)) + DOUBT * (log_likelihood + silent_motion)
    return rank, Peak(presence.person, x, y, log_likelihood, max(leading, speaking))
