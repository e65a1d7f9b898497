"""Exports, speakers' names, renders and the clip itself."""

import io

import av
import pytest

from tests.service.fixtures import localize, refusal


@pytest.fixture
def job(api, clip):
    return api.run(localize(api, clip))


def picture_size(mp4):
    with av.open(io.BytesIO(mp4)) as container:
        return container.streams.video[0].width, container.streams.video[0].height


def test_the_result_downloads_in_every_format(api, job):
    path = f"/jobs/{job['id']}/result"
    assert api.get(path).json() == job["result"]
    for format, suffix, sign in [
        ("rttm", "rttm", "SPEAKER meeting"),
        ("vtt", "vtt", "WEBVTT"),
        ("csv", "csv", "S2"),
        ("ava", "ava.csv", "SPEAKING_AUDIBLE"),
        ("otio", "otio", "OTIO_SCHEMA"),
    ]:
        reply = api.get(path, params={"format": format})
        assert sign in reply.text
        assert reply.headers["content-disposition"] == f'attachment; filename="meeting.{suffix}"'
    assert refusal(api.get(path, params={"format": "docx"})) == (422, "invalid_request")


def test_speakers_are_named_merged_and_parted_again(any_api, clip):
    job = any_api.run(localize(any_api, clip))
    path = f"/jobs/{job['id']}"

    def name(**names):
        reply = any_api.patch(f"{path}/speakers", json=names).json()
        assert reply == any_api.get(path).json()
        return [(speaker["id"], speaker["name"]) for speaker in reply["result"]["speakers"]]

    assert name(S1="Ada") == [("S1", "Ada"), ("S2", None)]
    assert name(S2=" Ada\0") == [("S1", "Ada")]
    subtitles = any_api.get(f"{path}/result", params={"format": "vtt"}).text
    assert "<v Ada>" in subtitles and "S2" not in subtitles

    assert name(S1=None, S2="") == [("S1", None), ("S2", None)]
    assert any_api.get(path).json() == job


@pytest.mark.parametrize(
    ("names", "code"),
    [({"S1": "Ada", "S9": "Bob"}, "unknown_speaker"), ({"S1": "a" * 101}, "bad_name"), (["Ada"], "invalid_request")],
)
def test_bad_names_change_nothing(api, job, names, code):
    assert refusal(api.patch(f"/jobs/{job['id']}/speakers", json=names)) == (422, code)
    assert api.get(f"/jobs/{job['id']}").json() == job


def test_a_reframed_video_and_its_crop_path_use_the_names(any_api, clip):
    job = any_api.run(localize(any_api, clip))
    any_api.patch(f"/jobs/{job['id']}/speakers", json={"S1": "Ada", "S2": "Ada"})
    render = any_api.run(any_api.post(f"/jobs/{job['id']}/render", data={"style": "reframe", "aspect": "1:1"}))
    assert (render["kind"], render["status"], render["source_job"]) == ("render", "succeeded", job["id"])
    assert {shot["speaker"] for shot in render["result"]["crop_path"]} == {"S1"}

    any_api.delete(f"/jobs/{job['id']}")
    path = f"/jobs/{render['id']}/result"
    video = any_api.get(path)
    assert video.headers["content-type"] == "video/mp4"
    assert picture_size(video.content) == (render["result"]["width"], render["result"]["width"])
    assert any_api.get(path, headers={"Range": "bytes=100-199"}).content == video.content[100:200]
    assert any_api.get(path, params={"format": "json"}).json() == render["result"]
    assert refusal(any_api.get(path, params={"format": "rttm"})) == (409, "wrong_kind")


def test_a_render_needs_a_localize_result_and_a_real_aspect(api, clip, job):
    assert refusal(api.post(f"/jobs/{job['id']}/render", data={"aspect": "tall"})) == (422, "bad_aspect")
    assert refusal(api.post(localize(api, clip).headers["location"] + "/render")) == (409, "no_result")
    assert refusal(api.post(api.post(f"/jobs/{job['id']}/render").headers["location"] + "/render")) == (
        409,
        "wrong_kind",
    )


def test_a_preview_is_made_once(api, job):
    preview = api.run(api.post(f"/jobs/{job['id']}/preview"))
    video = api.get(f"/jobs/{preview['id']}/result").content
    assert picture_size(video) == (640, 360)
    assert preview["result"]["bytes"] == len(video)
    assert api.post(f"/jobs/{job['id']}/preview").json() == preview


@pytest.mark.parametrize(
    ("wanted", "part"),
    [
        ("bytes=0-0", slice(0, 1)),
        ("bytes=1000-", slice(1000, None)),
        ("bytes=-10", slice(-10, None)),
        ("bytes=5-99999999", slice(5, None)),
    ],
)
def test_the_clip_streams_in_ranges(api, clip, wanted, part):
    content = clip.read_bytes()
    reply = api.get(localize(api, clip).headers["location"] + "/video", headers={"Range": wanted})
    start, stop, _ = part.indices(len(content))
    assert (reply.status_code, reply.content) == (206, content[part])
    assert reply.headers["content-range"] == f"bytes {start}-{stop - 1}/{len(content)}"


def test_a_range_that_makes_no_sense(api, clip):
    path = localize(api, clip).headers["location"] + "/video"
    assert refusal(api.get(path, headers={"Range": "bytes=99999999-"})) == (416, "bad_range")
    assert api.get(path, headers={"Range": "bytes=9-1"}).content == clip.read_bytes()


@pytest.mark.parametrize("name", ["page.html", "drawing.svg"])
def test_a_clip_is_never_served_as_a_page(api, clip, name):
    headers = api.get(localize(api, clip, name=name).headers["location"] + "/video").headers
    assert headers["content-type"] == "application/octet-stream"
    assert headers["x-content-type-options"] == "nosniff"
    assert headers["content-disposition"].startswith("attachment")


def test_names_that_are_no_proper_json_get_advice(api, job):
    path, as_json = f"/jobs/{job['id']}/speakers", {"Content-Type": "application/json"}
    assert "Content-Type" in api.patch(path, content='{"S1": "Ada"}').json()["detail"]
    for body in ['{"S1": ', "[" * 100_000, '{"\\ud800": "Ada"}', b"\xff"]:
        assert refusal(api.patch(path, content=body, headers=as_json))[0] in (400, 422)
    assert api.patch(path, content='{"S1": "Ada\\ud800"}', headers=as_json).json()["names"] == {"S1": "Ada"}
