"""Choosing a video's sound tracks, and analysing them."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from models.arrays import Floats
from models.networks import Network
from models.sound import Sound, analyse
from worker.limits import Limits
from worker.media.decode import read_sound
from worker.media.probe import Media, check_audio_track
from worker.threads import Tick

LEAST_SPEECH_SHARE = 0.05
"""Of the speech on the track that has most. Less is taken for a false alarm in music or effects."""


def listen(
    media: Media,
    *,
    audio_track: int | None = None,
    overlap_detector: Network | None = None,
    limits: Limits,
    warnings: list[str],
    tick: Tick,
) -> tuple[Sound, list[int]]:
    """The sound of `audio_track`, or else of the tracks that carry speech, and which tracks those are."""

    def hear(tracks: Sequence[int], noted: list[str], detector: Network | None = None) -> Sound:
        def ticking() -> Iterator[Floats]:
            for chunk in chunks:
                tick()
                yield chunk

        with closing(read_sound(media, tracks, limits=limits, warnings=noted)) as chunks:
            return analyse(ticking(), detector)

    if audio_track is not None:
        check_audio_track(media, audio_track)
    tracks = list(media.audio_tracks) if audio_track is None else [audio_track]
    if len(tracks) > 1:
        speech = [int(hear([track], []).speech().sum()) for track in tracks]
        spoken = [track for track, rows in zip(tracks, speech, strict=True) if rows > LEAST_SPEECH_SHARE * max(speech)]
        tracks = spoken or tracks[:1]
    return hear(tracks, warnings, overlap_detector), tracks
