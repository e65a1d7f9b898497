from fractions import Fraction

import av
import cv2
import numpy as np
import psutil
import pytest

from examples.synthetic import Scene, Talker, Turn
from models.model import shipped_model
from tests.exports.results import result_of
from tests.media.scene import ffmpeg
from worker.limits import Limits
from worker.media.probe import probe
from worker.pipeline import localize
from worker.render.framing import crop_at
from worker.render.video import render

LIMITS = Limits()


def rendered(clip, result, output, style, model="default", **options):
    return render(
        clip, result, output, style=style, aspect=Fraction(9, 16), model=shipped_model(model), limits=LIMITS, **options
    )


def pictures(path):
    with av.open(path) as container:
        return [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]


def test_a_reframed_video_shows_its_crop_path(clip, result, tmp_path):
    shares = []
    rendering = rendered(clip, result, tmp_path / "tall.mp4", "reframe", progress=shares.append)
    assert [shot.speaker for shot in rendering.crop_path] == ["S1", "S2"]
    assert (rendering.width, rendering.height) == (202, 360)
    for index, (tall, whole) in enumerate(zip(pictures(tmp_path / "tall.mp4"), pictures(clip.path), strict=True)):
        crop = crop_at(rendering.crop_path, (index + 0.5) / 25)
        assert cv2.absdiff(tall, whole[:, crop.x : crop.x + crop.width]).mean() < 3
    assert shares == sorted(shares) and shares[0] < 0.01 and 0.99 < shares[-1] <= 1


def test_with_nobody_to_follow_the_whole_picture_is_shown_between_bars(clip, tmp_path):
    rendered(clip, result_of([], seconds=8, size=(640, 360)), tmp_path / "tall.mp4", "reframe")
    tall, whole = pictures(tmp_path / "tall.mp4")[0], pictures(clip.path)[0]
    assert tall[:115].max() < 8 and tall[245:].max() < 8
    assert cv2.absdiff(tall[122:238], cv2.resize(whole, (202, 116), interpolation=cv2.INTER_AREA)).mean() < 5


@pytest.mark.parametrize(("model", "search"), [("default", "auto"), ("paper", "frame")])
def test_an_overlay_marks_the_mouth_that_the_stored_window_names(clip, model, search, tmp_path):
    result = localize(clip, shipped_model(model), model_name=model, search=search, limits=LIMITS)
    assert rendered(clip, result, tmp_path / "marked.mp4", "overlay", model).crop_path is None
    marked, plain = pictures(tmp_path / "marked.mp4"), pictures(clip.path)
    assert len(marked) == len(plain)
    for window in (result.windows[1], result.windows[-2]):
        index = round((window.start + 1) * 25)
        changed = cv2.absdiff(marked[index], plain[index]).max(axis=2) > 50
        assert marked[index][window.y, window.x].min() > 170
        assert changed[window.y - 40 : window.y + 25, window.x - 40 : window.x + 40].sum() > 150
        assert not changed[:40].any()


@pytest.mark.parametrize("style", ["overlay", "reframe"])
def test_stopping_ends_ffmpeg_and_keeps_the_old_file(clip, result, style, tmp_path):
    class Cancelled(BaseException):
        pass

    def stop_half_way(share):
        if share > 0.5:
            raise Cancelled

    output = tmp_path / "video.mp4"
    output.write_text("old")
    before = set(psutil.Process().children())
    with pytest.raises(Cancelled):
        rendered(clip, result, output, style, progress=stop_half_way)
    assert set(psutil.Process().children()) <= before
    assert list(tmp_path.iterdir()) == [output] and output.read_text() == "old"


def test_only_the_results_sound_track_is_kept_and_no_tags(tmp_path):
    scene = Scene([Talker("ann", 80, 80, face_height=60)], [Turn("ann", 0, 1)], seconds=1, width=160, height=120)
    two_tracks = "-map 0:v -map 0:a -map 0:a -filter:a:0 volume=0 -c:v copy -metadata location=+48.85+002.29/"
    ffmpeg("-i", scene.write(tmp_path / "one.mp4"), *two_tracks.split(), tmp_path / "two.mp4")
    for track in (0, 1):
        result = result_of([], seconds=1, size=(160, 120), audio_tracks=[track])
        rendered(probe(tmp_path / "two.mp4", LIMITS), result, tmp_path / "out.mp4", "reframe")
        with av.open(tmp_path / "out.mp4") as container:
            assert "location" not in container.metadata
            assert (max(np.abs(f.to_ndarray()).max() for f in container.decode(audio=0)) > 0.1) == (track == 1)


def test_the_crop_changes_on_the_very_frame_of_a_cut_in_a_fast_clip(tmp_path):
    halves = "color=s=320x180:r=60:d=1,geq=lum='if(eq(lt(X,160),lt(N,31)),200,30)':cb=128:cr=128"
    ffmpeg("-f", "lavfi", "-i", halves, "-f", "lavfi", "-i", "sine=d=1", tmp_path / "fast.mp4")
    in_the_light = {"S1": lambda time: (80 if time < 0.53 else 240, 100)}
    result = result_of(
        [("S1", 0, 1)], seconds=1, places=in_the_light, size=(320, 180), face_height=50, fps=60, cuts=[0.533]
    )
    rendered(probe(tmp_path / "fast.mp4", LIMITS), result, tmp_path / "tall.mp4", "reframe")
    assert min(picture.mean() for picture in pictures(tmp_path / "tall.mp4")) > 190
