"""A clip in forms that any browser shows: a plain MP4, stills, and the speakers' faces."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import cv2
import ffmpeg
import numpy as np

from models.arrays import Image
from models.faces import crop
from models.options import Progress, no_progress
from models.result import Localization
from models.trail import Box, Trail, trails
from worker.limits import Limits
from worker.media import filters, refusals
from worker.media.decode import read_frames
from worker.media.ffmpeg import Ffmpeg, file_url, on_players_clock, run, safe_input
from worker.media.probe import Media
from worker.render.transcode import BT709, OUTPUT_SETTINGS

LONGEST_SIDE = 1280
HIGHEST_RATE = 60
KEYFRAME_SECONDS = 2  # A click on the timeline decodes from the keyframe before it.
STILL_RATE = 10
THUMBNAIL_SIDE = 96
THUMBNAIL_IN_FACES = 1.4
SETTLED_SECONDS = 1.0  # By then a turn is past the cut or the pan that led to it.


def preview_size(media: Media) -> tuple[int, int]:
    """The picture's shape, at most `LONGEST_SIDE` long and with the even sides that H.264 needs."""
    scale = min(1, LONGEST_SIDE / max(media.width, media.height))
    return max(2, 2 * round(media.width * scale / 2)), max(2, 2 * round(media.height * scale / 2))


def transcode(media: Media, output: Path, *, limits: Limits, progress: Progress = no_progress) -> None:
    """Write the clip as H.264 and AAC in MP4, upright and on the player's clock, with its sound tracks mixed."""
    rate = min(media.fps, HIGHEST_RATE)
    source = safe_input(media, limits)
    picture = filters.picture(source, media, size=preview_size(media), rate=rate, pixels="yuv420p")
    settings = OUTPUT_SETTINGS | {"preset": "superfast", "crf": "25", "g": str(max(1, round(KEYFRAME_SECONDS * rate)))}
    command = ffmpeg.output(
        picture.filter("setparams", **BT709),
        filters.sound(source, media.audio_tracks),
        file_url(output),
        map_metadata=-1,
        map_chapters=-1,
        **filters.steady(rate),
        **settings,
    )

    def on_time(seconds: float) -> None:
        if seconds > limits.max_seconds:
            raise refusals.too_long(limits)
        progress(min(seconds / media.duration, 1) if media.duration else 0)

    run(on_players_clock(command, source, media), limits=limits, on_time=on_time)


def stills(media: Media, times: Sequence[float], *, limits: Limits) -> Iterator[Image]:
    """A BGR picture of `preview_size` for each of the rising `times`, or fewer if the picture ends before them."""
    return (_read_through if media.clock_may_jump else _seek_each)(media, times, limits)


def thumbnails(media: Media, result: Localization, *, limits: Limits) -> dict[str, bytes]:
    """A square JPEG of each speaker's face, from a moment when they speak."""
    portraits = sorted((*seen, speaker) for speaker, trail in trails(result).items() if (seen := _portrait(trail)))
    pictures = stills(media, [time for time, _, _ in portraits], limits=limits)
    faces = {}
    for picture, (_, face, speaker) in zip(pictures, portraits, strict=False):
        scale = picture.shape[0] / media.height
        centre = ((face.left + face.right) / 2 * scale, (face.top + face.bottom) / 2 * scale)
        pixel = THUMBNAIL_IN_FACES * face.height * scale / THUMBNAIL_SIDE
        faces[speaker] = as_jpeg(crop(picture, centre, pixel=pixel, size=(THUMBNAIL_SIDE, THUMBNAIL_SIDE)))
    return faces


def as_jpeg(picture: Image) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def _portrait(trail: Trail) -> tuple[float, Box] | None:
    """The first turn that is long enough, or else the longest: an early one is the cheapest to decode."""
    for start, end in sorted(trail.turns, key=lambda turn: -min(turn[1] - turn[0], 2 * SETTLED_SECONDS)):
        time = min(start + SETTLED_SECONDS, (start + end) / 2)
        if place := trail.at(time):
            return time, place.face
    return None


def _seek_each(media: Media, times: Sequence[float], limits: Limits) -> Iterator[Image]:
    width, height = size = preview_size(media)
    for time in times:
        source = safe_input(media, limits, ss=f"{time:.3f}")
        output = filters.picture(source, media, size=size, rate=media.fps, pixels="bgr24").output(
            "pipe:1", format="rawvideo", pix_fmt="bgr24", vframes=1
        )
        picture = np.empty((height, width, 3), np.uint8)
        with Ffmpeg(output, limits=limits) as process:
            if not process.read_into(picture.data):
                return
        yield picture


def _read_through(media: Media, times: Sequence[float], limits: Limits) -> Iterator[Image]:
    """Where the file's own clock may restart, a time is found only by counting from the start."""
    wanted = [round(time * STILL_RATE) for time in times]
    frames = read_frames(media, size=preview_size(media), rate=STILL_RATE, limits=limits, warnings=[], color=True)
    with closing(frames):
        for index, frame in zip(range(max(wanted, default=-1) + 1), frames, strict=False):
            yield from (frame.copy() for _ in range(wanted.count(index)))
