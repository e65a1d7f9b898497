"""Names for speakers. Ids that are given one name become one speaker."""

import math
import unicodedata
from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping, Sequence

from models.errors import LipspotError
from models.result import Localization, Point, Segment, Speaker, Track

LONGEST_NAME = 100
TOGETHER_SECONDS = 0.5  # two tracks with points this close in time are in the picture together


def with_names(result: Localization, names: Mapping[str, str]) -> Localization:
    """Name speakers by id; an empty name takes a name away. Merged speakers keep the first of their ids."""
    ids = [speaker.id for speaker in result.speakers]
    for id, name in names.items():
        if id not in ids:
            known = f"Its speakers are {', '.join(ids)}." if ids else "It has no speakers."
            raise LipspotError("unknown_speaker", f"The result has no speaker {id[:LONGEST_NAME]!r}. {known}")
        if len(name) > LONGEST_NAME:
            raise LipspotError("bad_name", f"The name for {id} is too long. Use at most {LONGEST_NAME} characters.")

    people: dict[str, list[Speaker]] = defaultdict(list)
    for speaker in result.speakers:
        named = speaker.model_copy(update={"name": one_line(names.get(speaker.id, speaker.name or "")) or None})
        people[label(named)].append(named)
    result = result.model_copy(update={"speakers": [group[0] for group in people.values()]})
    for group in people.values():
        if len(group) > 1:
            result = _merged(result, group)
    return result


def label(speaker: Speaker) -> str:
    """What people see for a speaker."""
    return one_line(speaker.name or "") or one_line(speaker.id)


def one_line(text: str) -> str:
    """Text without line breaks, control characters or stray spaces, and with one spelling for each accent."""
    printable = "".join(" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in text)
    return " ".join(unicodedata.normalize("NFC", printable).split())


def _merged(result: Localization, group: Sequence[Speaker]) -> Localization:
    ids, kept = {speaker.id for speaker in group}, group[0].id
    renamed = {"speaker": kept}
    turns = _joined([segment.model_copy(update=renamed) for segment in result.segments if segment.speaker in ids])
    others = [segment for segment in result.segments if segment.speaker not in ids]
    track = Track(speaker=kept, points=_one_path([t for t in result.tracks if t.speaker in ids], result.segments))
    speaker = max(group, key=lambda speaker: speaker.speaking_time).model_copy(
        update={"id": kept, "name": label(group[0]), "speaking_time": round(sum(t.end - t.start for t in turns), 3)}
    )
    return result.model_copy(
        update={
            "speakers": [speaker if other.id == kept else other for other in result.speakers],
            "tracks": [track if t.speaker == kept else t for t in result.tracks if t.speaker not in ids - {kept}],
            "segments": sorted(turns + others, key=lambda segment: segment.start),
            "windows": [w.model_copy(update=renamed) if w.speaker in ids else w for w in result.windows],
        }
    )


def _joined(segments: Sequence[Segment]) -> list[Segment]:
    """Nobody talks over themselves: segments that overlap become one, at the place of the longer."""
    joined: list[Segment] = []
    for segment in sorted(segments, key=lambda segment: segment.start):
        if joined and segment.start < joined[-1].end:
            last = joined[-1]
            longer = max(last, segment, key=lambda segment: segment.end - segment.start)
            joined[-1] = longer.model_copy(update={"start": last.start, "end": max(last.end, segment.end)})
        else:
            joined.append(segment)
    return joined


def _one_path(tracks: Sequence[Track], segments: Sequence[Segment]) -> list[Point]:
    """Where several of the tracks are in the picture together, follow the one that speaks soonest or latest."""
    seen = [[(point.time, point.time) for point in track.points] for track in tracks]
    heard = [sorted((s.start, s.end) for s in segments if s.speaker == track.speaker) for track in tracks]

    def leader(time: float) -> int:
        present = [k for k in range(len(tracks)) if _seconds_from(seen[k], time) <= TOGETHER_SECONDS]
        return min(present, key=lambda k: _seconds_from(heard[k], time))

    points = [point for k, track in enumerate(tracks) for point in track.points if leader(point.time) == k]
    return sorted(points, key=lambda point: point.time)


def _seconds_from(spans: Sequence[tuple[float, float]], time: float) -> float:
    after = bisect(spans, (time, math.inf))
    around = spans[max(after - 1, 0) : after + 1]
    return min((max(start - time, time - end, 0) for start, end in around), default=math.inf)
