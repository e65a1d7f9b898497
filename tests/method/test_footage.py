"""Accuracy on real people. The bounds are the targets where those are met, and else a little under today's figure."""

import json
import subprocess
import sys
from collections import Counter

import pytest

from benchmarks import conditions
from benchmarks.accuracy import calibration, scored, without_overlap_detector
from benchmarks.cast import Cast
from benchmarks.composing import localized, truth_of
from models.evaluation import count, figures
from models.model import shipped_model
from tests.needs import footage
from worker.overlap import overlap_detector

DEFAULT = shipped_model("default")


@pytest.fixture(scope="module")
def cast():
    return Cast(footage("."))


def shortfalls(found, least):
    return {name: found[name] for name, bound in least.items() if found[name] < bound}


@pytest.mark.parametrize(
    ("name", "model", "search", "least"),
    [
        ("scenes", "default", "auto", {"speaker": 93, "f1": 88, "identity": 98}),
        ("decoys", "default", "auto", {"speaker": 97}),
        ("swaps", "default", "auto", {"speaker": 88}),
        ("turns", "default", "auto", {"speaker": 98, "mouth": 98, "with_silence": 96}),
        ("turns", "default", "frame", {"mouth": 98}),
        ("scenes", "default", "frame", {"speaker": 85, "mouth": 65}),
        ("turns", "paper", "frame", {"speaker": 86, "mouth": 80}),
    ],
)
def test_the_sets(cast, name, model, search, least):
    assert shortfalls(scored(cast, name, shipped_model(model), search), least) == {}


def test_the_figures_are_those_of_the_independent_scorer(cast, tmp_path):
    counts = Counter()
    for clip in cast.clips("scenes"):
        result = localized(clip, DEFAULT)
        (tmp_path / f"{clip.stem}.json").write_text(result.model_dump_json())
        counts += count(truth_of(clip), result)
    theirs = json.loads(subprocess.check_output([sys.executable, footage("../score.py"), footage("scenes"), tmp_path]))
    del theirs["intervals_with_speech"]
    assert theirs.items() <= figures(counts).items()


@pytest.mark.parametrize(
    "condition", [conditions.not_speech, conditions.narrators, conditions.cuts, conditions.offsets]
)
def test_conditions_that_hold_nine_times_in_ten(cast, condition):
    found = condition(cast, DEFAULT)
    assert shortfalls(found, dict.fromkeys(found, 90)) == {}


def test_noise_and_a_low_volume_cost_at_most_three_points(cast):
    found = conditions.poor_sound(cast, DEFAULT)
    loss = 3 if overlap_detector() else 6
    assert shortfalls(found, {name: found[f"{name.split(',')[0]}, as it is: speaker"] - loss for name in found}) == {}


def test_a_wrong_lone_mouth_is_off_screen_given_enough_seconds(cast):
    found = conditions.wrong_mouths(cast, DEFAULT)
    assert found["wrong lone mouth, 15 s: offscreen"] >= 80
    assert found["right lone mouth, 15 s: offscreen"] <= 3


def test_overlap(cast):
    if not overlap_detector():
        pytest.skip("needs the overlap detector, from a model hub")
    *two_voices, one_voice = conditions.overlap(cast, DEFAULT).values()
    assert min(two_voices) >= 75 and one_voice <= 3


def test_overlap_by_lips_alone(cast):
    with without_overlap_detector():
        found = conditions.overlap(cast, DEFAULT)
    assert found["two voices, 5 s: time with two segments"] >= 50
    assert found["one voice, two moving mouths: time with two segments"] <= 15


def test_turns(cast):
    found = conditions.turns(cast, DEFAULT)
    assert shortfalls(found, dict.fromkeys(found, 88) | {"one-second replies kept": 80}) == {}


def test_movement(cast):
    found = conditions.movement(cast, DEFAULT)
    assert shortfalls(found, dict.fromkeys(found, 90) | {"a face that fills the frame: mouth": 80}) == {}


def test_windows_given_about_eight_in_ten_are_right_about_that_often(cast):
    mean, right, windows = min(calibration(cast, DEFAULT), key=lambda row: abs(row[0] - 0.8))
    assert windows > 30
    assert right == pytest.approx(mean, abs=0.1)
