"""What ffmpeg's libraries may do with a user's file, when probing and when decoding alike."""

import math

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
