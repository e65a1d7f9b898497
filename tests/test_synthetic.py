import csv
import json

import av
import numpy as np
import pytest

from examples.synthetic import Scene, Talker, Turn
from examples.synthetic.clips import CONVERSATION, TRAINING
from tests.needs import ROOT

SCENE = Scene(
    talkers=[Talker("ann", x=80, y=110, face_height=80), Talker("bo", x=220, y=110, face_height=80, drift=(10, 0))],
    turns=[Turn("ann", 0.5, 1.5), Turn("bo", 2, 3, heard=False), Turn(None, 3, 4)],
    seconds=4,
    width=320,
    height=180,
)


def loudness(start, end):
    return SCENE.sound()[int(start * 16000) : int(end * 16000)].std()


def widest(who, start, end):
    return max(SCENE.lips(who, time)[0] for time in np.arange(start, end, 0.04))


def test_a_turn_moves_the_lips_and_is_heard():
    assert widest("ann", 0.5, 1.5) > 0.3
    assert widest("bo", 0.5, 1.5) == 0
    assert loudness(0.5, 1.5) > 30 * loudness(0, 0.5)


def test_an_unheard_turn_only_moves_the_lips():
    assert widest("bo", 2, 3) > 0.3
    assert loudness(2, 3) < 2 * loudness(0, 0.5)
    assert SCENE.speech("bo") == []


def test_a_voice_with_no_face_moves_no_lips():
    assert widest("ann", 3, 4) == widest("bo", 3, 4) == 0
    assert loudness(3, 4) > 30 * loudness(0, 0.5)


def test_the_truth_follows_turns_and_drift():
    rows = list(csv.DictReader(SCENE.truth_csv().splitlines()))
    assert [row["person"] for row in rows if row["speaking"] == "1"] == ["ann"] * 25
    assert int(rows[-1]["mouth_x"]) == pytest.approx(260, abs=3)
    assert SCENE.annotation("bo", clip="clip.mp4")["mouth"][5]["x"] == 230 - 17


def test_a_scene_is_written_with_picture_and_sound(tmp_path):
    with av.open(SCENE.write(tmp_path / "clip.mp4")) as clip:
        picture, sound = clip.streams.video[0], clip.streams.audio[0]
        assert (picture.width, picture.height, picture.frames) == (320, 180, 100)
        assert sound.duration * sound.time_base == pytest.approx(4, abs=0.1)


def test_the_answers_in_examples_are_those_of_its_scenes():
    examples = ROOT / "examples"
    assert (examples / "conversation.truth.csv").read_text() == CONVERSATION.truth_csv()
    assert json.loads((examples / "training.json").read_text()) == TRAINING.annotation("solo", clip="training.mp4")
