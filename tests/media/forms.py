"""The forms in which people have their videos, each as a recipe for a copy of a master at 50 or 100 frames a second."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import av

from tests.media.scene import SECONDS, ffmpeg

H264 = "-c:v libx264 -preset ultrafast -crf 16"
MP4 = f"{H264} -c:a aac"
MKV = f"{H264} -c:a flac"
MPEG2 = "-c:v mpeg2video -q:v 2 -bf 2"
HEVC = "-c:v libx265 -preset ultrafast -crf 16 -x265-params log-level=none -pix_fmt yuv420p10le -c:a aac"
VPX = "-deadline realtime -cpu-used 8 -b:v 2M -c:a libopus"
AS_SDR = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv"
TO_HDR = AS_SDR + ",zscale=t={}:p=bt2020:m=bt2020nc:npl=203,format=yuv420p10le"
NTSC = "30000/1001"
FIELDS = "-flags +ilme+ildct"
COVER = "-f lavfi -i color=red:s=64x64:d=0.04"


@dataclass(frozen=True)
class Form:
    suffix: str
    options: str
    filters: str = "null"
    rate: str = "25"
    """Of the frames that go into `filters`."""
    fps: float = 25
    scale: float = 1
    """The size in a player, against the master's."""
    interlaced: bool = False
    then: Callable[[Path], None] | None = None
    damaged: bool = False
    picture_from: float = 0
    sound_from: float = 0
    ends_early: bool = False
    held_seconds: float = 0
    """For how long another frame may stand in for missing ones."""

    def write(self, master, path, seconds=SECONDS):
        path = path.with_suffix(self.suffix)
        filters = f"setsar=1,fps={self.rate}:round=up,{self.filters}"
        arguments = [*shlex.split(self.options), "-filter:v:0", filters]
        ffmpeg("-i", master, *(each.format(early=seconds - 0.3) for each in arguments), path)
        if self.then:
            self.then(path)
        return path


def remuxed(before="", after=""):
    def change(path):
        original = path.rename(path.with_stem("original"))
        ffmpeg(*before.split(), "-i", original, "-c", "copy", *after.split(), path)

    return change


def edited(edit):
    return lambda path: path.write_bytes(edit(path.read_bytes()))


def packets_spoiled(path):
    """Overwrite the insides of a picture packet and a sound packet, half a second in."""
    data = bytearray(path.read_bytes())
    for kind, index in (("video", 12), ("audio", 24)):
        with av.open(path) as container:
            packet = list(container.demux(**{kind: 0}))[index]
        data[packet.pos : packet.pos + packet.size] = b"\xff" * packet.size
    path.write_bytes(data)


def transport_packets_lost(data):
    start = len(data) // 188 // 5 * 188
    return data[:start] + data[start + len(data) // 188 // 20 * 188 :]


def changing_after_a_second(first, second):
    """Encode the two parts of an MPEG-TS file in different ways, as when a call adapts or a programme changes."""

    def change(path):
        parts = [
            ffmpeg("-copyts", "-i", path, *options.split(), "-avoid_negative_ts", "disabled", "-f", "mpegts", "-")
            for options in (first, second)
        ]
        joined = path.with_stem("joined")
        joined.write_bytes(b"".join(parts))
        ffmpeg("-i", joined, "-c", "copy", "-f", "mpegts", path.with_stem("clean"))
        path.with_stem("clean").replace(path)

    return change


def parts(picture="null", sound="anull"):
    """The master's second 1 is at 10 s + 1.4 s of MPEG-TS muxing delay + 1 s."""
    codecs = f"{H264} -c:a ac3"
    return changing_after_a_second(
        f"-vf trim=end=12.4 -af atrim=end=12.4 {codecs}",
        f"-vf trim=start=12.4,{picture} -af atrim=start=12.4,{sound} {codecs}",
    )


def turned(filters, flags):
    return Form(".mp4", MP4, filters, then=remuxed(flags))


def at_rate(rate, fps):
    return Form(".mp4", MP4, rate=rate, fps=fps)


def sounding(options, suffix=".mp4"):
    return Form(suffix, f"{H264} {options}")


CLEAN = Form(".mp4", f"{MP4} -movflags +faststart")
TO_BE_SPLIT = f"{H264} -c:a s302m -strict -2 -ac 2 -output_ts_offset 10"
CUT = edited(lambda data: data[: len(data) * 9 // 10])
CUT_SHORT = {"then": CUT, "damaged": True, "ends_early": True}
LATE_PICTURE = {"filters": "trim=start=0.4", "picture_from": 0.4}
DROPS = r"select='not(eq(mod(n\,7)\,3))'"
JITTER = r"settb=1/1000,setpts='PTS+mod(N*7\,11)'"

FORMS = {
    "clean": CLEAN,
    # Containers and codecs
    "mp4 with its index at the end": Form(".mp4", MP4),
    "fragmented mp4": Form(".mp4", f"{MP4} -g 10 -movflags frag_keyframe+empty_moov"),
    "mp4 with B-frames": Form(".mp4", f"{MP4} -bf 3"),
    "mp4 trimmed by an edit list": Form(".mp4", f"{MP4} -af adelay=1000", "tpad=start=25", then=remuxed("-ss 1")),
    "mov with prores": Form(".mov", "-c:v prores -c:a pcm_s24le"),
    "mkv": Form(".mkv", f"{MP4} -bf 2"),
    "avi with mjpeg": Form(".avi", "-c:v mjpeg -q:v 2 -c:a pcm_s16le"),
    "avi with mpeg-4 and mp3": Form(".avi", "-c:v mpeg4 -q:v 2 -c:a libmp3lame"),
    "avi with B-frames": Form(".avi", f"{H264} -bf 3 -b-pyramid normal -c:a pcm_s16le"),
    "mpeg-ps that stamps few frames": Form(".vob", f"{H264} -crf 28 -c:a ac3"),
    "mpeg-ps": Form(".mpg", f"{MPEG2} -c:a mp2"),
    "mpeg-ts": Form(".ts", f"{MP4} -bf 2"),
    "avchd": Form(".m2ts", f"{H264} -c:a ac3"),
    "flv": Form(".flv", MP4),
    "wmv": Form(".wmv", "-c:v wmv2 -q:v 2 -c:a wmav2"),
    "mxf": Form(".mxf", f"{MPEG2} -c:a pcm_s16le -ar 48000"),
    "ogg": Form(".ogv", "-c:v libtheora -q:v 9 -c:a libvorbis"),
    "dv": Form(
        ".dv", "-ar 48000 -ac 2 -pix_fmt yuv420p", "scale=720:576,interlace=bff:0", "50", scale=0, interlaced=True
    ),
    "ntsc dv": Form(".dv", "-ar 48000 -ac 2 -pix_fmt yuv411p", "scale=720:480", NTSC, fps=30000 / 1001, scale=0),
    "webm with vp9": Form(".webm", f"-c:v libvpx-vp9 {VPX}"),
    "webm from a browser": Form(".webm", f"-c:v libvpx {VPX} -live 1 -fps_mode vfr -enc_time_base:v 1/1000", JITTER),
    "av1": Form(".mkv", "-c:v libaom-av1 -usage realtime -cpu-used 8 -crf 20 -c:a libopus"),
    "hevc in 10 bits": Form(".mp4", HEVC),
    "hdr with pq": Form(".mp4", HEVC, TO_HDR.format("smpte2084")),
    "hdr with hlg": Form(".mov", HEVC, TO_HDR.format("arib-std-b67")),
    "full range": Form(".mp4", MP4, "scale=out_range=pc"),
    "grey": Form(".mkv", "-c:v ffv1 -pix_fmt gray -c:a flac"),
    "packed yuv": Form(".avi", "-c:v rawvideo -pix_fmt yuyv422 -c:a pcm_u8"),
    "rgb": Form(".mkv", "-c:v libx264rgb -preset ultrafast -crf 10 -c:a flac"),
    # The picture's shape
    "turned left": turned("transpose=clock", "-display_rotation 90"),
    "turned right": turned("transpose=cclock", "-display_rotation -90"),
    "upside down": turned("hflip,vflip", "-display_rotation 180"),
    "mirrored": turned("hflip", "-display_hflip"),
    "turned and mirrored": turned("hflip,transpose=clock", "-display_rotation 90 -display_hflip"),
    "anamorphic": Form(".mp4", MP4, "scale=iw*3/4:ih"),
    "anamorphic by its container": Form(".mkv", MKV, "scale=iw*3/4:ih,setsar=1", then=remuxed(after="-aspect 4:3")),
    "anamorphic and turned": turned("scale=iw:ih*3/4,transpose=clock", "-display_rotation 90"),
    "odd size": Form(".webm", f"-c:v libvpx-vp9 {VPX}", "scale=iw+1:ih+1,setsar=1"),
    "4k": Form(".mp4", MP4, "scale=3840:-2:flags=neighbor", "10", fps=10, scale=0),
    "top field first": Form(".ts", f"{MP4} {FIELDS}", "interlace=tff:0", "50", interlaced=True),
    "bottom field first": Form(".mpg", f"{MPEG2} {FIELDS} -c:a mp2", "interlace=bff:0", "50", interlaced=True),
    "wrong field order flag": Form(".mp4", f"{MP4} {FIELDS}", "interlace=tff:0,setfield=bff", "50", interlaced=True),
    "progressive flagged as interlaced": Form(".ts", f"{MP4} {FIELDS}", "setfield=tff"),
    "size change": Form(".ts", TO_BE_SPLIT, then=parts(picture="scale=iw*3/2:-2"), held_seconds=0.08),
    "cover art first": Form(".mkv", MKV, then=remuxed(COVER, "-map 0 -map 1 -c:v:0 mjpeg")),
    # Timing
    "10 fps": at_rate("10", 10),
    "29.97 fps": at_rate(NTSC, 30000 / 1001),
    "29.97 fps in milliseconds": Form(".mkv", MKV, rate=NTSC, fps=30000 / 1001),
    "60 fps": at_rate("60", 60),
    "120 fps": at_rate("120", 120),
    "variable rate": Form(".mp4", f"{MP4} -fps_mode vfr", r"select='gt(t\,0.6)+not(mod(n\,2))'", held_seconds=0.04),
    "repeated frames": Form(".mp4", MP4, "fps=30", fps=30, held_seconds=0.02),
    "dropped frames": Form(".mkv", f"{MKV} -fps_mode vfr", DROPS, held_seconds=0.04),
    "dropped frames in avi": Form(".avi", "-c:v mjpeg -q:v 2 -c:a pcm_s16le -fps_mode vfr", DROPS, held_seconds=0.04),
    "late picture in mp4": Form(".mp4", f"{MP4} -fps_mode vfr", **LATE_PICTURE),
    "late picture in mpeg-ts": Form(".ts", f"{MP4} -fps_mode vfr", **LATE_PICTURE),
    "late picture in mpeg-ps": Form(".mpg", f"{MPEG2} -c:a mp2 -fps_mode vfr", **LATE_PICTURE),
    "late sound in mp4": Form(".mp4", f"{MP4} -af atrim=start=0.3", sound_from=0.3),
    "late sound in mpeg-ts": Form(".ts", f"{MP4} -af atrim=start=0.3", sound_from=0.3),
    "picture ends early": Form(".mp4", MP4, "trim=end={early}", ends_early=True),
    "sound ends early": Form(".mp4", MP4 + " -af atrim=end={early}", ends_early=True),
    "late start time in mkv": Form(".mkv", f"{MKV} -output_ts_offset 36000"),
    "late start time in mp4": Form(".mp4", f"{MP4} -output_ts_offset 100"),
    "late start time in flv": Form(".flv", f"{MP4} -output_ts_offset 36000"),
    "mpeg-ts whose clock wraps": Form(".ts", f"{MP4} -output_ts_offset 95441"),
    "damaged packets": Form(".mp4", f"{MP4} -g 1", then=packets_spoiled, damaged=True, held_seconds=0.04),
    "lost packets": Form(".ts", f"{MP4} -g 1", then=edited(transport_packets_lost), damaged=True, held_seconds=0.24),
    "mp4 that broke off": Form(".mp4", CLEAN.options, **CUT_SHORT),
    "mkv that broke off": Form(".mkv", MKV, **CUT_SHORT),
    "avi that broke off": Form(".avi", "-c:v mjpeg -q:v 2 -c:a pcm_s16le", **CUT_SHORT),
    "mpeg-ts that broke off": Form(".ts", MP4, **CUT_SHORT),
    "flv that broke off": Form(".flv", MP4, **CUT_SHORT),
    "mxf that broke off": Form(".mxf", f"{MPEG2} -c:a pcm_s16le -ar 48000", **CUT_SHORT),
    # Sound
    "8 khz": sounding("-c:a pcm_mulaw -ar 8000", ".mov"),
    "96 khz": sounding("-c:a aac -ar 96000"),
    "5.1": sounding("-c:a ac3 -af pan=5.1|FC=c0"),
    "speech on the fourth of eight channels": sounding("-c:a pcm_s16le -af pan=7.1|c3=c0", ".mov"),
    "one silent channel": sounding("-c:a aac -af pan=stereo|c1=c0"),
    "out-of-phase stereo": sounding("-c:a aac -af pan=stereo|c0=c0|c1=-1*c0"),
    "stereo that turns to 5.1": Form(".ts", TO_BE_SPLIT, then=parts(sound="pan=5.1|FC=c0")),
    "silent first track": sounding("-map 0:v -map 0:a -map 0:a -c:a aac -filter:a:0 volume=0"),
    "undecodable first track": Form(
        ".mkv",
        f"{H264} -map 0:v -map 0:a -map 0:a -c:a:0 ac3 -c:a:1 flac -write_crc32 0",
        then=edited(lambda data: data.replace(b"A_AC3", b"A_XYZ")),
    ),
    "tags that are not utf-8": Form(
        ".mkv",
        f"{MKV} -metadata title=cafe_ -metadata:s title=cafe_ -write_crc32 0",
        then=edited(lambda data: data.replace(b"cafe_", b"caf\xe9\xff")),
    ),
}
