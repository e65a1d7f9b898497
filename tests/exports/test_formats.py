import csv
import html
import io
import subprocess
import sys
from typing import get_args
from urllib.parse import unquote

import opentimelineio as otio
import pytest
import webvtt
from hypothesis import example, given
from hypothesis import strategies as st
from pyannote.database.util import load_rttm

from models.naming import label, one_line, with_names
from models.result import Localization
from tests.exports.results import result_of
from tests.needs import ROOT
from worker.exports.formats import MEDIA_TYPES, SUFFIXES, Format, export

TURNS = [("S1", 0.4, 3.0), ("S2", 2.6, 6.0), (None, 6.2, 7.0), ("S1", 7.2, 9.6)]
RESULT = with_names(result_of(TURNS), {"S1": "Ann"})
HEARD = [("Ann", 0.4, 3.0), ("S2", 2.6, 6.0), ("offscreen", 6.2, 7.0), ("Ann", 7.2, 9.6)]


def exported(format, result=RESULT, clip_name="talk.mp4"):
    return export(result, format, clip_name=clip_name).encode().decode()


def rttm_turns(text):
    return [
        (name, round(turn.start, 3), round(turn.end, 3))
        for annotation in load_rttm(io.StringIO(text)).values()
        for turn, _, name in annotation.itertracks(yield_label=True)
    ]


def vtt_turns(text):
    def seconds(timestamp):
        return round(sum(float(part) * unit for part, unit in zip(timestamp.split(":"), (3600, 60, 1), strict=True)), 3)

    return [(html.unescape(cue.voice), seconds(cue.start), seconds(cue.end)) for cue in webvtt.from_string(text)]


def csv_turns(text):
    return [(row["name"], float(row["start"]), float(row["end"])) for row in csv.DictReader(io.StringIO(text))]


def otio_turns(text):
    tracks = otio.adapters.read_from_string(text).video_tracks()
    spans = [(clip, clip.range_in_parent()) for track in tracks for clip in track.find_clips()]
    assert all(span == clip.source_range for clip, span in spans)
    turns = [(clip.name, span.start_time.to_seconds(), span.end_time_exclusive().to_seconds()) for clip, span in spans]
    return sorted(turns, key=lambda turn: turn[1])


READERS = {"rttm": rttm_turns, "vtt": vtt_turns, "csv": csv_turns, "otio": otio_turns}


@pytest.mark.parametrize("format", READERS)
def test_turns_read_back_with_overlap_and_an_offscreen_voice(format):
    assert READERS[format](exported(format)) == HEARD


@pytest.mark.parametrize("format", READERS)
def test_a_clip_without_speech_reads_back_empty(format):
    assert READERS[format](exported(format, result_of([]))) == []


@pytest.mark.parametrize("format", READERS)
def test_merged_speakers_are_one(format):
    merged = with_names(RESULT, {"S2": "Ann"})
    assert READERS[format](exported(format, merged)) == [("Ann", 0.4, 6.0), HEARD[2], HEARD[3]]


def test_json_reads_back_whole():
    assert Localization.model_validate_json(exported("json")) == RESULT


def test_vtt_times_carry_into_minutes_and_hours():
    long = RESULT.model_copy(update={"segments": [RESULT.segments[0].model_copy(update={"end": 3599.9996})]})
    assert "00:00:00.400 --> 01:00:00.000" in exported("vtt", long)


def test_csv_gives_the_mouth_and_leaves_it_empty_off_screen():
    lines = exported("csv").splitlines()
    assert lines[1] == "talk.mp4,0.400,3.000,S1,Ann,300,300,0.900"
    assert lines[3] == "talk.mp4,6.200,7.000,,offscreen,,,0.900"


def test_ava_has_each_face_in_each_frame():
    rows = list(csv.reader(io.StringIO(exported("ava"))))
    assert len(rows) == len({(row[1], row[7]) for row in rows}) == 2 * 250
    assert rows[10] == ["talk", "0.400", "0.1969", "0.2917", "0.2719", "0.4583", "SPEAKING_AUDIBLE", "talk:Ann"]
    assert rows[9][6] == "NOT_SPEAKING"
    assert sum(row[6] == "SPEAKING_AUDIBLE" for row in rows) == (2.6 + 3.4 + 2.4) * 25


def test_ava_leaves_out_a_face_that_has_left():
    leaving = result_of([("S1", 0, 3)], places={"S1": lambda time: (300, 300) if time < 4 else None}, cuts=[4])
    assert exported("ava", leaving).splitlines()[-1].split(",")[1] == "3.960"


def test_ava_boxes_a_mouth_that_has_no_face_inside_the_picture():
    corner = result_of([("S1", 0, 3)], places={"S1": (20, 700)}, search="frame")
    left, top, right, bottom = map(float, exported("ava", corner).split(",")[2:6])
    assert 0 == left < 20 / 1280 < right and top < 700 / 720 < bottom == 1


def test_otio_links_to_the_clip_beside_it():
    timeline = otio.adapters.read_from_string(exported("otio", clip_name="a b: #1%.mp4"))
    [url] = {clip.media_reference.target_url for clip in timeline.find_clips()}
    assert url == "a%20b%3A%20%231%25.mp4" and unquote(url) == timeline.name
    assert timeline.duration().to_seconds() == 10


AWKWARD = ["Ann Lee", "a --> b", "<b>&amp;", "x\n\ny", '"', "NA", "nan", "=1+1", " @A1", "a;=1", "offscreen", "\udcff"]
texts = st.sampled_from(AWKWARD) | st.text(max_size=12)


@given(name=texts, clip_name=texts, model=texts)
@example(name="Ann_Lee", clip_name="null.mp4", model="-->")
def test_any_name_stays_text(name, clip_name, model):
    result = with_names(RESULT, {"S1": name, "S2": "Ann Lee"}).model_copy(update={"model": model})
    for format, read in READERS.items():
        turns = read(exported(format, result, clip_name))
        assert [turn[1:] for turn in turns] == [(turn.start, turn.end) for turn in result.segments]
        assert len({turn[0] for turn in turns if isinstance(turn[0], str)}) == len(result.speakers) + 1
        if format in ("vtt", "otio"):
            assert turns[0][0].startswith(label(result.speakers[0]))
    for format in ("csv", "ava"):
        text = exported(format, result, clip_name)
        assert {len(row) for row in csv.reader(io.StringIO(text))} == {8}
        for delimiter in ",;":
            cells = {cell.strip() for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row}
            assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
    assert otio.adapters.read_from_string(exported("otio", result, clip_name)).name == one_line(clip_name)


def test_every_format_has_a_media_type_and_its_own_suffix():
    assert set(MEDIA_TYPES) == set(SUFFIXES) == set(get_args(Format))
    assert len(set(SUFFIXES.values())) == len(SUFFIXES)


def test_the_formats_import_nothing_heavy():
    code = "import sys, worker.exports.formats, worker.render.options; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "cv2", "opentimelineio"} & set(loaded.split())
