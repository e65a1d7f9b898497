"""A video's frames and sound, both on the player's clock, in flat memory."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from itertools import count, zip_longest

import av
import ffmpeg
import numpy as np
from numpy.typing import NDArray

from worker.limits import Limits
from worker.media import filters, refusals
from worker.media.ffmpeg import Ffmpeg, on_players_clock, safe_input
from worker.media.probe import Media
from worker.media.samples import SAMPLE_RATE, Samples, downmix, in_chunks, without_gaps

__all__ = ["DAMAGE_WARNING", "SAMPLE_RATE", "read_frames", "read_sound"]

DAMAGE_WARNING = "The video is damaged or cut short; the parts that could be read were used, at their own times."
FRAME_BUFFERS = 3


def read_frames(
    media: Media, *, size: tuple[int, int], rate: float, limits: Limits, warnings: list[str], color: bool = False
) -> Generator[NDArray[np.uint8], None, None]:
    """Yield (height, width) luma, or (height, width, 3) BGR with `color`; frame k shows time k / rate.

    The arrays are reused: a caller may keep the previous frame, and has to copy any that it keeps for longer.
    Interlaced video has frames of its own up to twice `media.fps`. Closing the generator ends ffmpeg.
    """
    pixels: filters.Pixels = "bgr24" if color else "gray"
    source = safe_input(media, limits)
    output = filters.picture(source, media, size=size, rate=rate, pixels=pixels).output(
        "pipe:1", format="rawvideo", pix_fmt=pixels, avioflags="direct", threads=1, **filters.steady(rate)
    )
    width, height = size
    ring = np.empty((FRAME_BUFFERS, height, width, 3) if color else (FRAME_BUFFERS, height, width), np.uint8)
    with Ffmpeg(on_players_clock(output, source, media), limits=limits) as process:
        for index in count():
            frame = ring[index % FRAME_BUFFERS]
            if not process.read_into(frame.data):
                break
            _check_length(index / rate, limits)
            yield frame
        process.finish()
    if index == 0:
        raise refusals.undecodable("picture")
    if process.damaged:
        _warn_of_damage(warnings)


def read_sound(
    media: Media, tracks: Sequence[int], *, limits: Limits, warnings: list[str]
) -> Generator[Samples, None, None]:
    """Yield the sum of the tracks as mono at `SAMPLE_RATE`, from time 0, in chunks of a second but for the last.

    Gaps are filled with silence. Closing the generator ends ffmpeg.
    """
    with ExitStack() as stack:
        packets = [stack.enter_context(closing(_read_packets(media, track, limits, warnings))) for track in tracks]
        chunks = zip_longest(*(downmix(in_chunks(without_gaps(each))) for each in packets), fillvalue=np.zeros(0))
        mixed = map(_side_by_side, chunks)
        yield from downmix(mixed) if len(tracks) > 1 else (chunk[:, 0] for chunk in mixed)


def _side_by_side(chunks: Sequence[NDArray[np.floating]]) -> Samples:
    columns = np.zeros((max(map(len, chunks)), len(chunks)), np.float32)
    for column, chunk in enumerate(chunks):
        columns[: len(chunk), column] = chunk
    return columns


def _read_packets(
    media: Media, track: int, limits: Limits, warnings: list[str]
) -> Generator[tuple[int, Samples], None, None]:
    # The samples come in a container, with their times. ffmpeg's own gap filling would start again from time 0
    # wherever the track changes its format, and holds a whole gap in memory.
    source = safe_input(media, limits)
    sound = source[f"a:{track}"].filter("aresample", SAMPLE_RATE).filter("atrim", start=0)
    output = ffmpeg.output(
        sound,
        "pipe:1",
        format="nut",
        acodec="pcm_f32le",
        map_metadata=-1,
        map_chapters=-1,
        flush_packets=0,
        write_index=0,
    )
    with Ffmpeg(on_players_clock(output, source, media), limits=limits) as process:
        with suppress(av.FFmpegError):  # The stream breaks off only if ffmpeg did, and `finish` says why.
            for start, samples in _unpack(process):
                _check_length(start / SAMPLE_RATE, limits)
                yield start, samples
        process.finish()
    if process.damaged:
        _warn_of_damage(warnings)


def _unpack(process: Ffmpeg) -> Iterator[tuple[int, Samples]]:
    with av.open(process, "r", format="nut", metadata_errors="replace") as container:
        stream = container.streams.audio[0]
        channels = stream.channels
        scale = float(SAMPLE_RATE * (stream.time_base or 0))
        for packet in container.demux(stream):
            if packet.pts is not None and packet.size % (4 * channels) == 0:
                yield round(packet.pts * scale), np.frombuffer(bytes(packet), "<f4").reshape(-1, channels)


def _check_length(seconds: float, limits: Limits) -> None:
    if seconds > limits.max_seconds:
        raise refusals.too_long(limits)


def _warn_of_damage(warnings: list[str]) -> None:
    if DAMAGE_WARNING not in warnings:
        warnings.append(DAMAGE_WARNING)
