"""Annotations find their clips by the names that tools and people give them."""

import unicodedata

import pytest

from tests.annotations.samples import cvat, cvat_task, plain, studio


def clips_of(annotations):
    return [annotation.clip for annotation in annotations]


@pytest.mark.parametrize(
    ("content", "clip"),
    [
        (plain(clip="talk.mp4"), "footage/day 1/talk.mp4"),
        (plain(clip="C:\\Users\\ann\\talk.mp4"), "talk.mp4"),
        (plain(clip="TALK.MP4"), "talk.mp4"),
        (plain(clip="talk"), "talk.mp4"),
        (plain(clip="café.mp4"), unicodedata.normalize("NFD", "café.mp4")),
        (studio(video="/data/upload/3/9f1c22ab-My_talk_1.mp4"), "My talk (1).mp4"),
        (studio(video="/data/upload/3/20240101-talk.mp4"), "20240101-talk.mp4"),
        (studio(video="/data/local-files/?d=videos/my%20talk.mp4"), "my talk.mp4"),
        (studio(video="https://store.example/videos/talk.mp4?signature=a/b"), "talk.mp4"),
        (cvat(meta=cvat_task(source=None, name="Session 4")), "talk.mp4"),
        (cvat(meta="<job><id>4</id></job>"), "talk.mp4"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_clip_is_found(content, clip, read):
    assert clips_of(read(content, clips=[clip])) == [clip]


@pytest.mark.parametrize(
    ("task", "file"),
    [
        ("talk", "annotations.xml"),
        ("Session 4", "talk.xml"),
        ("Session 4", "talk/annotations.xml"),
        ("", "task_talk_annotations_2025_01_31_10_00_00_cvat for video 1.1.zip"),
    ],
)
def test_a_cvat_export_is_matched_by_its_task_or_its_file(task, file, refusal):
    content = cvat(meta=cvat_task(source=None, name=task))
    detail = refusal(content, "missing_annotation", name=file, clips=["other.mp4", "talk.mp4"])
    assert detail == "other.mp4: there is no annotation for this clip."


def test_clips_of_one_name_are_told_apart_by_their_folders(read, refusal):
    clips = ["data/day1/talk.mp4", "data/day2/talk.mp4"]
    both = [plain(clip="day2/talk.mp4", talker="second"), plain(clip="day1/talk.mp4", talker="first")]
    assert [annotation.talker for annotation in read(both, clips=clips)] == ["first", "second"]
    assert refusal(plain(), "missing_annotation", name="data/day2/boxes.json", clips=clips).startswith(clips[0])
    assert "could be any of" in refusal(plain(), clips=clips)
    assert "two clips of that name" in refusal(both)


def test_a_clip_is_never_guessed(refusal):
    assert "entry 1: the clip 'talk.mov' is not among those given; the nearest is 'talk.mp4'" in refusal(
        plain(clip="talk.mov")
    )
    assert "'other.mp4' is not among" in refusal(cvat(meta=cvat_task("other.mp4")))
    assert "does not say which clip" in refusal(cvat(meta=""), clips=["a.mp4", "b.mp4"])
