"""Whatever form the clip has, the video made from it is upright H.264 with AAC, and keeps the clip's clock."""

from fractions import Fraction

import av
import numpy as np
import pytest

from tests.exports.results import result_of
from tests.media.forms import FORMS
from tests.media.scene import LIMITS, drawn, frames_of, sound_of, time_heard, time_shown, write_master
from worker.media.decode import SAMPLE_RATE
from worker.media.probe import probe
from worker.render.video import render

AWKWARD = [
    "late picture in mp4",
    "late picture in mpeg-ts",
    "late sound in mp4",
    "picture ends early",
    "anamorphic and turned",
    "odd size",
    "variable rate",
    "top field first",
    "hdr with pq",
    "size change",
    "stereo that turns to 5.1",
]


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    return write_master(tmp_path_factory.mktemp("master"))


@pytest.mark.parametrize("name", AWKWARD)
def test_the_picture_and_the_sound_stay_at_their_times(name, master, tmp_path):
    clip = probe(FORMS[name].write(master, tmp_path / "clip"), LIMITS)
    frames, sound = frames_of(clip), sound_of(clip)
    seconds = max(len(frames) / clip.fps, len(sound) / SAMPLE_RATE)
    size, tracks = (clip.width, clip.height), list(clip.audio_tracks)
    nobody = result_of([], seconds=seconds, size=size, fps=clip.fps, audio_tracks=tracks)

    output = tmp_path / "output.mp4"
    render(clip, nobody, output, style="reframe", aspect=Fraction(*size), model=None, limits=LIMITS)

    with av.open(output) as container:
        assert [stream.codec_context.name for stream in container.streams] == ["h264", "aac"]
    video = probe(output, LIMITS)
    shown, heard = frames_of(video), sound_of(video)
    assert (video.width, video.height) == pytest.approx(size, abs=1)
    assert (len(shown) / video.fps, video.duration) == pytest.approx((seconds, seconds), abs=0.06)
    times = [time_shown(frame) for frame in frames]
    assert [time_shown(frame) for frame in shown[: len(frames)]] == pytest.approx(times, abs=0.015, nan_ok=True)
    assert np.abs(shown[len(shown) // 2][100:] - drawn(0)[100:].astype(float)).mean() < 3
    for moment in (0.5, 1.3, 2.0):
        assert time_heard(heard, moment)[0] == pytest.approx(time_heard(sound, moment)[0], abs=0.02)
