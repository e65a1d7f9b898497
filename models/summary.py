"""Reading a timeline out as speakers, tracks, segments and windows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import STEP_RATE, Floats
from models.options import Search
from models.result import Localization, Point, Segment, Speaker, State, Track, Video, Window
from models.segments import Stretch, find_stretches
from models.steps import step_at
from models.timeline import Peak, Presence, Timeline
from models.windowing import Span, window_spans

SUREST = 0.98
"""Even where the model has no doubt, the voice detector or the tracker is sometimes wrong."""
POINT_STEPS = 6
"""Tracks have about four points a second."""


@dataclass(frozen=True)
class _Pixels:
    """Takes places in the analysed frames to the picture as a player shows it."""

    video: Video
    analysed: tuple[int, int]

    def point(self, x: float, y: float) -> tuple[int, int]:
        width, height = self.video.width, self.video.height
        x, y = (x + 0.5) * width / self.analysed[0], (y + 0.5) * height / self.analysed[1]
        return min(max(int(x), 0), width - 1), min(max(int(y), 0), height - 1)

    def median(self, places: Floats) -> tuple[int, int]:
        return self.point(*np.median(places[:, :2], axis=0).tolist())

    def track_point(self, time: float, place: Sequence[float]) -> Point:
        x, y = self.point(*place[:2])
        if len(place) == 2:
            return Point(time=time, x=x, y=y, face=None)
        left, top = self.point(*place[2:4])
        right, bottom = self.point(place[2] + place[4], place[3] + place[5])
        return Point(time=time, x=x, y=y, face=(left, top, max(1, right - left), max(1, bottom - top)))


def summarise(
    timeline: Timeline,
    *,
    video: Video,
    analysed: tuple[int, int],
    window: float,
    model: str,
    search: Search,
    audio_tracks: Sequence[int],
    warnings: Sequence[str],
) -> Localization:
    """`analysed` is the size of the frames that the timeline's places are in."""
    pixels = _Pixels(video, analysed)
    stretches = find_stretches(timeline)
    spoken: dict[int, list[Stretch]] = defaultdict(list)
    for stretch in stretches:
        if stretch.presence:
            spoken[stretch.presence.person].append(stretch)
    ids = {person: f"S{number}" for number, person in enumerate(spoken, start=1)}
    spans = window_spans(window=window, seconds=timeline.seconds, cuts=[step_at(cut) for cut in timeline.cuts])
    speakers = [_speaker(ids[person], own, timeline, pixels) for person, own in spoken.items()]
    cover = _Cover(timeline, stretches)
    return Localization(
        video=video,
        model=model,
        search=search,
        audio_tracks=list(audio_tracks),
        av_offset=_file_offset(timeline, speakers),
        cuts=[round(cut, 3) for cut in timeline.cuts],
        speakers=speakers,
        tracks=_tracks(timeline.presences, ids, pixels),
        segments=[_segment(stretch, ids, pixels) for stretch in stretches],
        windows=[_window(span, own, cover, ids, pixels) for span, own in zip(spans, timeline.peaks, strict=True)],
        warnings=list(warnings),
    )


def _file_offset(timeline: Timeline, speakers: Sequence[Speaker]) -> float | None:
    """The one that people share or, where they disagree, that of whoever speaks most."""
    if not speakers or not timeline.offset:
        return None
    shared = timeline.offset.seconds
    return max(speakers, key=lambda speaker: speaker.speaking_time).av_offset if shared is None else shared


def _places(stretch: Stretch) -> Floats:
    assert stretch.presence
    return stretch.presence.places[stretch.presence.during(stretch.start, stretch.end)]


def _speaker(name: str, stretches: Sequence[Stretch], timeline: Timeline, pixels: _Pixels) -> Speaker:
    places = np.concatenate([_places(stretch)[:, :2] for stretch in stretches])
    x, y = pixels.median(places)
    offset = timeline.own_offsets.get(stretches[0].presence.person) if stretches[0].presence else None
    return Speaker(
        id=name, x=x, y=y, speaking_time=len(places) / STEP_RATE, av_offset=offset.seconds if offset else None
    )


def _tracks(presences: Sequence[Presence], ids: dict[int, str], pixels: _Pixels) -> list[Track]:
    points: dict[int, list[Point]] = {person: [] for person in ids}
    for presence in sorted(presences, key=lambda presence: presence.first_step):
        if presence.person in ids:
            last = len(presence.places) - 1
            rows = [*range(0, last, POINT_STEPS), last]
            points[presence.person] += [
                pixels.track_point((presence.first_step + row) / STEP_RATE, place)
                for row, place in zip(rows, presence.places[rows].tolist(), strict=True)
            ]
    return [Track(speaker=ids[person], points=own) for person, own in points.items()]


def _segment(stretch: Stretch, ids: dict[int, str], pixels: _Pixels) -> Segment:
    x, y = pixels.median(_places(stretch)) if stretch.presence else (None, None)
    return Segment(
        start=stretch.start / STEP_RATE,
        end=min(stretch.end / STEP_RATE, pixels.video.duration),
        speaker=ids[stretch.presence.person] if stretch.presence else None,
        x=x,
        y=y,
        confidence=round(SUREST * min(stretch.probability, 1), 3),
    )


class _Cover:
    """For each step, whether a segment covers it, so that windows and segments tell one story."""

    def __init__(self, timeline: Timeline, stretches: Sequence[Stretch]) -> None:
        self.timeline = timeline
        self.visible, self.offscreen = np.zeros((2, len(timeline.speech)), bool)
        for stretch in stretches:
            (self.visible if stretch.presence else self.offscreen)[stretch.start : stretch.end] = True


def _window(span: Span, peaks: Sequence[Peak], cover: _Cover, ids: dict[int, str], pixels: _Pixels) -> Window:
    central = slice(*span.central)
    visible, offscreen = cover.visible[central], cover.offscreen[central]
    heard = float(
        np.mean(cover.timeline.speech[central] if cover.timeline.silence_by_majority else visible | offscreen)
    )
    peak = peaks[0] if peaks else None
    # The best peak may be that of someone who never holds the floor, and so is no speaker.
    speakers_peak = next((one for one in peaks if one.person in ids), None)
    state: State
    if heard <= 0.5:
        state, confidence = "silence", 1 - heard
    elif speakers_peak and visible.sum() >= offscreen.sum():
        peak, state, confidence = speakers_peak, "speech", speakers_peak.probability
    else:
        state, confidence = "offscreen", float(cover.timeline.offscreen[central].mean())
    x, y = pixels.point(peak.x, peak.y) if peak else (None, None)
    return Window(
        start=round(span.start, 3),
        end=round(span.end, 3),
        state=state,
        speaker=ids[peak.person] if peak and state == "speech" else None,
        x=x,
        y=y,
        log_likelihood=round(peak.log_likelihood, 2) if peak else None,
        confidence=round(SUREST * min(confidence, 1), 3),
    )
