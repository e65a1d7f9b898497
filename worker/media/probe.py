"""A quick look at a file: what it holds, or why it is refused."""

import re
import struct
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Literal

import av
from av.container import InputContainer
from av.video.reformatter import ColorRange, ColorTrc

from models.errors import LipspotError
from worker.limits import Limits
from worker.media import refusals
from worker.media.endings import broke_off
from worker.media.fields import FieldOrder, field_order
from worker.media.opening import Opening, footage_streams, read_opening
from worker.media.safety import open_container
from worker.media.timing import clock_may_jump, container_name, duration_of, frame_rate, frames_of_delay, picture_start

Hdr = Literal["pq", "hlg"]
HDR_TRANSFERS: dict[int, Hdr] = {ColorTrc.SMPTE2084: "pq", ColorTrc.ARIB_STD_B67: "hlg"}
# These list no streams, or not their sizes, ahead of the data.
STREAMS_MAY_START_LATE = ("mpeg", "mpegts", "flv")
PLANAR_YUV = re.compile(r"yuvj?(411|420|422|444)p(10le|12le)?")
UNSPECIFIED_COLORSPACE = 2
WIDEST_PIXEL = 4
# How MP4 or MOV, Matroska, AVI, FLV, Ogg, ASF and MXF begin: a file that cannot be opened was once a video.
VIDEO_SIGNATURE = re.compile(rb"(?s).{4}(ftyp|moov|mdat)|\x1aE\xdf\xa3|RIFF....AVI |FLV\x01|OggS|0&\xb2u|\x06\x0e\+4")


@dataclass(frozen=True)
class Picture:
    """How the picture is stored. It is turned upright by transposing first, and then flipping."""

    stream: int = 0
    transposed: bool = False
    flipped_x: bool = False
    flipped_y: bool = False
    planar_format: str | None = "yuv420p"  # None unless the luma is a plane that can be taken as it is.
    full_range: bool = False
    untagged_hd: bool = False  # Players take its colours for BT.709, and ffmpeg for BT.601.
    delay: float = 0.0  # Seconds by which ffmpeg's time stamps are late.
    hdr: Hdr | None = None
    field_order: FieldOrder = "auto"


@dataclass(frozen=True)
class Media:
    """A video that can be decoded.

    `width` and `height` are as a player shows it. `duration` is what the file declares, so decoding may give less or
    more. `fps` is the typical rate of frames, not of fields. Until `picture_start` seconds, the first frame stands
    still. The fields after that are for the decoder.
    """

    path: Path
    width: int
    height: int
    duration: float | None
    fps: float
    interlaced: bool
    audio_tracks: tuple[int, ...]
    picture_start: float = 0.0
    picture: Picture = Picture()
    container: str = "mov"
    clock_may_jump: bool = False
    late_streams: bool = False
    broke_off: bool = False


def probe(path: Path, limits: Limits) -> Media:
    """Describe a video from its headers and its first packets, or raise the refusal that says what is wrong with it."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise refusals.unreadable("it is a folder, a pipe or a device")
        if not size:
            raise refusals.empty()
        if size > limits.max_upload_bytes:
            raise refusals.too_large(limits)
        return _probe(path.absolute(), limits)
    except av.ExitError:
        raise refusals.decoder_timeout(limits) from None
    except av.FFmpegError:
        raise (refusals.truncated() if _has_video_signature(path) else refusals.not_video()) from None
    except OSError as error:
        raise refusals.unreadable(str(error.strerror).lower()) from None


def check_audio_track(media: Media, audio_track: int) -> None:
    """Refuse a user's choice of a sound track that the video does not have."""
    if audio_track not in media.audio_tracks:
        choices = ", ".join(map(str, media.audio_tracks))
        raise LipspotError(
            "bad_audio_track",
            f"The video has no sound track {audio_track} that can be decoded. Tracks count from 0; it has: {choices}.",
        )


def _has_video_signature(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(VIDEO_SIGNATURE.match(file.read(16)))


def _probe(path: Path, limits: Limits, *, late_streams: bool = False) -> Media:
    with open_container(path, limits, late_streams=late_streams) as container:
        _check_size(container, limits)
        if any(stream.codec_context and not stream.width for stream in footage_streams(container)):
            # A decoder that refuses a picture for its size also wipes the size that the file declares.
            with open_container(path, limits, late_streams=late_streams, decode=False) as undecoded:
                _check_size(undecoded, limits)
        if late_streams or container_name(container) not in STREAMS_MAY_START_LATE or _knows_its_streams(container):
            return _describe(path, container, limits, late_streams)
    return _probe(path, limits, late_streams=True)


def _check_size(container: InputContainer, limits: Limits) -> None:
    if any(s.codec_context and s.width * s.height > limits.max_pixels for s in footage_streams(container)):
        raise refusals.too_many_pixels(limits)


def _knows_its_streams(container: InputContainer) -> bool:
    pictures = [stream.codec_context and stream.width for stream in container.streams.video]
    sounds = [stream.channels for stream in container.streams.audio if stream.codec_context]
    return any(pictures) and bool(sounds) and all(sounds)


def _describe(path: Path, container: InputContainer, limits: Limits, late_streams: bool) -> Media:
    if len(container.streams.audio) > limits.max_audio_tracks:
        raise refusals.too_many_tracks(limits)
    opening = read_opening(container, limits)
    fps = frame_rate(container, opening)
    duration = duration_of(container, opening, fps, limits)
    if duration and duration > limits.max_seconds:
        raise refusals.too_long(limits)
    order = field_order(container, opening)
    picture = _picture(opening, order, frames_of_delay(container, opening) / fps)
    width, height = _square_pixel_size(opening)
    return Media(
        path=path,
        width=height if picture.transposed else width,
        height=width if picture.transposed else height,
        duration=duration,
        fps=fps,
        interlaced=order is not None,
        audio_tracks=opening.audio_tracks,
        picture_start=picture_start(container, opening),
        picture=picture,
        container=container_name(container),
        clock_may_jump=clock_may_jump(container),
        late_streams=late_streams,
        broke_off=broke_off(path, container_name(container)),
    )


def _picture(opening: Opening, order: FieldOrder | None, delay: float) -> Picture:
    frame = opening.frame
    matrix = frame.side_data.get("DISPLAYMATRIX")
    # A stored (x, y) is shown at (a x + c y, b x + d y).
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix)) if matrix else (1, 0, 0, 0, 1)
    transposed = abs(b) > abs(a)
    return Picture(
        stream=opening.stream.index,
        transposed=transposed,
        flipped_x=(c if transposed else a) < 0,
        flipped_y=(b if transposed else d) < 0,
        planar_format=frame.format.name if PLANAR_YUV.fullmatch(frame.format.name) else None,
        full_range=frame.color_range == ColorRange.JPEG,
        untagged_hd=frame.colorspace == UNSPECIFIED_COLORSPACE and (frame.width >= 1280 or frame.height > 576),
        delay=delay,
        hdr=HDR_TRANSFERS.get(frame.color_trc),
        field_order=order or "auto",
    )


def _square_pixel_size(opening: Opening) -> tuple[int, int]:
    """Players keep the height and stretch the width."""
    aspect = opening.stream.sample_aspect_ratio or Fraction(1)
    if not 1 / WIDEST_PIXEL <= aspect <= WIDEST_PIXEL:
        aspect = Fraction(1)
    return max(1, round(opening.frame.width * aspect)), opening.frame.height
