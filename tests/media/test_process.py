"""ffmpeg ends when it should, and its end is never taken for the video's."""

import errno
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import ffmpeg as graph
import psutil
import pytest

from models.errors import LipspotError
from tests.media.forms import FORMS
from tests.media.scene import HEIGHT, LIMITS, SECONDS, WIDTH, ffmpeg, frames_of, sound_of, time_heard, time_shown
from tests.needs import ROOT, need
from worker.limits import Limits
from worker.media import filters
from worker.media.decode import read_frames, read_sound
from worker.media.ffmpeg import DecoderKilled, Ffmpeg, file_url, on_players_clock, run, safe_input
from worker.media.probe import probe

IMPATIENT = Limits(decoder_timeout_seconds=1)
READERS = {
    "frames": lambda media, limits: read_frames(media, size=(WIDTH, HEIGHT), rate=25, limits=limits, warnings=[]),
    "sound": lambda media, limits: read_sound(media, [0], limits=limits, warnings=[]),
}


@pytest.fixture(scope="module")
def long_media(clean):
    """Long enough that neither stream fits into the pipe."""
    path = clean.with_stem("long")
    ffmpeg("-stream_loop", 30, "-i", clean, "-c", "copy", path)
    return probe(path, LIMITS)


@pytest.fixture(params=READERS)
def read(request):
    return READERS[request.param]


@pytest.fixture
def started():
    """Lists the processes that the test has started; none may be left at its end."""
    before = set(psutil.Process().children())
    yield lambda: [child for child in psutil.Process().children() if child not in before]
    assert set(psutil.Process().children()) <= before


def decoder_among(processes):
    (decoder,) = (process for process in processes if "ffmpeg" in process.name())
    return decoder


def test_closing_a_reader_ends_ffmpeg(read, long_media, started):
    reader = read(long_media, LIMITS)
    next(reader)
    assert decoder_among(started())
    reader.close()
    assert not started()


@pytest.mark.parametrize("kill", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_killed_decoder_is_no_end_of_the_video(kill, read, long_media, started):
    reader = read(long_media, LIMITS)
    next(reader)
    decoder_among(started()).send_signal(kill)
    with pytest.raises(DecoderKilled):
        list(reader)


def test_a_decoder_that_hangs_is_ended(read, long_media, started):
    reader = read(long_media, IMPATIENT)
    next(reader)
    decoder_among(started()).suspend()
    with pytest.raises(LipspotError) as caught:
        list(reader)
    assert caught.value.code == "decoder_timeout"


def test_a_slow_consumer_is_no_hang(read, long_media, started):
    reader = read(long_media, IMPATIENT)
    next(reader)
    time.sleep(1.4)
    assert len(list(reader)) > 75


def test_the_previous_frame_stays_whole(clean):
    previous = copy = None
    for frame in READERS["frames"](probe(clean, LIMITS), LIMITS):
        assert previous is None or ((previous == copy).all() and (previous != frame).any())
        previous, copy = frame, frame.copy()


def test_ffmpeg_does_not_outlive_a_killed_parent():
    script = """
import ffmpeg, time
from worker.limits import Limits
from worker.media.ffmpeg import Ffmpeg
endless = ffmpeg.input("anullsrc", format="lavfi", re=None).output("-", format="null")
print(Ffmpeg(endless, limits=Limits()).pid, flush=True)
time.sleep(60)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, cwd=ROOT) as parent:
        orphan = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    deadline = time.monotonic() + 10
    while (alive := orphan.is_running() and orphan.status() != psutil.STATUS_ZOMBIE) and time.monotonic() < deadline:
        time.sleep(0.02)
    if alive:
        orphan.kill()
    assert not alive


def encoding(media, path):
    source = safe_input(media, LIMITS)
    picture = filters.picture(source, media, size=(WIDTH, HEIGHT), rate=25, pixels="yuv420p")
    sound = filters.sound(source, media.audio_tracks)
    output = graph.output(picture, sound, file_url(path), format="mp4", preset="ultrafast", **filters.steady(25))
    return on_players_clock(output, source, media)


@pytest.mark.parametrize(
    "form",
    [
        "turned and mirrored",
        "hdr with pq",
        "top field first",
        "size change",
        "late picture in mpeg-ts",
        "late sound in mpeg-ts",
        "stereo that turns to 5.1",
        "silent first track",
        "speech on the fourth of eight channels",
    ],
)
def test_an_encoded_copy_plays_like_the_original(form, master, tmp_path):
    media, times = probe(FORMS[form].write(master, tmp_path / "clip"), LIMITS), []
    run(encoding(media, tmp_path / "copy: 100%.mp4"), limits=LIMITS, on_time=times.append)
    copy = probe(tmp_path / "copy: 100%.mp4", LIMITS)
    assert times[-1] == pytest.approx(SECONDS, abs=0.2)
    assert (copy.width, copy.height, copy.picture.hdr, copy.interlaced) == (WIDTH, HEIGHT, None, False)
    assert time_shown(frames_of(copy)[50]) == pytest.approx(time_shown(frames_of(media, rate=25)[50]), abs=0.01)
    assert time_heard(sound_of(copy), 2)[0] == pytest.approx(time_heard(sound_of(media), 2)[0], abs=0.025)


def test_an_encoder_that_hangs_is_ended(clean, tmp_path, started):
    os.mkfifo(tmp_path / "never written")
    media = replace(probe(clean, LIMITS), path=tmp_path / "never written")
    with pytest.raises(LipspotError, match="no progress"):
        run(encoding(media, tmp_path / "copy.mp4"), limits=IMPATIENT)


def test_a_full_disk_is_not_blamed_on_the_video(clean, started):
    need(Path("/dev/full").exists(), "/dev/full")
    with pytest.raises(OSError) as caught:
        run(encoding(probe(clean, LIMITS), Path("/dev/full")), limits=LIMITS)
    assert caught.value.errno == errno.ENOSPC


def test_frames_can_be_fed_to_an_encoder(clean, tmp_path, started):
    media = probe(clean, LIMITS)
    picture = graph.input("pipe:0", format="rawvideo", pix_fmt="bgr24", s=f"{WIDTH}x{HEIGHT}")
    output = graph.output(picture, filters.sound(safe_input(media, LIMITS), [0]), file_url(tmp_path / "fed.mp4"))
    with Ffmpeg(output, limits=LIMITS, feed=True) as process:
        for frame in frames_of(media, color=True):
            process.write(frame.data)
        process.finish()
    assert time_shown(frames_of(probe(tmp_path / "fed.mp4", LIMITS))[50]) == pytest.approx(2, abs=0.01)
