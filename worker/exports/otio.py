"""OpenTimelineIO, for video editors: a track for each voice, cut to its turns, over the clip's sound."""

from urllib.parse import quote

from models.naming import one_line
from models.result import Localization
from worker.exports.labels import speaker_labels


def as_otio(result: Localization, clip_name: str) -> str:
    import opentimelineio as otio  # slow to import, and only this format needs it

    fps = result.video.fps

    def frames(first: int, last: int) -> otio.opentime.TimeRange:
        return otio.opentime.TimeRange(*(otio.opentime.RationalTime(count, fps) for count in (first, last - first)))

    whole = frames(0, round(result.video.duration * fps))

    def piece(name: str, source_range: otio.opentime.TimeRange) -> otio.schema.Clip:
        media = otio.schema.ExternalReference(quote(clip_name, safe="", errors="replace"), available_range=whole)
        return otio.schema.Clip(name, media, source_range)

    timeline = otio.schema.Timeline(one_line(clip_name), metadata={"lipspot": {"model": one_line(result.model)}})
    for speaker, name in speaker_labels(result).items():
        track, reached = otio.schema.Track(name, kind=otio.schema.TrackKind.Video), 0
        for turn in (turn for turn in result.segments if turn.speaker == speaker):
            first = max(round(turn.start * fps), reached)
            last = max(round(turn.end * fps), first + 1)
            if first > reached:
                track.append(otio.schema.Gap(source_range=frames(0, first - reached)))
            clip = piece(name, frames(first, last))
            clip.metadata["lipspot"] = turn.model_dump()
            track.append(clip)
            reached = last
        if reached:
            timeline.tracks.append(track)
    sound = piece(one_line(clip_name), whole)
    timeline.tracks.append(otio.schema.Track("Sound", [sound], kind=otio.schema.TrackKind.Audio))
    return str(otio.core.serialize_json_to_string(timeline)) + "\n"
