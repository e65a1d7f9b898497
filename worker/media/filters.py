"""Filter chains that give the picture and the sound as a player presents them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

import ffmpeg

from worker.media.ffmpeg import Stream
from worker.media.probe import Media, Picture

Pixels = Literal["gray", "bgr24", "yuv420p"]

ASPECT_TOLERANCE = 0.04

# From an HDR signal in ld(0) to light, with diffuse white (203 nits in ITU-R BT.2408) at 1. Curves of ITU-R BT.2100.
HDR_LIGHT = {
    "pq": "st(0,pow(ld(0),1/78.84375));10000/203*pow(max(ld(0)-0.8359375,0)/(18.8515625-18.6875*ld(0)),1/0.1593018)",
    "hlg": "1000/203*pow(if(lt(ld(0),0.5),ld(0)*ld(0)/3,(exp((ld(0)-0.5599107)/0.1788328)+0.2846689)/12),1.2)",
}
# From that light to an SDR signal, with a shoulder for the highlights.
SDR_SIGNAL = "st(0,pow(ld(0),1/2.4));if(lt(ld(0),0.8),ld(0),0.8+0.2*tanh((ld(0)-0.8)/0.2))"
BT2020_TO_BT709 = {
    **{"rr": 1.66, "rg": -0.59, "rb": -0.07},
    **{"gr": -0.12, "gg": 1.13, "gb": -0.01},
    **{"br": -0.02, "bg": -0.10, "bb": 1.12},
}


def picture(source: Stream, media: Media, *, size: tuple[int, int], rate: float, pixels: Pixels) -> Stream:
    """The picture upright, progressive and in SDR, at `size` and `rate`. Its output needs the options `steady(rate)`.

    "gray" is luma in video range, 16 to 235. "yuv420p" is BT.709 for encoders, and needs an even size.
    """
    stored = media.picture
    stream = source[str(stored.stream)]
    from_plane = stored.planar_format if pixels == "gray" else None
    if not media.interlaced:
        stream = _at_rate(stream, rate, source_rate=media.fps, delay=stored.delay)
    if from_plane:
        stream = _luma_plane(stream, from_plane, full_range=stored.full_range)
    if media.interlaced:
        # Each field is interpolated to a whole frame in its own place, so the one-line shift between fields is gone.
        fields = 2 if rate > media.fps * 1.01 else 1
        mode = "send_field" if fields == 2 else "send_frame"
        stream = stream.filter("bwdif", mode=mode, parity=stored.field_order, deint="all")
        stream = _at_rate(stream, rate, source_rate=fields * media.fps, delay=stored.delay)

    if stored.untagged_hd and pixels != "gray":
        stream = stream.filter("setparams", colorspace="bt709")
    width, height = size[::-1] if stored.transposed else size
    if from_plane:
        stream = _fit(stream, width, height).filter("format", "gray")
        if stored.full_range:
            stream = stream.filter("lut", c0="16.5+val*219/255")
    elif pixels == "gray":
        stream = _luma_plane(_fit(stream, width, height), "yuv420p", full_range=False)
    elif stored.hdr or pixels == "bgr24":
        stream = _fit(stream, width, height).filter("format", "bgr24")
    else:
        stream = _as_bt709(_fit(stream, width, height))
    if stored.hdr:
        stream = _tone_map(stream, stored.hdr, pixels)
    stream = stream.filter("pad", width, height, -1, -1).filter("setsar", 1)
    return _upright(stream, stored)


def steady(rate: float) -> dict[str, str]:
    """Output options that repeat frames where the picture has none: before it starts, and where its size changes.

    The fps filter cannot do that, since ffmpeg starts all filters afresh at each change of size.
    """
    return {"fps_mode": "cfr", "r": str(_exact(rate))}


def sound(source: Stream, tracks: Sequence[int]) -> Stream:
    """The tracks mixed to 48 kHz stereo for listening, with gaps filled."""
    # Recorders put a microphone on the channel that surround sound keeps for its bass.
    options = {"ochl": "stereo", "lfe_mix_level": 0.707, "async": 1, "min_hard_comp": 0.02}
    if len(tracks) == 1:
        # A late start stays in the time stamps: padding from time 0 would be repeated whenever the filters restart.
        return source[f"a:{tracks[0]}"].filter("aresample", 48000, **options)
    streams = [source[f"a:{track}"].filter("aresample", 48000, first_pts=0, **options) for track in tracks]
    return ffmpeg.filter(streams, "amix", inputs=len(streams), normalize=0)


def _exact(rate: float) -> Fraction:
    return Fraction(rate).limit_denominator(10_000)


def _at_rate(stream: Stream, rate: float, *, source_rate: float, delay: float) -> Stream:
    # The fps filter takes the last frame up to half an output period late. Shifted so, that frame is the nearest.
    if shift := round(1e6 * (0.5 / rate - 0.5 / source_rate - delay)):
        stream = stream.filter("settb", "AVTB").filter("setpts", f"PTS{shift:+}")
    # Frames before time 0 would not all be dropped at the output, and would delay the rest.
    return stream.filter("fps", str(_exact(rate))).filter("trim", start_pts=0)


def _luma_plane(stream: Stream, planar_format: str, *, full_range: bool) -> Stream:
    return stream.filter("format", pix_fmts=planar_format, color_ranges="pc" if full_range else "tv").filter(
        "extractplanes", "y"
    )


def _fit(stream: Stream, width: int, height: int) -> Stream:
    """Scale to the size; a part of the video that has another shape is fitted inside it, as in a player's window."""
    shape = f"dar*{height}/{width}"
    return stream.filter(
        "scale",
        w=f"if(lt({shape},{1 - ASPECT_TOLERANCE}),max(2,2*trunc({height}*dar/2)),{width})",
        h=f"if(gt({shape},{1 + ASPECT_TOLERANCE}),max(2,2*trunc({width}/dar/2)),{height})",
        flags="area",
    )


def _as_bt709(stream: Stream) -> Stream:
    return stream.filter("format", pix_fmts="yuv420p", color_ranges="tv", color_spaces="bt709")


def _tone_map(stream: Stream, hdr: str, pixels: Pixels) -> Stream:
    """One table look-up for each value, which costs next to nothing."""
    black, span = (16, 219) if pixels == "gray" else (0, 255)
    curve = f"st(0,clip((val-{black})/{span},0,1));st(0,{HDR_LIGHT[hdr]});{black + 0.5}+{span}*({SDR_SIGNAL})"
    if pixels == "gray":
        return stream.filter("lut", c0=curve)
    stream = stream.filter("lutrgb", r=curve, g=curve, b=curve).filter("colorchannelmixer", **BT2020_TO_BT709)
    stream = stream.filter("setparams", color_primaries="bt709", color_trc="bt709")
    return _as_bt709(stream) if pixels == "yuv420p" else stream


def _upright(stream: Stream, stored: Picture) -> Stream:
    if stored.transposed:
        stream = stream.filter("transpose", "cclock_flip")
    if stored.flipped_x:
        stream = stream.filter("hflip")
    return stream.filter("vflip") if stored.flipped_y else stream
