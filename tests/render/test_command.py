import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from models.errors import LipspotError
from service.commands.render import render
from tests.needs import ROOT
from worker.limits import Limits
from worker.media.probe import probe
from worker.render.options import Rendering
from worker.render.result_file import check_belongs, read_result


@pytest.fixture
def saved(result, tmp_path):
    (tmp_path / "result.json").write_text(result.model_dump_json())
    return tmp_path / "result.json"


def refusal(*arguments, **options):
    with pytest.raises(LipspotError) as error:
        render(*arguments, **options)
    return error.value


def test_the_command_writes_a_video_and_its_crop_path(clip, saved, tmp_path):
    output, crop_path = tmp_path / "a: square.mp4", tmp_path / "crops.json"
    options = ["--style", "reframe", "--aspect", "1:1", "--output", output, "--crop-path", crop_path]
    lipspot = [sys.executable, "-c", "from service.cli import main; main()"]
    subprocess.run([*lipspot, "render", clip.path, saved, *options], cwd=ROOT, check=True)
    video = probe(output, Limits())
    assert (video.width, video.height) == (360, 360)
    assert [shot.speaker for shot in Rendering.model_validate_json(crop_path.read_text()).crop_path] == ["S1", "S2"]


def test_speakers_with_one_name_are_one(clip, saved, tmp_path):
    crops = tmp_path / "crops.json"
    render(clip.path, saved, tmp_path / "out.mp4", style="reframe", crop_path=crops, name=["S1=Ann", "S2=Ann"])
    assert {shot["speaker"] for shot in json.loads(crops.read_text())["crop_path"]} == {"S1"}


@pytest.mark.parametrize(
    ("change", "cause"), [({"width": 1280}, "1280x360"), ({"fps": 30}, "30 frames"), ({"duration": 9}, "9.0 seconds")]
)
def test_the_result_of_another_clip_is_refused(clip, result, saved, change, cause, tmp_path):
    saved.write_text(result.model_copy(update={"video": result.video.model_copy(update=change)}).model_dump_json())
    error = refusal(clip.path, saved, tmp_path / "out.mp4")
    assert error.code == "wrong_clip" and cause in error.detail
    assert list(tmp_path.iterdir()) == [saved]


@pytest.mark.parametrize("declared", [None, 60])
def test_a_clip_whose_header_is_wrong_is_measured(clip, result, declared):
    assert check_belongs(result, replace(clip, duration=declared), limits=Limits()) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_job_saved_by_any_shell_is_read(result, saved, encoding):
    saved.write_text(json.dumps({"status": "succeeded", "result": result.model_dump()}, indent=2), encoding=encoding)
    assert read_result(saved) == result


@pytest.mark.parametrize("text", ["", "SPEAKER talk 1", "[]", '{"result": null}', '{"format_version": 2}'])
def test_a_file_that_is_no_result_is_refused(clip, saved, text, tmp_path):
    saved.write_text(text)
    assert refusal(clip.path, saved, tmp_path / "out.mp4").code == "bad_result"


def test_an_overlay_asks_for_a_model_that_is_not_shipped(clip, result, saved, tmp_path):
    saved.write_text(result.model_copy(update={"model": "studio"}).model_dump_json())
    assert "--model" in refusal(clip.path, saved, tmp_path / "out.mp4").detail


def test_it_never_writes_over_its_inputs(clip, saved, tmp_path):
    copy = shutil.copy(clip.path, tmp_path / "clip.mp4")
    for output in (copy, saved, tmp_path, tmp_path / "missing" / "out.mp4"):
        assert refusal(copy, saved, output).code == "bad_output"
    assert refusal(copy, saved, tmp_path / "out.mp4", style="reframe", crop_path=saved).code == "bad_output"
    assert copy.read_bytes() == clip.path.read_bytes()
