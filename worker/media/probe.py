"""A quick look at a file: what it holds, or why it is refused."""

import os
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import av
import numpy as np
from av.container import InputContainer

from models.errors import LipspotError
from worker.limits import Limits
from worker.media import refusals
from worker.media.safety import reading_options

TRANSFERS: dict[int, Literal["pq", "hlg"]] = {16: "pq", 18: "hlg"}


@dataclass(frozen=True)
class Picture:
    """How the picture is stored. Only the decoder needs this."""

    stream: int = 0
    transposed: bool = False
    flipped_x: bool = False
    flipped_y: bool = False
    plain_luma: bool = True
    hdr: Literal["pq", "hlg"] | None = None
    field_order: Literal["tff", "bff", "auto"] = "auto"


@dataclass(frozen=True)
class Media:
    """A video that can be decoded. `width` and `height` are as a player shows it."""

    path: Path
    width: int
    height: int
    duration: float | None
    fps: float
    interlaced: bool
    audio_tracks: tuple[int, ...]
    picture: Picture = Picture()
    container: str = "mov"
    clock_may_jump: bool = False
    late_streams: bool = False


def probe(path: Path, limits: Limits) -> Media:
    try:
        if not path.stat().st_size:
            raise refusals.empty()
        with open(os.open(path, os.O_RDONLY), "rb") as file:
            options = reading_options(limits, late_streams=False)
            with av.open(file, "r", options=options, metadata_errors="replace") as container:
                return _describe(path, container, limits)
    except av.FFmpegError:
        raise refusals.not_video() from None
    except OSError as error:
        raise refusals.unreadable(error) from None


def check_audio_track(media: Media, audio_track: int) -> None:
    """Refuse a user's choice of a sound track that the video does not have."""
    if audio_track not in media.audio_tracks:
        choices = ", ".join(map(str, media.audio_tracks))
        raise LipspotError(
            "bad_audio_track",
            f"The video has no sound track {audio_track} that can be decoded. Tracks count from 0; it has: {choices}.",
        )


def _describe(path: Path, container: InputContainer, limits: Limits) -> Media:
    streams = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
    if not streams:
        raise refusals.no_picture()
    if not container.streams.audio:
        raise refusals.no_sound()
    stream = streams[0]
    frame = next(container.decode(stream))
    duration = container.duration / av.time_base if container.duration else None
    if duration and duration > limits.max_seconds:
        raise refusals.too_long(limits)
    matrix = frame.side_data.get("DISPLAYMATRIX")
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix)) if matrix else (1, 0, 0, 0, 1)
    transposed = abs(b) > abs(a)
    width, height = int(np.round(frame.width * float(stream.sample_aspect_ratio or 1))), frame.height
    if transposed:
        width, height = height, width
    picture = Picture(
        stream.index,
        transposed,
        (c if transposed else a) < 0,
        (b if transposed else d) < 0,
        frame.format.name.startswith("yuv4") and frame.color_range != 2,
        TRANSFERS.get(frame.color_trc),
    )
    return Media(
        path.absolute(),
        width,
        height,
        duration,
        float(stream.guessed_rate or 25),
        bool(frame.interlaced_frame),
        tuple(n for n, s in enumerate(container.streams.audio) if s.codec_context),
        picture,
        container.format.name.split(",")[0],
        bool(container.format.flags & av.format.Flags.ts_discont.value),
    )
