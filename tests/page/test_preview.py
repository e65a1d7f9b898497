"""Whatever form a clip has, its preview and its stills show each moment at the result's own time."""

import av
import cv2
import numpy as np
import pytest

from examples.synthetic import Scene, Talker, Turn
from tests.exports.results import result_of
from tests.media.forms import FORMS
from tests.media.scene import LIMITS, ffmpeg, frames_of, sound_of, time_heard, time_shown, write_master
from worker.media.probe import probe
from worker.preview import stills, thumbnails, transcode
from worker.proposal import propose

AWKWARD = [
    "avi with mpeg-4 and mp3",
    "avchd",
    "webm from a browser",
    "anamorphic and turned",
    "odd size",
    "top field first",
    "late picture in mpeg-ts",
    "late sound in mp4",
    "late start time in mkv",
    "late start time in flv",
]


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    return write_master(tmp_path_factory.mktemp("master"))


@pytest.fixture(scope="module", params=AWKWARD)
def clip(request, master, tmp_path_factory):
    return probe(FORMS[request.param].write(master, tmp_path_factory.mktemp("form") / "clip"), LIMITS)


def moments_in(media):
    """The scene's times that are seen and heard at three times of this video."""
    frames, sound, times = frames_of(media), sound_of(media), (0.6, 1.2, 2.0)
    return [time_shown(frames[round(t * media.fps)]) for t in times] + [time_heard(sound, t)[0] for t in times]


def test_a_preview_is_h264_and_aac_on_the_clips_clock(clip, tmp_path):
    shares = []
    transcode(clip, tmp_path / "preview.mp4", limits=LIMITS, progress=shares.append)

    with av.open(tmp_path / "preview.mp4") as container:
        assert [stream.codec_context.name for stream in container.streams] == ["h264", "aac"]
    preview = probe(tmp_path / "preview.mp4", LIMITS)
    assert (preview.width, preview.height) == pytest.approx((clip.width, clip.height), abs=1)
    assert moments_in(preview) == pytest.approx(moments_in(clip), abs=0.02)
    assert shares == sorted(shares) and 0 <= shares[-1] <= 1


def test_stills_show_the_times_that_are_asked_for(clip):
    pictures = list(stills(clip, [0.6, 0.6, 2.0, 60], limits=LIMITS))

    shown = [time_shown(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)) for picture in pictures]
    assert shown == pytest.approx([0.6, 0.6, 2.0], abs=0.06)


def test_a_thumbnail_is_the_speakers_own_place(tmp_path):
    halves = "color=red:s=2560x1440:r=5:d=3,drawbox=1280:0:1280:1440:blue:fill"
    ffmpeg("-f", "lavfi", "-i", halves, "-f", "lavfi", "-i", "sine=d=3", "-preset", "ultrafast", tmp_path / "clip.mp4")
    places = {"S1": (1900, 700), "S2": (600, 700)}
    result = result_of([("S2", 0, 1), ("S1", 1, 3)], seconds=3, places=places, size=(2560, 1440))

    faces = thumbnails(probe(tmp_path / "clip.mp4", LIMITS), result, limits=LIMITS)

    pictures = {
        speaker: cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) for speaker, jpeg in faces.items()
    }
    assert pictures["S1"].mean(axis=(0, 1)) == pytest.approx((255, 0, 0), abs=30)
    assert pictures["S2"].mean(axis=(0, 1)) == pytest.approx((0, 0, 255), abs=30)


@pytest.fixture(scope="module")
def talker(tmp_path_factory):
    scene = Scene(talkers=[Talker("one", x=320, y=200)], turns=[Turn("one", 0.2, 2.8)], seconds=3)
    path = tmp_path_factory.mktemp("talker") / "talker.mp4"
    scene.write(path)
    return scene, path


def test_a_proposed_mouth_follows_a_moving_head(talker, tmp_path):
    scene, path = talker
    ffmpeg("-i", path, "-vf", "crop=440:360:60*t:0", tmp_path / "pan.mp4")

    proposal = propose(probe(tmp_path / "pan.mp4", LIMITS), limits=LIMITS)

    (followed,) = proposal.paths
    assert proposal.lost == [False] and followed[-1][0] > 2.5
    for time, face in followed:
        x, y = scene.mouth("one", time)
        assert face.mouth == pytest.approx((x - 60 * time, y), abs=12)


def test_a_proposal_starts_after_the_titles_and_ends_with_the_shot(talker, tmp_path):
    hidden = "drawbox=c=navy:t=fill:enable='lt(t,1)+gt(t,2.1)'"
    ffmpeg("-i", talker[1], "-vf", hidden, tmp_path / "titles.mp4")

    proposal = propose(probe(tmp_path / "titles.mp4", LIMITS), limits=LIMITS)

    (followed,) = proposal.paths
    assert (followed[0][0], followed[-1][0]) == pytest.approx((1, 2), abs=0.21)
    assert proposal.lost == [True]


def test_a_clip_with_no_face_still_gets_a_still(master):
    proposal = propose(probe(master, LIMITS), limits=LIMITS)

    assert proposal.paths == []
    assert cv2.imdecode(np.frombuffer(proposal.still, np.uint8), cv2.IMREAD_COLOR).shape == (240, 320, 3)
