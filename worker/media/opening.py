"""What a file's first packets show: which streams really decode, and how the frames are timed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from models.errors import LipspotError
from worker.limits import Limits
from worker.media import refusals

ENOUGH_FRAMES = 90
FEWEST_FRAMES = 12
ENOUGH_BYTES = 8 * 2**20
MOST_BYTES_BEFORE_SOUND = 64 * 2**20
MOST_PACKETS = 200_000
MOST_TRIES = 1500  # A recording may start many seconds before its first keyframe.
FAIR_TRIES = 20
NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image


@dataclass(frozen=True)
class Opening:
    stream: av.VideoStream
    frame: av.VideoFrame
    stamps: dict[int, int]
    """When the stream's first packets are decoded, in its time base, by their place. Some may not say."""
    audio_tracks: tuple[int, ...]
    bytes_read: int
    seconds_read: float
    is_whole_file: bool


@dataclass
class _Trial:
    """One stream's packets so far."""

    packets: int = 0
    stamps: dict[int, int] = field(default_factory=dict)
    frame: Any = None
    start: float = float("inf")
    end: float = float("-inf")

    def add(self, packet: av.Packet[Any]) -> None:
        self.packets += 1
        if packet.dts is not None:
            self.stamps[self.packets] = packet.dts
        stamp = packet.dts if packet.pts is None else packet.pts
        if stamp is not None and packet.time_base and not packet.is_discard:
            unit = float(packet.time_base)
            self.start = min(self.start, stamp * unit)
            self.end = max(self.end, (stamp + (packet.duration or 0)) * unit)
        if self.frame is None and not packet.has_sidedata("encryption_info"):
            self.decode(packet.stream, packet)

    def decode(self, stream: Any, packet: av.Packet[Any] | None) -> None:
        if self.frame is None and stream.codec_context:
            with suppress(av.FFmpegError):
                self.frame = next(iter(stream.decode(packet)), None)


def packets_of(container: InputContainer, streams: Sequence[Stream]) -> Iterator[av.Packet[Any]]:
    """The packets up to the end, or up to where the file can no longer be read."""
    # PyAV raises IndexError at the end of a file in which a new stream turned up.
    with suppress(av.InvalidDataError, av.EOFError, av.error.OSError, IndexError):
        yield from (packet for packet in container.demux(list(streams)) if packet.size)


def footage_streams(container: InputContainer) -> list[av.VideoStream]:
    return [stream for stream in container.streams.video if not stream.disposition & NOT_FOOTAGE]


def read_opening(container: InputContainer, limits: Limits) -> Opening:
    pictures = footage_streams(container)
    sounds = container.streams.audio
    if not pictures:
        raise _without_picture(container)

    trials: dict[int, _Trial] = defaultdict(_Trial)
    bytes_read, is_whole_file, awaits_sound = 0, False, bool(sounds)
    for packet in islice(packets_of(container, [*pictures, *sounds]), MOST_PACKETS):
        trial = trials[packet.stream.index]
        trial.add(packet)
        bytes_read += packet.size
        enough = ENOUGH_FRAMES if bytes_read < ENOUGH_BYTES else FEWEST_FRAMES
        awaits_sound = awaits_sound and packet.stream.type == "video" and bytes_read < MOST_BYTES_BEFORE_SOUND
        if (
            packet.stream.type == "video"
            and trial.packets >= (enough if trial.frame else MOST_TRIES)
            and not awaits_sound
        ):
            break
    else:
        is_whole_file = sum(trial.packets for trial in trials.values()) < MOST_PACKETS
    for each in (*pictures, *sounds):
        trials[each.index].decode(each, None)

    # Cover art is not always marked as such, but it is a single frame.
    stream = max(pictures, key=lambda each: (trials[each.index].packets > 1, bool(trials[each.index].frame)))
    chosen = trials[stream.index]
    if not chosen.frame:
        is_cut_short = is_whole_file and stream.codec_context and chosen.packets < FEWEST_FRAMES
        raise refusals.truncated() if is_cut_short else refusals.undecodable("picture")
    if chosen.frame.width * chosen.frame.height > limits.max_pixels:
        raise refusals.too_many_pixels(limits)
    tracks = _audio_tracks(sounds, trials, is_whole_file)
    seconds = max(trial.end for trial in trials.values()) - min(trial.start for trial in trials.values())
    return Opening(stream, chosen.frame, chosen.stamps, tracks, bytes_read, max(seconds, 0), is_whole_file)


def _without_picture(container: InputContainer) -> LipspotError:
    has_sound = any(stream.codec_context and stream.sample_rate for stream in container.streams.audio)
    if has_sound or container.streams.video:
        return refusals.no_picture()
    # Other data is now and then taken for a bare sound stream.
    return refusals.not_video() if container.streams.audio else refusals.truncated()


def _audio_tracks(sounds: Sequence[av.AudioStream], trials: dict[int, _Trial], is_whole_file: bool) -> tuple[int, ...]:
    usable: list[int] = []
    failing: list[int] = []
    for track, stream in enumerate(sounds):
        trial = trials[stream.index]
        if trial.frame:
            usable.append(track)
        elif stream.codec_context and stream.channels and not is_whole_file:
            (usable if trial.packets < FAIR_TRIES else failing).append(track)
    # A track that starts badly may get better, which matters if there is no other.
    if tracks := usable or failing[:1]:
        return tuple(tracks)
    raise refusals.undecodable("sound") if any(trials[s.index].packets for s in sounds) else refusals.no_sound()
