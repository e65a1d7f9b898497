"""A clip goes in over HTTP, and its speakers come out."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import imageio_ffmpeg
import pytest

from service.examples import SUCCEEDED_JOB
from service.replies import JobReply
from tests.service.fixtures import TWO_TALKERS, localize, refusal


def test_the_right_mouth_comes_out(any_api, clip):
    reply = localize(any_api, clip)
    queued = reply.json()
    assert reply.status_code == 202
    assert reply.headers["location"] == f"/jobs/{queued['id']}"
    assert re.fullmatch("[0-9a-f]{32}", queued["id"])
    assert (queued["status"], queued["result"], queued["clip_name"]) == ("queued", None, "meeting.mp4")

    job = any_api.run(reply)
    assert (job["status"], job["progress"], job["error"]) == ("succeeded", 1, None)
    for who, time in [("left", 1.5), ("right", 4.5)]:
        window = min(job["result"]["windows"], key=lambda window: abs((window["start"] + window["end"]) / 2 - time))
        assert (window["x"], window["y"]) == pytest.approx(TWO_TALKERS.mouth(who, time), abs=25)


def test_replies_and_examples_have_the_documented_fields(api, clip):
    job = api.run(localize(api, clip))
    for each in (job, SUCCEEDED_JOB):
        assert list(each) == list(JobReply.model_validate(each).model_dump())
    assert list(job["result"]) == list(SUCCEEDED_JOB["result"])


def test_options_reach_the_localizer(api, clip):
    result = api.run(localize(api, clip, model="paper", search="frame", window="3", audio_track="0"))["result"]
    assert (result["model"], result["search"], result["audio_tracks"]) == ("paper", "frame", [0])
    assert result["windows"][0]["end"] == 3


def test_a_wait_that_runs_out_gives_the_unfinished_job(api, clip):
    reply = localize(api, clip, wait=0.1)
    assert (reply.status_code, reply.json()["status"]) == (202, "queued")
    reply = api.get(reply.headers["location"], params={"wait": 0.1})
    assert (reply.status_code, reply.json()["status"]) == (200, "queued")


def test_events_end_with_the_finished_job(api, clip):
    reply = localize(api, clip)
    with ThreadPoolExecutor() as pool:
        stream = pool.submit(api.get, reply.headers["location"] + "/events")
        job = api.run(reply)
    assert stream.result().headers["content-type"].startswith("text/event-stream")
    events = [json.loads(line[6:]) for line in stream.result().text.split("\n\n") if line.startswith("data: ")]
    assert events[-1] == job
    assert [event["progress"] for event in events] == sorted(event["progress"] for event in events)


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"model": "absent"}, "model_not_found"),
        ({"model": "../default"}, "model_not_found"),
        ({"search": "everywhere"}, "invalid_request"),
        ({"window": "nan"}, "invalid_request"),
        ({"window": "0"}, "invalid_request"),
        ({"audio_track": "3"}, "bad_audio_track"),
        ({"modle": "paper"}, "invalid_request"),
    ],
)
def test_bad_options_are_refused(api, clip, fields, code):
    assert refusal(localize(api, clip, **fields)) == (422, code)
    assert api.job_files() == []


def test_blank_fields_of_a_web_form_mean_the_defaults(api, clip):
    assert localize(api, clip, model="", audio_track="", window="").json()["options"]["model"] == "default"


@pytest.mark.parametrize("code", ["empty_file", "not_video", "truncated", "no_audio", "no_video"])
def test_what_is_no_usable_video_is_refused_at_upload(api, clip, tmp_path, code):
    def remuxed(*options):
        command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-i", clip, "-c", "copy", *options, bad]
        subprocess.run(command, check=True)
        return bad.read_bytes()

    bad = tmp_path / "bad.mp4"
    contents = {
        "empty_file": lambda: b"",
        "not_video": lambda: b"Dear Ada,\n" * 100,
        "truncated": lambda: remuxed()[:20_000],
        "no_audio": lambda: remuxed("-an"),
        "no_video": lambda: remuxed("-vn"),
    }
    bad.write_bytes(contents[code]())

    reply = localize(api, bad)
    assert refusal(reply) == (422, code)
    assert str(tmp_path) not in reply.text
    assert api.get("/jobs").json()["jobs"] == []
    assert api.job_files() == []


def test_a_fault_of_our_own_fails_the_job_and_shows_no_path(api, clip, monkeypatch):
    def crash(media, *_, **__):
        raise RuntimeError(f"at {media.path}")

    monkeypatch.setattr("worker.jobs.tasks.localize", crash)
    job = api.run(localize(api, clip))
    assert (job["status"], job["error"]["code"]) == ("failed", "internal_error")
    assert "/" not in job["error"]["detail"]
