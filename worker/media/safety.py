"""What ffmpeg's libraries may do with a user's file, when probing and when decoding alike."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer

from worker.limits import Limits

# Only containers that hold their own data. Playlists, concat scripts and image patterns name other files.
VIDEO_CONTAINERS = ("mov", "matroska", "avi", "mpeg", "mpegts", "flv", "asf", "mxf", "ogg", "dv", "nut", "rm", "wtv")
# Recognised so that the refusal can say which half is missing.
SOUND_OR_PICTURE_ONLY = ("wav", "mp3", "flac", "aac", "aiff", "gif", "h264", "hevc", "ivf", "yuv4mpegpipe")

DECODER_PADDING = 128


def reading_options(limits: Limits, *, late_streams: bool) -> dict[str, str]:
    """`late_streams` looks far into the file for streams that its first seconds do not show."""
    options = {
        "format_whitelist": ",".join(VIDEO_CONTAINERS + SOUND_OR_PICTURE_ONLY),
        "protocol_whitelist": "file",
        # Decoders count the padding round the picture too.
        "max_pixels": str(min((math.isqrt(limits.max_pixels) + DECODER_PADDING) ** 2, 2**31 - 1)),
    }
    if late_streams:
        options |= {"analyzeduration": str(120 * 10**6), "probesize": str(64 * 2**20)}
    return options


@contextmanager
def open_container(path: Path, limits: Limits, *, late_streams: bool, decode: bool = True) -> Iterator[InputContainer]:
    """Open a video in this process. libavformat gets the bytes without the name, so only they decide the format."""
    options = reading_options(limits, late_streams=late_streams) | {"protocol_whitelist": "none"}
    if not decode:
        options["codec_whitelist"] = "none"
    timeout = limits.decoder_timeout_seconds
    with (
        _NamelessFile(path) as file,
        av.open(file, "r", options=options, metadata_errors="replace", timeout=timeout) as container,
    ):
        for stream in container.streams.video:
            if stream.codec_context:
                stream.codec_context.options["max_pixels"] = options["max_pixels"]
        yield container


class _NamelessFile(io.FileIO):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.name = "video"

    def seek(self, offset: int, whence: int = 0, /) -> int:
        """Damaged files point to impossible places. libavformat copes with a failed seek, but not with an exception."""
        try:
            return super().seek(offset, whence)
        except OSError:
            return -1
