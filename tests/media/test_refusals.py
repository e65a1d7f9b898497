"""What is refused, with which code, and what is not."""

import os
import random
from contextlib import suppress

import pytest

from models.errors import LipspotError
from tests.media.forms import FORMS, H264, MP4
from tests.media.scene import HEIGHT, LIMITS, WIDTH, ffmpeg, frames_of, sound_of
from worker.limits import Limits
from worker.media.decode import read_frames, read_sound
from worker.media.probe import check_audio_track, probe


def refusal(action, *arguments, **options):
    with pytest.raises(LipspotError) as caught:
        action(*arguments, **options)
    assert "pytest" not in caught.value.detail, "the sentence names a path"
    return caught.value.code


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "empty_file"),
        (b"\0", "not_video"),
        (b"Minutes of the meeting\n" * 500, "not_video"),
        (b"<!doctype html><title>Sign in to download</title>", "not_video"),
        (bytes(100_000), "not_video"),
        (random.Random(0).randbytes(300_000), "not_video"),
    ],
    ids=["empty", "one byte", "text", "web page", "zeros", "noise"],
)
def test_other_content_is_refused(content, code, tmp_path):
    (tmp_path / "clip.mp4").write_bytes(content)
    assert refusal(probe, tmp_path / "clip.mp4", LIMITS) == code


@pytest.mark.parametrize(
    ("name", "options", "code"),
    [
        ("photo.png", "-frames:v 1", "not_video"),
        ("photo.jpg", "-frames:v 1", "not_video"),
        ("sound.wav", "", "no_video"),
        ("sound.m4a", "-vn", "no_video"),
        ("sound.ts", "-vn", "no_video"),
        ("cover.mp3", "-map 0 -c:v mjpeg -vf trim=end_frame=1 -disposition:v attached_pic", "no_video"),
        ("mute.mp4", f"{H264} -an", "no_audio"),
        ("mute.mpg", "-r 25 -an", "no_audio"),
        ("mute.gif", "-t 0.1", "no_audio"),
        ("empty track.mkv", f"{MP4} -af atrim=start=10", "no_audio"),
        (
            "locked.mp4",
            f"{MP4} -encryption_scheme cenc-aes-ctr -encryption_key {'1' * 32} -encryption_kid {'2' * 32}",
            "undecodable",
        ),
    ],
)
def test_a_file_without_both_picture_and_sound_is_refused(name, options, code, master, tmp_path):
    ffmpeg("-i", master, *options.split(), tmp_path / name)
    assert refusal(probe, tmp_path / name, LIMITS) == code


@pytest.mark.parametrize(("form", "size"), [("mp4 with its index at the end", 20_000), ("clean", 1000), ("mkv", 100)])
def test_a_file_cut_short_beyond_reading_is_refused(form, size, master, tmp_path):
    path = FORMS[form].write(master, tmp_path / "cut")
    os.truncate(path, size)
    assert refusal(probe, path, LIMITS) == "truncated"


@pytest.mark.parametrize("codec", [b"V_MPEG4/ISO/AVC", b"A_AAC"])
def test_an_unknown_codec_is_refused(codec, master, tmp_path):
    path = FORMS["mkv"].write(master, tmp_path / "clip")
    path.write_bytes(path.read_bytes().replace(codec, codec[:2].ljust(len(codec), b"X")))
    assert refusal(probe, path, LIMITS) == "undecodable"


def test_what_is_no_file_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "missing.mp4", tmp_path, tmp_path / "pipe"):
        assert refusal(probe, path, LIMITS) == "unreadable_file"


def test_a_silent_track_gives_silence(master, tmp_path):
    ffmpeg("-i", master, *MP4.split(), "-af", "volume=0", tmp_path / "silent.mp4")
    sound = sound_of(probe(tmp_path / "silent.mp4", LIMITS))
    assert len(sound) > 40_000 and not sound.any()


def test_a_single_frame_is_a_video(master, tmp_path):
    ffmpeg("-i", master, *MP4.split(), "-vf", "fps=25", "-t", 0.04, tmp_path / "blink.mp4")
    media = probe(tmp_path / "blink.mp4", LIMITS)
    assert media.fps == 25
    assert len(frames_of(media)) == len(frames_of(media, rate=5)) == 1


def test_a_chosen_track_has_to_be_decodable(master, tmp_path):
    media = probe(FORMS["undecodable first track"].write(master, tmp_path / "clip"), LIMITS)
    assert media.audio_tracks == (1,)
    check_audio_track(media, 1)
    assert {refusal(check_audio_track, media, track) for track in (-1, 0, 2)} == {"bad_audio_track"}


@pytest.mark.parametrize("form", ["clean", "mpeg-ts", "webm with vp9", "avi with mjpeg", "mpeg-ps"])
def test_probing_holds_the_limits(form, master, tmp_path):
    path = FORMS[form].write(master, tmp_path / "clip")
    assert probe(path, Limits(max_upload_bytes=path.stat().st_size, max_seconds=3, max_pixels=WIDTH * HEIGHT))
    assert refusal(probe, path, Limits(max_upload_bytes=1000)) == "too_large"
    assert refusal(probe, path, Limits(max_seconds=2)) == "too_long"
    assert refusal(probe, path, Limits(max_pixels=WIDTH * HEIGHT - 1)) == "too_many_pixels"
    assert refusal(probe, path, Limits(max_pixels=100)) == "too_many_pixels"


def test_tracks_are_limited(master, tmp_path):
    path = FORMS["silent first track"].write(master, tmp_path / "clip")
    assert refusal(probe, path, Limits(max_audio_tracks=1)) == "too_many_tracks"


def test_limits_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("LIPSPOT_MAX_SECONDS", "90")
    assert Limits().max_seconds == 90


def test_decoding_holds_the_length_limit_when_no_length_is_declared(master, tmp_path):
    ffmpeg("-i", master, *H264.split(), "-c:a", "pcm_s16le", "-live", 1, tmp_path / "live.mkv")
    limits = Limits(max_seconds=2)
    media = probe(tmp_path / "live.mkv", limits)
    assert media.duration is None
    assert refusal(frames_of, media, limits=limits) == refusal(sound_of, media, limits=limits) == "too_long"


def test_decoding_holds_the_size_limit_when_the_picture_grows(master, tmp_path):
    parts = [ffmpeg("-i", master, *MP4.split(), "-s", size, "-f", "mpegts", "-") for size in ("160x120", "640x480")]
    (tmp_path / "grows.ts").write_bytes(b"".join(parts))
    assert (
        refusal(frames_of, probe(tmp_path / "grows.ts", LIMITS), limits=Limits(max_pixels=20_000)) == "too_many_pixels"
    )


@pytest.mark.parametrize("form", ["clean", "mkv", "top field first", "flv", "avi with mpeg-4 and mp3", "mxf"])
def test_spoiled_files_decode_or_are_refused(form, master, tmp_path):
    path = FORMS[form].write(master, tmp_path / "clip")
    original, chance, limits, decoded = path.read_bytes(), random.Random(form), Limits(max_seconds=20), 0
    for reach in (500, 2000, 8000, len(original), len(original)):
        data = bytearray(original)
        for _ in range(6):
            data[chance.randrange(reach)] = chance.randrange(256)
        path.write_bytes(data)
        with suppress(LipspotError):
            media = probe(path, limits)
            list(read_sound(media, media.audio_tracks, limits=limits, warnings=[]))
            decoded += bool(list(read_frames(media, size=(32, 24), rate=media.fps, limits=limits, warnings=[])))
    assert decoded
