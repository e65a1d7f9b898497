import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import LipspotError
from models.naming import with_names
from models.result import Localization
from tests.exports.results import result_of

RESULT = result_of([("S1", 0, 3), ("S2", 2.5, 6), (None, 6, 7), ("S3", 7, 9)])


def test_a_name_changes_nothing_else():
    named = with_names(RESULT, {"S2": "  Ann\nLee "})
    assert [speaker.name for speaker in named.speakers] == [None, "Ann Lee", None]
    assert with_names(named, {"S2": ""}) == RESULT


def test_ids_with_one_name_merge_everywhere():
    merged = with_names(RESULT, {"S1": "Zoë", "S2": "Zoe\u0308"})
    assert [(s.id, s.name, s.speaking_time) for s in merged.speakers] == [("S1", "Zoë", 6), ("S3", None, 2)]
    assert [(s.speaker, s.start, s.end) for s in merged.segments] == [("S1", 0, 6), (None, 6, 7), ("S3", 7, 9)]
    assert [track.speaker for track in merged.tracks] == ["S1", "S3"]
    assert {window.speaker for window in merged.windows} == {"S1", "S3", None}


def test_a_merged_track_follows_the_face_that_speaks():
    points = with_names(RESULT, {"S1": "Ann", "S3": "Ann"}).tracks[0].points
    assert {point.x for point in points if point.time < 5} == {300}
    assert {point.x for point in points if point.time > 5} == {640}
    assert len(points) == len(RESULT.tracks[0].points)


def test_a_name_given_later_merges_too():
    assert len(with_names(with_names(RESULT, {"S1": "Ann"}), {"S3": "Ann"}).speakers) == 2


@pytest.mark.parametrize(("names", "code"), [({"S9": "Ann"}, "unknown_speaker"), ({"S1": "n" * 101}, "bad_name")])
def test_refusals(names, code):
    with pytest.raises(LipspotError) as refusal:
        with_names(RESULT, names)
    assert refusal.value.code == code


@given(st.dictionaries(st.sampled_from(["S1", "S2", "S3"]), st.sampled_from(["Ann", "Bo", "S2", "", "\ud800"])))
def test_naming_loses_no_speech_and_leaves_no_stray_id(names):
    named = Localization.model_validate_json(with_names(RESULT, names).model_dump_json())
    ids = {speaker.id for speaker in named.speakers}
    assert {segment.speaker for segment in named.segments} == ids | {None}
    assert {track.speaker for track in named.tracks} == ids
    for old in RESULT.segments:
        assert any(new.start <= old.start and old.end <= new.end for new in named.segments)
    assert with_names(named, {}) == named
