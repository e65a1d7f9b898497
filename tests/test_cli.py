"""The commands that need no server."""

import json
import os
import shutil
import subprocess

import pytest

from benchmarks.cluster import LIPSPOT
from models import voice
from tests.needs import ROOT

EXAMPLES = ROOT / "examples"
CLIP = EXAMPLES / "conversation.mp4"


def lipspot(*arguments, **environment):
    return subprocess.run([LIPSPOT, *arguments], capture_output=True, text=True, env=os.environ | environment)


def assert_refused(done, *words):
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr
    assert all(word in done.stderr for word in words), done.stderr


def test_localize_prints_the_result_and_sets_up_no_telemetry(tmp_path):
    done = lipspot(
        "localize",
        CLIP,
        "--search",
        "frame",
        HOME=str(tmp_path),
        XDG_CACHE_HOME=str(tmp_path),
        ORT_DISABLE_TELEMETRY="",
    )
    assert [speaker["id"] for speaker in json.loads(done.stdout)["speakers"]] == ["S1", "S2"]
    assert (done.stderr, list(tmp_path.iterdir())) == ("", [])


def test_one_bad_clip_does_not_cost_a_batch_the_rest(tmp_path):
    (tmp_path / "empty.mp4").touch()
    done = lipspot("localize", tmp_path / "empty.mp4", CLIP, "--output-dir", tmp_path / "out", "--format", "rttm")
    assert_refused(done, "empty.mp4", "[empty_file]")
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["conversation.rttm"]


def test_results_never_replace_each_other(tmp_path):
    twin = shutil.copy(CLIP, tmp_path / "conversation.mov")
    assert_refused(lipspot("localize", CLIP, twin, "--output-dir", tmp_path), "would replace")


@pytest.mark.parametrize(
    ("arguments", "environment", "words"),
    [
        ([ROOT / "README.md"], {}, "[not_video]"),
        ([ROOT / "missing.mp4"], {}, "missing.mp4"),
        ([CLIP, CLIP], {}, "--output-dir"),
        ([CLIP, "--model", "other"], {}, "[model_not_found]"),
        ([CLIP, "--model", ROOT / "README.md"], {}, "[bad_model]"),
        ([CLIP, "--audio-track", "3"], {}, "[bad_audio_track]"),
        ([CLIP, "--window", "nan"], {}, "[bad_window]"),
        ([CLIP], {"LIPSPOT_MAX_SECONDS": "2"}, "[too_long]"),
        ([CLIP], {"LIPSPOT_MAX_SECONDS": "soon"}, "LIPSPOT_MAX_SECONDS"),
        ([CLIP], {"LIPSPOT_FACE_MODEL": str(ROOT / "README.md")}, "[no_face_model]"),
        ([CLIP], {"LIPSPOT_OVERLAP_MODEL": str(ROOT / "README.md")}, "[no_overlap_model]"),
        ([CLIP], {"LIPSPOT_OVERLAP_MODEL": str(voice.WEIGHTS)}, "[no_overlap_model]"),
    ],
)
def test_a_refusal_names_its_cause(arguments, environment, words):
    assert_refused(lipspot("localize", *arguments, **environment), words)


def test_training_never_replaces_a_model_unasked(tmp_path):
    command = "train", EXAMPLES / "training.json", EXAMPLES / "training.mp4", "--output", tmp_path / "mine.json"
    assert json.loads(lipspot(*command).stdout)["clips"] == 1
    assert json.loads(lipspot("localize", CLIP, "--model", tmp_path / "mine.json").stdout)["model"] == "mine.json"
    assert_refused(lipspot(*command), "[model_exists]")


def test_a_truth_file_from_a_spreadsheet_gives_the_same_figures(tmp_path):
    shutil.copy(CLIP, tmp_path)
    saved = (EXAMPLES / "conversation.truth.csv").read_text().replace(",", ";").replace(".", ",").title()
    (tmp_path / "conversation.truth.csv").write_text(saved, encoding="utf-8-sig", newline="\r\n")
    assert lipspot("evaluate", tmp_path, "--json").stdout == lipspot("evaluate", EXAMPLES, "--json").stdout


def test_evaluate_gives_the_figures_of_each_clip():
    scores = json.loads(lipspot("evaluate", EXAMPLES, "--json").stdout)
    assert scores["clips"] == {"conversation.mp4": scores["all"]}
    assert (scores["all"]["mouth"], scores["all"]["identity"]) == (100, 100)


@pytest.mark.parametrize("row", ["0,a,yes,1,1,1", "0,a,1,1,1", "nan,a,1,1,1,1", "0,a,1,1,1,0"])
def test_a_faulty_truth_file_is_named_with_its_row(tmp_path, row):
    shutil.copy(CLIP, tmp_path / "talk.mp4")
    (tmp_path / "talk.truth.csv").write_text(f"time,person,speaking,mouth_x,mouth_y,face_height\n{row}\n")
    assert_refused(lipspot("evaluate", tmp_path), "talk.truth.csv, row 2")
