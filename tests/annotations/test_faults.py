"""A fault is named by file and entry, and nothing in a file can cause any other kind of error."""

import copy
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.errors import LipspotError
from tests.annotations.samples import (
    CSV,
    FIRST,
    FORMATS,
    LAST,
    box,
    cvat,
    cvat_box,
    cvat_task,
    cvat_track,
    plain,
    studio,
    studio_key,
    studio_region,
    zipped,
)
from worker.limits import Limits

OUTSIDE = [300, 120, 40, 30]
FAULTS = [
    ("", "boxes: the file is empty"),
    ("[]", "boxes: it has no mouth boxes"),
    ("Dear Ann,\nhere are the boxes", "boxes: this is not JSON"),
    ('{"clip": "talk.mp4",\n"mouth": {,}}', "boxes, line 2: the JSON is broken"),
    ("[" * 100_000, "boxes: the JSON is nested too deeply"),
    ('{"clip": "a.mp4", "clip": "talk.mp4"}', "boxes: one object has 'clip' twice"),
    (
        [plain(), plain(mouth=box(OUTSIDE))],
        "boxes, entry 2: the box at x 300, y 120, of 40 by 30 pixels, is outside the 320x240",
    ),
    (plain(mouth=box([0.3, 0.5, 0.1, 0.1])), "entry 1: the box is 0.1 by 0.1 pixels"),
    (plain(mouth=box([float("nan"), 1, 40, 30])), "entry 1: x is nan"),
    (plain(mouth={"x": 1, "y": 1, "width": 40}), "entry 1: height is missing"),
    (plain(mouth=[box(FIRST, time=0), box(LAST, time=9)]), "entry 1, box 2: the time 9 s is past the end of talk.mp4"),
    (plain(mouth=[box(FIRST, time=-1)]), "box 1: the time -1 s is before the start"),
    (plain(mouth=[box(FIRST), box(LAST)]), "box 2: a mouth with several boxes needs a time for each"),
    (plain(mouth=[box(FIRST, time=1), box(LAST, time=1)]), "box 2: the mouth already has another box"),
    (plain(speech=[[950, 2120]]), "entry 1: the end of speech at 2120 s is past the end"),
    (plain(speech=[[2, 1]]), "entry 1: speech from 2 to 1 s"),
    (plain(speech=[1, 2]), "entry 1: 'speech' has to be a list of [start, end] pairs"),
    (plain(speach=[[1, 2]]), "entry 1: 'speach' looks like a misspelling of 'speech'"),
    (plain(eye_distance=0), "entry 1: eye_distance 0"),
    (
        [plain(), plain(mouth=box([250, 50, 40, 30]))],
        "entry 2: this mouth is in talk.mp4 together with another (boxes, entry 1)",
    ),
    (CSV.replace("140", "400"), "boxes, row 3: the box at x 400"),
    (CSV.replace("140", "#REF!"), "row 3: x is '#REF!'"),
    (CSV.replace(",2,", ',"1,250",'), "row 3: time '1,250' can be read two ways"),
    (CSV.replace("51.5", "51,5"), "row 2: it has more cells than the header"),
    (CSV.replace("height", "depth"), "row 1: the header has no column 'height'"),
    (CSV.replace("talker", "x"), "row 1: the header has two columns for 'x'"),
    (CSV.replace("José", '"José', 1), "the CSV is broken"),
    (CSV.encode("cp1252"), "Save the file as UTF-8"),
    (zipped({"[Content_Types].xml": "<Types/>"}), "Save the sheet as CSV"),
    (zipped({"notes.txt": ""}), "the zip holds no XML"),
    (FORMATS["cvat zip"][:-30], "the zip is damaged"),
    (cvat()[:-20], "the XML is broken"),
    ('<!DOCTYPE a [<!ENTITY b "c">]><annotations>&b;</annotations>', "declares entities"),
    ('<annotations><image id="0"/></annotations>', "as 'CVAT for video 1.1'"),
    (cvat(cvat_track(cvat_box(5, OUTSIDE))), "boxes, track 0, frame 5: the box at x 300"),
    (
        cvat(cvat_track(cvat_box(0, FIRST), cvat_box(99, FIRST))),
        "track 0, frame 99: talk.mp4 has only the frames 0 to 64",
    ),
    (cvat(meta=cvat_task(size=(240, 320))), "it was drawn on a 240x320 picture"),
    (cvat(cvat_track(label="face")), "no label says which boxes are mouths"),
    (studio(studio_region(studio_key(3, OUTSIDE))), "boxes, task 12, region 1, frame 3: the box at x 300"),
    (studio(studio_region(studio_key(241, FIRST))), "frame 241: the time 10 s is past the end"),
]


@pytest.mark.parametrize(("content", "message"), FAULTS, ids=[message for _, message in FAULTS])
def test_a_fault_is_named(content, message, refusal):
    assert message in refusal(content)


def test_sizes_and_counts_are_limited(refusal):
    small = Limits(max_annotation_bytes=5000, max_training_clips=2)
    refusal(CSV + "\n" * 5000, "too_large", limits=small)
    refusal(zipped({"annotations.xml": cvat() + " " * 10**6}), "too_large", limits=small)
    refusal(CSV, "too_many_files", clips=["a", "b", "c"], limits=small)


def assert_sound_or_refused(read, content):
    with suppress(LipspotError):
        for annotation in read(content):
            assert (np.diff(annotation.times) >= 0).all()
            boxes = annotation.boxes_at(np.linspace(0, 2.6, 27))
            boxes = boxes[~np.isnan(boxes).all(axis=1)]
            centres = boxes[:, :2] + boxes[:, 2:] / 2
            assert (boxes[:, 2:] > 0).all() and (centres > 0).all() and (centres < (320, 240)).all()


SCRAPS = st.binary(max_size=3) | st.sampled_from(
    [b"-", b"e99", b"9" * 5000, b"nan", b'"', b",", b"\n", b"\\ud800", b"0"]
)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=150)
@given(edits=st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 4), SCRAPS), min_size=1, max_size=3))
def test_spoiled_bytes(name, edits, read):
    content = FORMATS[name]
    data = bytearray(content.encode() if isinstance(content, str) else content)
    for place, length, scrap in edits:
        start = place % len(data)
        data[start : start + length] = scrap
    assert_sound_or_refused(read, bytes(data))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["x", "id", "value"]), inner),
    max_leaves=3,
)


def slots(value):
    """Every (container, key) in JSON data."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


@pytest.mark.parametrize(
    "sample", [[plain(speech=[[0, 1]], talker="a", eye_distance=50)], studio(), json.loads(FORMATS["label studio min"])]
)
@settings(max_examples=200)
@given(place=st.integers(0, 200), value=VALUES)
def test_any_value_in_any_place(sample, place, value, read):
    sample = copy.deepcopy(sample)
    everywhere = list(slots(sample))
    container, key = everywhere[place % len(everywhere)]
    container[key] = value
    assert_sound_or_refused(read, sample)
