"""The localizer on drawn scenes with known answers."""

import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.composing import Take, ffmpeg, localized, one_after_another
from benchmarks.noises import NOISES
from examples.synthetic import Scene, Talker, Turn
from examples.synthetic.clips import CONVERSATION
from models.errors import LipspotError
from models.model import shipped_model
from worker.limits import Limits
from worker.media.probe import probe
from worker.pipeline import NO_FACE_WARNING, likelihood_maps
from worker.pipeline import localize as localize_media

LEFT, RIGHT = CONVERSATION.talkers
DEFAULT = shipped_model("default")


def take(scene):
    return Take(np.array([frame[:, :, 1] for frame in scene.frames()]), scene.sound(), {})


def states(result):
    return {window.state for window in result.windows}


@pytest.fixture(scope="module")
def conversation(tmp_path_factory):
    return CONVERSATION.write(tmp_path_factory.mktemp("scenes") / "conversation.mp4")


@pytest.mark.parametrize("search", ["auto", "frame"])
def test_two_people_take_turns(conversation, search):
    result = localized(conversation, DEFAULT, search)
    assert [segment.speaker for segment in result.segments] == ["S1", "S2"]
    for segment, turn in zip(result.segments, CONVERSATION.turns, strict=True):
        assert (segment.start, segment.end) == pytest.approx((turn.start, turn.end), abs=0.2)
        assert math.dist((segment.x, segment.y), CONVERSATION.mouth(turn.who, turn.start)) < 20
    assert {point.face is None for track in result.tracks for point in track.points} == {search == "frame"}


@pytest.mark.parametrize("search", ["auto", "frame"])
def test_the_papers_model_picks_the_right_side(conversation, search):
    windows = localized(conversation, shipped_model("paper"), search).windows
    assert [window.x < 320 for window in windows[:3] + windows[-3:]] == [True] * 3 + [False] * 3


def test_windows_overlap_by_two_thirds(conversation):
    result = localize_media(probe(conversation, Limits()), DEFAULT, model_name="default", window=3, limits=Limits())
    assert [(window.start, window.end) for window in result.windows] == [(start, start + 3) for start in range(6)]


def test_a_window_of_no_length_is_refused(conversation):
    with pytest.raises(LipspotError, match="window must be"):
        localize_media(probe(conversation, Limits()), DEFAULT, model_name="default", window=0, limits=Limits())


def test_a_frame_search_reports_the_peak_of_the_map_that_an_overlay_draws(conversation):
    paper = shipped_model("paper")
    result = localized(conversation, paper, "frame")
    maps = likelihood_maps(probe(conversation, Limits()), paper, result, limits=Limits())
    assert [float(one.max()) for one in maps] == pytest.approx([w.log_likelihood for w in result.windows], abs=0.01)


@pytest.mark.parametrize("search", ["auto", "frame"])
@pytest.mark.parametrize("model", ["default", "paper"])
@pytest.mark.parametrize("seconds", [0.04, 0.9])
def test_a_clip_shorter_than_a_window_gets_one(conversation, tmp_path, seconds, model, search):
    ffmpeg("-ss", 1, "-i", conversation, "-t", seconds, tmp_path / "short.mp4")
    (window,) = localized(tmp_path / "short.mp4", shipped_model(model), search).windows
    assert (window.start, window.end) == pytest.approx((0, seconds), abs=0.08)


@pytest.mark.parametrize("search", ["auto", "frame"])
@pytest.mark.parametrize("model", ["default", "paper"])
def test_a_silent_track_gives_silence(conversation, tmp_path, model, search):
    ffmpeg("-i", conversation, "-c:v", "copy", "-af", "volume=0", tmp_path / "silent.mp4")
    result = localized(tmp_path / "silent.mp4", shipped_model(model), search)
    assert (states(result), result.segments, result.speakers, result.av_offset) == ({"silence"}, [], [], None)


@pytest.mark.parametrize("noise", NOISES)
def test_sound_that_is_not_speech_is_silence(noise):
    assert states(take(CONVERSATION).sounding(NOISES[noise](8, 0)).localized(DEFAULT)) == {"silence"}


def test_the_mouth_that_is_heard_beats_one_that_only_moves(localize):
    result = localize(replace(CONVERSATION, turns=[Turn("left", 0.3, 7.7, heard=False), Turn("right", 0.3, 7.7)]))
    assert [speaker.x > 320 for speaker in result.speakers] == [True]


@pytest.mark.parametrize("search", ["auto", "frame"])
def test_a_narrator_over_listeners_is_off_screen(localize, search):
    result = localize(replace(CONVERSATION, turns=[Turn(None, 0.2, 7.8)]), search=search)
    assert states(result) == {"offscreen"}
    assert {(segment.speaker, segment.x, segment.y) for segment in result.segments} == {(None, None, None)}


def test_a_clip_with_no_face_points_to_the_frame_search(localize):
    result = localize(Scene(talkers=[], turns=[Turn(None, 0.2, 2.8)], seconds=3))
    assert result.warnings == [NO_FACE_WARNING]
    assert {(window.state, window.x) for window in result.windows} == {("offscreen", None)}


def test_two_people_at_once_give_two_segments(localize):
    result = localize(replace(CONVERSATION, turns=[Turn("left", 0.3, 8), Turn("right", 4, 11.7)], seconds=12))
    assert {segment.speaker for segment in result.segments if segment.start < 6 < segment.end} == {"S1", "S2"}


def test_a_one_second_reply_is_kept(localize):
    turns = [Turn("left", 0.3, 3), Turn("right", 3.3, 4.3), Turn("left", 4.6, 7.7)]
    assert [segment.speaker for segment in localize(replace(CONVERSATION, turns=turns)).segments] == ["S1", "S2", "S1"]


def test_a_walking_speakers_path_is_given(localize):
    scene = Scene([Talker("walker", x=100, y=200, drift=(70, -5))], [Turn("walker", 0.2, 5.8)], seconds=6)
    (track,) = localize(scene).tracks
    assert len(track.points) > 20
    assert max(math.dist((point.x, point.y), scene.mouth("walker", point.time)) for point in track.points) < 12


@pytest.mark.parametrize("delay", [-0.4, 0.16, 0.4])
def test_the_offset_is_found(delay):
    talk = take(Scene([LEFT], [Turn("left", 0.5, 11)], seconds=11.5))
    assert talk.delayed(delay).localized(DEFAULT).av_offset == pytest.approx(
        talk.localized(DEFAULT).av_offset + delay, abs=0.04
    )


def test_people_keep_their_ids_when_the_picture_returns_to_them():
    first = take(Scene([LEFT], [Turn("left", 0.1, 5.9)], seconds=6))
    second = take(Scene([replace(RIGHT, x=LEFT.x, y=LEFT.y)], [Turn("right", 0.1, 2.9)], seconds=3, seed=3))
    second = replace(second, frames=(second.frames * 0.7).astype(np.uint8))
    result = one_after_another([first.during(0, 3), second, first.during(3, 6)]).localized(DEFAULT)
    assert result.cuts == [3, 6]
    assert [segment.speaker for segment in result.segments] == ["S1", "S2", "S1"]
