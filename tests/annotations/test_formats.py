"""Each format gives the same boxes, however it was saved."""

import json

import numpy as np
import pytest

from tests.annotations.samples import (
    CSV,
    FIRST,
    FORMATS,
    LAST,
    MIDDLE,
    box,
    cvat,
    cvat_box,
    cvat_task,
    cvat_track,
    plain,
    studio,
    studio_annotation,
    studio_key,
    studio_region,
)
from tests.media.forms import FORMS
from tests.media.scene import LIMITS, frames_of, time_shown
from tests.needs import footage
from worker.annotations import is_annotation_file, read_annotations
from worker.media.probe import probe

GLIDE = np.array([FIRST, MIDDLE, LAST, LAST])


def glide_of(annotations):
    (annotation,) = annotations
    return annotation.boxes_at([0, 1, 2, 2.5])


def present(annotation, times):
    return np.isfinite(annotation.boxes_at(times)).all(axis=1).tolist()


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_recognised_and_interpolated(name, read, tmp_path):
    content = FORMATS[name]
    assert glide_of(read(content)) == pytest.approx(GLIDE)
    (tmp_path / "misnamed.mp4").write_bytes(content if isinstance(content, bytes) else content.encode("utf-16"))
    assert is_annotation_file(tmp_path / "misnamed.mp4")


@pytest.mark.parametrize("form", ["clean", "mpeg-ts", "mpeg-ps", "mkv", "avi with mjpeg", "dv"])
def test_a_video_is_no_annotation_file(form, master, tmp_path):
    assert not is_annotation_file(FORMS[form].write(master, tmp_path / "clip").rename(tmp_path / "boxes.json"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["json list", "csv", "cvat", "label studio"])
def test_files_saved_on_windows(name, encoding, read):
    text = FORMATS[name].replace("\n", "\r\n").replace("utf-8", encoding.removesuffix("-sig"))
    assert glide_of(read(text.encode(encoding))) == pytest.approx(GLIDE)


def test_a_still_mouth_with_everything_optional(read):
    (annotation,) = read(plain(mouth=box(FIRST), eye_distance=51.3, speech=[[1, 2], [0.2, 1.2]], talker=7, note="mine"))
    assert annotation.boxes_at([0, 2.5]).tolist() == [FIRST, FIRST]
    assert (annotation.eye_distance, annotation.speech, annotation.talker) == (51.3, ((0.2, 2),), "7")


def test_two_talkers_as_json_lines(read):
    lines = [plain(mouth=box(FIRST), speech=[[0, 1]]), plain(mouth=box([250, 100, 40, 30]), speech=[])]
    assert [each.speech for each in read("\n".join(map(json.dumps, lines)))] == [((0, 1),), ()]


@pytest.mark.parametrize(
    "content",
    [
        plain(mouth=[box(FIRST, time=0), {"time": 1, "outside": True}, box(LAST, time=2)]),
        "clip,time,x,y,width,height\ntalk.mp4,0,100,120,40,30\ntalk.mp4,1,,,,\ntalk.mp4,2,140,132,48,30",
        cvat(cvat_track(cvat_box(0, FIRST), cvat_box(25, FIRST, outside=1), cvat_box(50, LAST))),
        studio(studio_region(studio_key(1, FIRST), studio_key(24, FIRST, enabled=False), studio_key(49, LAST))),
    ],
    ids=["json", "csv", "cvat", "label studio"],
)
def test_a_mouth_can_leave_and_come_back(content, read):
    (annotation,) = read(content)
    assert present(annotation, [0, 0.96, 1, 1.96, 2, 2.5]) == [True, True, False, False, True, True]


@pytest.mark.parametrize(
    "content", [cvat(cvat_track(cvat_box(25, FIRST))), studio(studio_region(studio_key(25, FIRST)))]
)
def test_a_track_starts_at_its_first_keyframe(content, read):
    assert present(*read(content), [0, 0.99, 1, 2.5]) == [False, False, True, True]


SAVED_SHEETS = {
    "semicolons and decimal commas": CSV.replace(",", ";").replace(".5", ",5").replace("1.25", "1,250"),
    "excel's delimiter line": "sep=;\n" + CSV.replace(",", ";"),
    "tabs": CSV.replace(",", "\t"),
    "old mac line ends": CSV.replace("\n", "\r"),
    "title and empty rows": "Mouth boxes,,,\n,,,\n" + CSV.replace("\n", "\n,,,,\n\n") + "# checked\n",
    "spaces and quotes": CSV.replace(",", ", ").replace("talk.mp4", '"talk.mp4"'),
    "headings in words": CSV.replace("clip,time,x,y", "File name,Time (s),Mouth X,mouth.y").replace("e_d", "e D"),
    "other columns": "".join(f'{n},{line},"a, b",,\n' for n, line in enumerate(CSV.splitlines())),
    "clock times": CSV.replace("mp4,0,", "mp4,0:00,").replace("mp4,2,", "mp4,00:00:02.000,"),
    "merged cells": CSV.replace("talk.mp4,2", ",2").replace("51.5,José,1.5", ",,1.5"),
    "two sheets pasted together": CSV + CSV,
    "rows in another order": "\n".join(CSV.splitlines()[index] for index in (0, 2, 1)),
    "speech in one cell": CSV.replace("_start,speech_end", "")
    .replace("0.5,1.25", "0.5-1.25; 1.5 - 2.5")
    .replace(",1.5,2.5", ""),
    "speech as json": CSV.replace("_start,speech_end", "")
    .replace("0.5,1.25", '"[[0.5, 1.25], [1.5, 2.5]]"')
    .replace(",1.5,2.5", ""),
}


@pytest.mark.parametrize("name", SAVED_SHEETS)
def test_sheets_as_people_save_them(name, read):
    (annotation,) = read(SAVED_SHEETS[name])
    assert glide_of([annotation]) == pytest.approx(GLIDE)
    assert (annotation.eye_distance, annotation.speech, annotation.talker) == (51.5, ((0.5, 1.25), (1.5, 2.5)), "José")


@pytest.mark.parametrize(
    "form",
    ["late picture in mp4", "variable rate", "mp4 trimmed by an edit list", "avi with B-frames", "mxf", "mpeg-ts"],
)
def test_cvat_frames_are_the_stored_frames(form, read, master, tmp_path):
    media = probe(FORMS[form].write(master, tmp_path / "clip"), LIMITS)
    (annotation,) = read(cvat(cvat_track(cvat_box(30, FIRST))), media=media)
    scene_time = {"late picture in mp4": 1.6, "variable rate": 1.52}.get(form, 1.2)
    shown = frames_of(media, rate=100)[round(annotation.times[-1] * 100)]
    assert time_shown(shown) == pytest.approx(scene_time, abs=0.005)


def test_cvat_boxes_drawn_on_a_smaller_copy(read):
    halves = cvat_track(cvat_box(0, np.divide(FIRST, 2)), cvat_box(50, np.divide(LAST, 2)))
    assert glide_of(read(cvat(halves, meta=cvat_task(size=(160, 120))))) == pytest.approx(GLIDE)


def test_cvat_shapes_become_one_track(read):
    shapes = [cvat_track(cvat_box(n, at), cvat_box(n + 1, at, 1)) for n, at in ((0, FIRST), (25, MIDDLE), (50, LAST))]
    (annotation,) = read(cvat(*shapes))
    assert annotation.boxes_at([0.5])[0] == pytest.approx(np.mean([FIRST, MIDDLE], axis=0))
    assert present(annotation, [2, 2.1]) == [True, False]


def test_cvat_attributes_give_speech_and_talker(read):
    says = '<attribute name="speaking">{}</attribute><attribute name="talker">Ann</attribute>'.format
    boxes = [cvat_box(frame, FIRST, inner=says(word)) for frame, word in ((0, "false"), (25, "true"), (50, "false"))]
    (annotation,) = read(cvat(cvat_track(*boxes)))
    assert (annotation.speech, annotation.talker) == (((1, 2),), "Ann")


def test_a_cvat_project_counts_frames_on_through_its_tasks(read):
    tasks = cvat_task("a.mp4", task_id=1) + cvat_task("b.mp4", task_id=2)
    meta = f"<project><name>All</name><tasks>{tasks}</tasks></project>"
    tracks = cvat_track(more='task_id="1"'), cvat_track(cvat_box(65, FIRST), cvat_box(115, LAST), more='task_id="2"')
    for annotation in read(cvat(*tracks, meta=meta), clips=["a.mp4", "b.mp4"]):
        assert glide_of([annotation]) == pytest.approx(GLIDE)


def test_only_the_mouth_label_is_used(read):
    face = [50, 20, 150, 200]
    assert glide_of(read(cvat(cvat_track(cvat_box(0, face), label="face"), cvat_track()))) == pytest.approx(GLIDE)
    assert glide_of(read(studio(studio_region(studio_key(1, face), label="Face"), studio_region()))) == pytest.approx(
        GLIDE
    )
    assert glide_of(read(cvat(cvat_track(label="bouche")))) == pytest.approx(GLIDE)


def test_label_studio_frames_count_at_the_projects_rate(read):
    timed = studio_region(studio_key(1, FIRST, 30), studio_key(61, LAST, 30))
    counted = studio_region(studio_key(1, FIRST, time=None), studio_key(21, LAST, time=None)) | {"framesCount": 26}
    bare = {"sequence": [studio_key(1, FIRST, time=None), studio_key(49, LAST, time=None)]}
    for region in (timed, counted, bare):
        assert glide_of(read(studio(region))) == pytest.approx(GLIDE)


def test_label_studio_turns_boxes_about_their_corner(read):
    (annotation,) = read(studio(studio_region(studio_key(1, [140, 150, 40, 30], rotation=180))))
    assert annotation.boxes_at([0])[0] == pytest.approx(FIRST)


def test_label_studio_gives_its_newest_annotation(read):
    other = studio_region(studio_key(1, LAST))
    annotations = [
        studio_annotation(studio_region(), updated_at="2025-02-01"),
        studio_annotation(other, updated_at="2025-01-01"),
        studio_annotation(other, updated_at="2025-03-01", was_cancelled=True),
    ]
    assert glide_of(read(studio(annotations=annotations))) == pytest.approx(GLIDE)


def test_the_real_training_set():
    paths = sorted(footage("train").iterdir())
    files = {path.name: path for path in paths if is_annotation_file(path)}
    clips = {path.name: probe(path, LIMITS) for path in paths if path.name not in files}
    assert [annotation.clip for annotation in read_annotations(files, clips, LIMITS)] == list(clips)
