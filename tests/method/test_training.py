import json
from dataclasses import replace

import pytest

from benchmarks.composing import ffmpeg, localized
from examples.synthetic import Turn
from examples.synthetic.clips import TRAINING
from models.errors import LipspotError
from tests.needs import ROOT
from worker.annotations import read_annotations
from worker.limits import Limits
from worker.media.probe import probe
from worker.training import train

CONVERSATION = ROOT / "examples" / "conversation.mp4"


def trained(folder, scenes, *, recipe="default", delays=(), **changes):
    clips, annotations = {}, []
    for index, scene in enumerate(scenes):
        clip = scene.write(folder / f"{index}.mp4")
        if delays:
            late = "-i", clip, "-itsoffset", delays[index], "-i", clip, "-map", "0:v", "-map", "1:a", "-c", "copy"
            ffmpeg(*late, clip := clip.with_suffix(".mov"))
        clips[clip.name] = probe(clip, Limits())
        annotations.append(scene.annotation("solo", clip=clip.name) | {"talker": str(index)} | changes)
    (folder / "mouths.json").write_text(json.dumps(annotations))
    read = read_annotations({"mouths.json": folder / "mouths.json"}, clips, Limits())
    return train(clips, read, name="mine", recipe=recipe, limits=Limits())


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_a_trained_model_finds_other_talkers(tmp_path, recipe):
    model, report = trained(tmp_path, [replace(TRAINING, seed=seed) for seed in (1, 2)], recipe=recipe)
    assert (report.model, report.clips, report.speech_seconds) == ("mine", 2, pytest.approx(24, abs=0.3))
    assert report.held_out.clips == 1 and report.held_out.speech_over_silence > 90
    assert [speaker.x < 320 for speaker in localized(CONVERSATION, model).speakers] == [True, False]


def test_clips_that_are_out_of_sync_teach_as_much(tmp_path):
    _, report = trained(
        tmp_path, [replace(TRAINING, seed=seed) for seed in range(5)], delays=[0.12, 0.24, 0.12, 0, 0.1]
    )
    assert report.held_out.own_sound > 90


def test_one_clip_without_pauses_or_optional_fields_is_enough(tmp_path):
    scene = replace(TRAINING, turns=[Turn("solo", 0, 8)], seconds=8)
    model, report = trained(tmp_path, [scene], speech=None, eye_distance=None)
    assert report.held_out is None
    assert [speaker.x < 320 for speaker in localized(CONVERSATION, model).speakers] == [True, False]


@pytest.mark.parametrize("recipe", ["default", "paper"])
@pytest.mark.parametrize("turn", [Turn("solo", 1, 3), Turn("solo", 0, 8, heard=False)])
def test_too_little_speech_is_refused_whatever_the_annotation_says(tmp_path, turn, recipe):
    with pytest.raises(LipspotError, match=r"have [0-2]\.\d s of speech.*at least 5 s") as refusal:
        trained(tmp_path, [replace(TRAINING, turns=[turn], seconds=8)], recipe=recipe, speech=[[0, 8]])
    assert refusal.value.code == "too_little_speech"


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_boxes_on_something_that_never_moves_are_refused(tmp_path, recipe):
    with pytest.raises(LipspotError, match="hardly moves") as refusal:
        trained(
            tmp_path, [TRAINING], recipe=recipe, mouth={"x": 2, "y": 100, "width": 20, "height": 14}, eye_distance=None
        )
    assert refusal.value.code == "still_mouths"
