"""A clip's frames out of one ffmpeg, and the changed frames with the clip's sound into another."""

import tempfile
from collections.abc import Generator, Iterable
from contextlib import closing
from fractions import Fraction
from itertools import repeat
from pathlib import Path

import ffmpeg

from models.result import Localization, Video
from worker.limits import Limits
from worker.media import filters
from worker.media.decode import read_pixels
from worker.media.ffmpeg import Ffmpeg, file_url, on_players_clock, safe_input
from worker.media.probe import Media
from worker.render.frame import Frame

OUTPUT_SETTINGS = {
    "f": "mp4",
    "c:v": "libx264",
    "preset": "veryfast",
    "crf": "20",
    "pix_fmt": "yuv420p",
    "c:a": "aac",
    "b:a": "160k",
    "movflags": "+faststart",
}
"""ffmpeg's output options for every rendered video."""

BT709 = {"colorspace": "bt709", "color_primaries": "bt709", "color_trc": "bt709", "range": "tv"}


def even_size(video: Video) -> tuple[int, int]:
    """H.264 needs even sides."""
    return video.width + video.width % 2, video.height + video.height % 2


def decode(media: Media, video: Video, *, limits: Limits) -> Generator[Frame, None, None]:
    """Frame k shows time k / `media.fps`. Its pixels are reused, and are not to be drawn on.

    If the sound outlasts the picture, the last frame stays, as in a player.
    """
    size = even_size(video)
    missing = round(video.duration * media.fps)
    with closing(read_pixels(media, "yuv420p", size=size, rate=media.fps, limits=limits, warnings=[])) as pictures:
        for picture in pictures:
            missing -= 1
            yield Frame(*size, picture)
    yield from repeat(Frame(*size, picture), missing)


def encode(
    frames: Iterable[Frame], size: tuple[int, int], media: Media, result: Localization, output: Path, *, limits: Limits
) -> None:
    """Write `output` whole or not at all, with the sound tracks that the result was made from."""
    rate = Fraction(media.fps).limit_denominator(10_000)
    picture = ffmpeg.input("pipe:0", format="rawvideo", pix_fmt="yuv420p", s="{}x{}".format(*size), framerate=str(rate))
    source = safe_input(media, limits)
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".lipspot-") as folder:
        unfinished = Path(folder) / "video.mp4"
        command = ffmpeg.output(
            picture.filter("setparams", **BT709).filter("setsar", 1),
            filters.sound(source, result.audio_tracks),
            file_url(unfinished),
            map_metadata=-1,  # a phone's clip says where it was filmed
            map_chapters=-1,
            **OUTPUT_SETTINGS,
        )
        with Ffmpeg(on_players_clock(command, source, media), limits=limits, feed=True) as process:
            for frame in frames:
                process.write(frame.bytes.data)
            process.finish()
        unfinished.replace(output)
