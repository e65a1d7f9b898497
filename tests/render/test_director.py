from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import LipspotError
from models.trail import trails
from tests.exports.results import result_of
from worker.render.director import direct
from worker.render.framing import crop_at, head, largest_crop
from worker.render.options import parse_aspect

VERTICAL = Fraction(9, 16)


def edit(turns, **options):
    return [(shot.speaker, shot.start) for shot in direct(result_of(turns, **options), VERTICAL)]


def test_it_cuts_just_before_the_next_speaker_starts():
    assert edit([("S1", 1, 4), ("S2", 6.05, 9)]) == [("S1", 0), ("S2", 5.9)]


def test_it_ignores_an_interjection_in_a_turn_or_in_a_pause():
    assert edit([("S1", 0, 4), ("S2", 2, 2.6), ("S2", 4.5, 5.3), ("S1", 7, 10)]) == [("S1", 0)]


def test_short_phrases_add_up_to_a_turn():
    assert [who for who, _ in edit([("S1", 0, 4), ("S2", 5, 5.8), ("S2", 6.1, 6.9)])] == ["S1", "S2"]


def test_in_an_overlap_it_stays_with_the_first_speaker():
    assert edit([("S1", 0, 5.95), ("S2", 3, 10)]) == [("S1", 0), ("S2", 5.8)]


def test_an_offscreen_voice_leaves_the_camera_where_it_is():
    assert edit([("S1", 0, 3), (None, 3, 10)]) == [("S1", 0)]


def test_a_shot_with_no_speaker_is_shown_whole():
    places = {"S1": lambda time: None if 4 <= time < 7 else (300, 300)}
    path = direct(result_of([("S1", 0, 4), (None, 4, 7), ("S1", 7, 10)], places=places, cuts=[4, 7]), VERTICAL)
    assert [(shot.speaker, shot.crops[0].width) for shot in path] == [("S1", 404), (None, 1280), ("S1", 404)]


def test_it_leaves_someone_who_has_left():
    places = {"S1": lambda time: (300, 300) if time < 3 else None, "S2": (950, 320)}
    assert edit([("S1", 0, 2), ("S2", 18, 20)], places=places, seconds=20)[1] == ("S2", pytest.approx(4.8, abs=0.15))


def test_it_jumps_with_a_cut_in_the_clip():
    result = result_of([("S1", 0, 10)], places={"S1": lambda time: (300 if time < 5.04 else 900, 300)}, cuts=[5.04])
    assert [(shot.start, [c.x for c in shot.crops]) for shot in direct(result, VERTICAL)] == [(0, [98]), (5.04, [698])]


def test_it_stays_still_for_someone_who_sways_and_through_a_flash():
    result = result_of([("S1", 0, 10)], places={"S1": lambda time: (600 + 40 * np.sin(time), 300)}, cuts=[3])
    assert len({(crop.x, crop.y) for shot in direct(result, VERTICAL) for crop in shot.crops}) == 1


def test_it_follows_someone_who_walks_smoothly():
    result = result_of([("S1", 0, 10)], places={"S1": lambda time: (np.interp(time, (3, 7), (300, 1000)), 300)})
    path = direct(result, VERTICAL)
    speeds = np.diff([crop_at(path, frame / 25).x for frame in range(250)])
    assert not speeds[:50].any() and not speeds[-25:].any()
    assert speeds.min() == 0 and speeds.max() < 12 and np.abs(np.diff(speeds)).max() <= 2


def test_it_zooms_in_when_the_aspect_is_the_clips_own():
    [shot] = direct(result_of([("S1", 0, 10)], face_height=80), Fraction(16, 9))
    assert (shot.crops[0].width, shot.crops[0].height) == (640, 360)


def test_a_close_up_gets_a_wider_crop_than_the_aspect():
    [shot] = direct(result_of([("S1", 0, 10)], places={"S1": (640, 560)}, face_height=480), VERTICAL)
    assert shot.crops[0].width > 0.8 * 480 + 0.3 * 480 and shot.crops[0].height == 720


def test_without_faces_it_frames_the_mouth():
    [shot] = direct(result_of([("S1", 0, 2)], places={"S1": lambda t: t < 2 and (900, 300)}, search="frame"), VERTICAL)
    assert shot.crops[0].x == 900 - 202


@st.composite
def conversations(draw):
    size = draw(st.sampled_from([(1280, 720), (721, 1281), (320, 240), (64, 48)]))
    seconds = draw(st.floats(0.05, 20))
    moments = sorted(draw(st.sets(st.integers(0, 200), max_size=10)))
    voices = st.sampled_from(["S1", "S2", "S3", None])
    turns = [(draw(voices), seconds * start / 200, seconds * end / 200) for start, end in pairwise(moments)]

    def wandering():
        x, y, reach, pace = (draw(st.floats(0, 1)) for _ in range(4))
        return lambda time: (size[0] * (x + 0.3 * reach * np.sin(pace * time)), size[1] * y)

    return result_of(
        turns,
        seconds=seconds,
        size=size,
        places={who: wandering() for who in ("S1", "S2", "S3")},
        face_height=draw(st.floats(0.1, 0.9)) * min(size),
        cuts=[frame / 25 for frame in sorted(draw(st.sets(st.integers(1, 500), max_size=3)))],
    )


@given(conversations(), st.fractions(Fraction(1, 10), 10, max_denominator=20))
def test_the_rules_hold_for_any_conversation(result, aspect):
    video, path, everyone = result.video, direct(result, aspect), trails(result)
    ends = (0, *(cut for cut in result.cuts if cut < video.duration), round(video.duration, 3))
    assert [shot.start for shot in path] + [ends[-1]] == [0] + [shot.end for shot in path]
    assert set(ends[:-1]) <= {shot.start for shot in path}
    assert all(side % 2 == 0 for side in largest_crop(video, aspect))
    for shot in path:
        assert shot.end - shot.start >= 1.5 or {shot.start, shot.end} <= set(ends)
        for time in np.arange(shot.start + 0.001, shot.end - 0.2, 0.1):
            crop = crop_at(path, time)
            assert 0 <= crop.x <= video.width - crop.width and 0 <= crop.y <= video.height - crop.height
            if place := shot.speaker and everyone[shot.speaker].at(time):
                left, top, right, bottom = head(place.face, video)
                assert min(left - crop.x, top - crop.y, crop.x + crop.width - right, crop.y + crop.height - bottom) > -2


@pytest.mark.parametrize(("text", "aspect"), [("9:16", "9/16"), (" 2.39 : 1", "2.39"), ("1080x1920", "9/16"), ("1", 1)])
def test_aspects(text, aspect):
    assert parse_aspect(text) == Fraction(aspect)


@pytest.mark.parametrize("text", ["", "tall", "0:0", "9:0", "-9:16", "1:11", "1e9:1", "nan", "9:16:1"])
def test_bad_aspects(text):
    with pytest.raises(LipspotError, match="like 9:16"):
        parse_aspect(text)
