"""A video's frames and sound, both on the player's clock, in flat memory."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import count, zip_longest

import av
import numpy as np
from numpy.typing import NDArray

from worker.limits import Limits
from worker.media import filters, refusals
from worker.media.ffmpeg import Ffmpeg, on_players_clock, safe_input
from worker.media.probe import Media
from worker.media.samples import SAMPLE_RATE, Samples, downmix, in_chunks, without_gaps

__all__ = ["DAMAGE_WARNING", "SAMPLE_RATE", "read_frames", "read_pixels", "read_sound"]

DAMAGE_WARNING = "The video is damaged or cut short; the parts that could be read were used, at their own times."
FRAME_BUFFERS = 2
TIMED_SAMPLES = {"format": "nut", "acodec": "pcm_f32le", "flush_packets": 0, "write_index": 0}


def read_frames(
    media: Media, *, size: tuple[int, int], rate: float, limits: Limits, warnings: list[str], color: bool = False
) -> Generator[NDArray[np.uint8], None, None]:
    """Yield (height, width) luma from 16 to 235, or (height, width, 3) BGR with `color`; frame k shows time k / rate.

    The arrays are reused: a caller may keep the previous frame, and has to copy any that it keeps for longer.
    Interlaced video has frames of its own up to twice `media.fps`. Closing the generator ends ffmpeg.
    """
    pixels: filters.Pixels = "bgr24" if color else "gray"
    return read_pixels(media, pixels, size=size, rate=rate, limits=limits, warnings=warnings)


def read_pixels(
    media: Media, pixels: filters.Pixels, *, size: tuple[int, int], rate: float, limits: Limits, warnings: list[str]
) -> Generator[NDArray[np.uint8], None, None]:
    """`read_frames` in any pixel format. A "yuv420p" frame is flat: its three planes, one after the other."""
    source = safe_input(media, limits)
    # The YUV4MPEG writer takes the filter's own frames. The raw one first copies each into newly mapped memory.
    framed = pixels != "bgr24"
    output = filters.picture(source, media, size=size, rate=rate, pixels=pixels).output(
        "pipe:1", format="yuv4mpegpipe" if framed else "rawvideo", pix_fmt=pixels, threads=1, **filters.steady(rate)
    )
    marker = memoryview(bytearray(len(b"FRAME\n") if framed else 0))
    width, height = size
    shape = {"gray": (height, width), "bgr24": (height, width, 3), "yuv420p": (height * width * 3 // 2,)}[pixels]
    ring = np.empty((FRAME_BUFFERS, *shape), np.uint8)
    with Ffmpeg(on_players_clock(output, source, media), limits=limits) as process:
        while framed and process.read_into(marker[:1]) and marker[0] != ord("\n"):
            pass  # The header says nothing that was not asked for.
        for index in count():
            frame = ring[index % FRAME_BUFFERS]
            if not (process.read_into(marker) and process.read_into(frame.data)):
                break
            _check_length(index / rate, limits)
            yield frame
        process.finish()
    if index == 0:
        raise refusals.undecodable("picture")
    _warn_of_damage(media, process, warnings)


def read_sound(
    media: Media, tracks: Sequence[int], *, limits: Limits, warnings: list[str]
) -> Generator[Samples, None, None]:
    """Yield the mix of the tracks as mono at `SAMPLE_RATE`, from time 0, in chunks of a second but for the last.

    Gaps are filled with silence. Closing the generator ends ffmpeg.
    """
    with ExitStack() as stack:
        packets = [stack.enter_context(closing(_read_packets(media, track, limits, warnings))) for track in tracks]
        sounds = [downmix(in_chunks(without_gaps(each))) for each in packets]
        yield from sounds[0] if len(sounds) == 1 else downmix(_side_by_side(sounds))


def _side_by_side(sounds: Sequence[Iterator[Samples]]) -> Iterator[Samples]:
    for chunks in zip_longest(*sounds, fillvalue=np.zeros(0, np.float32)):
        length = max(map(len, chunks))
        yield np.column_stack([np.pad(chunk, (0, length - len(chunk))) for chunk in chunks])


def _read_packets(
    media: Media, track: int, limits: Limits, warnings: list[str]
) -> Generator[tuple[int, Samples], None, None]:
    # The samples come in a container, with their times. ffmpeg's own gap filling would start again from time 0
    # wherever the track changes its format, and holds a whole gap in memory.
    source = safe_input(media, limits)
    sound = source[f"a:{track}"].filter("aresample", SAMPLE_RATE).filter("atrim", start=0)
    output = sound.output("pipe:1", map_metadata=-1, map_chapters=-1, **TIMED_SAMPLES)
    end = 0
    with Ffmpeg(on_players_clock(output, source, media), limits=limits) as process:
        try:
            for start, samples in _unpack(process):
                _check_length(start / SAMPLE_RATE, limits)
                end = start + len(samples)
                yield start, samples
        except av.FFmpegError as error:
            process.finish()  # The stream breaks off when ffmpeg does, and this says why.
            raise refusals.undecodable("sound") from error
        process.finish()
    if not end and len(media.audio_tracks) == 1:
        raise refusals.undecodable("sound") if process.damaged else refusals.no_sound()
    _warn_of_damage(media, process, warnings)


def _unpack(process: Ffmpeg) -> Iterator[tuple[int, Samples]]:
    """(start in samples, (n, channels) samples) for each packet of ffmpeg's output."""
    with process.waiting():
        container = av.open(process.output_url, "r", format="nut")
    with container:
        stream = container.streams.audio[0]
        channels = stream.channels
        scale = float(SAMPLE_RATE * (stream.time_base or 0))
        packets = container.demux(stream)
        while True:
            with process.waiting():
                packet = next(packets)
            if packet.pts is None or packet.size % (4 * channels):
                return
            yield round(packet.pts * scale), np.frombuffer(bytes(packet), "<f4").reshape(-1, channels)


def _check_length(seconds: float, limits: Limits) -> None:
    if seconds > limits.max_seconds:
        raise refusals.too_long(limits)


def _warn_of_damage(media: Media, process: Ffmpeg, warnings: list[str]) -> None:
    if (media.broke_off or process.damaged) and DAMAGE_WARNING not in warnings:
        warnings.append(DAMAGE_WARNING)
