"""Limits, odd names and broken bodies."""

import anyio
import httpx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from models.errors import LipspotError
from service.multipart import FormReader
from tests.service.fixtures import localize, refusal, train

MULTIPART = {"Content-Type": "multipart/form-data; boundary=cut"}
END = b"\r\n--cut--\r\n"


def start_of_file(name=b"a.mp4"):
    return b'--cut\r\nContent-Disposition: form-data; name="video"; filename="%b"\r\n\r\n' % name


def test_the_size_limit_is_exact(open_api, clip):
    size = clip.stat().st_size
    assert localize(open_api(max_upload_bytes=size), clip).status_code == 202
    assert refusal(localize(open_api(max_upload_bytes=size - 1), clip)) == (413, "too_large")


def test_a_chunked_upload_has_the_same_limit(open_api):
    api = open_api(max_upload_bytes=100_000)
    reply = api.post("/localize", headers=MULTIPART, content=iter([start_of_file(), bytes(3_000_000), END]))
    assert "content-length" not in reply.request.headers
    assert refusal(reply) == (413, "too_large")
    assert api.job_files() == []


@pytest.mark.parametrize(
    ("limit", "expected"),
    [({"max_seconds": 2}, (422, "too_long")), ({"max_pixels": 320 * 240}, (422, "too_many_pixels"))],
)
def test_limits_on_the_video_apply_at_upload(open_api, clip, limit, expected):
    assert refusal(localize(open_api(**limit), clip)) == expected


def test_training_files_are_limited_in_size_and_number(open_api):
    assert refusal(train(open_api(max_annotation_bytes=20), "studio")) == (413, "too_large")
    files = [("clips", (f"{number}.mp4", b"x")) for number in range(3)]
    assert refusal(open_api(max_training_clips=2).post("/train", files=files)) == (413, "too_many_files")


def test_routes_that_take_no_file_take_only_small_bodies(api):
    body = iter([b'{"S1": "', b"a" * 2_000_000, b'"}'])
    reply = api.patch("/jobs/x/speakers", content=body, headers={"Content-Type": "application/json"})
    assert refusal(reply) == (413, "too_large")


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        (b"../../outside.mp4", "outside.mp4"),
        (b"C:\\Users\\ada\\talk.mp4", "talk.mp4"),
        ("会議 <b>%22é%22.mp4".encode(), '会議 <b>"é".mp4'),
        (b"caf\xe9\x00.mp4", "caf\ufffd .mp4"),
        (b"-i no extension", "-i no extension"),
        (b"", "clip"),
    ],
)
def test_a_file_name_is_only_ever_text(any_api, clip, sent, kept):
    job = any_api.post("/localize", headers=MULTIPART, content=start_of_file(sent) + clip.read_bytes() + END).json()
    assert job["clip_name"] == kept
    assert all(name.startswith(f"files/jobs/{job['id']}/") for name in any_api.job_files())
    download = any_api.get(f"/jobs/{job['id']}/video")
    assert download.content == clip.read_bytes()
    assert download.headers["content-disposition"].isascii()


def test_a_body_that_is_cut_short_makes_no_job(api, clip):
    reply = api.post("/localize", headers=MULTIPART, content=start_of_file() + clip.read_bytes())
    assert refusal(reply) == (400, "bad_upload")
    assert api.job_files() == []


def test_common_slips_get_advice(api, clip):
    assert refusal(api.post("/localize", content=clip.read_bytes())) == (415, "not_multipart")
    assert "put @ before" in api.post("/localize", files={"video": (None, "meeting.mp4")}).json()["detail"]
    assert "It has `video`" in api.post("/localize", files={"file": b"x"}).json()["detail"]
    assert "one file" in api.post("/localize", files=[("video", b"x"), ("video", b"y")]).json()["detail"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    content=st.lists(st.sampled_from([b"\r\n", b"--", b"--cu", b"\x00", b"video"])).map(b"".join),
    step=st.integers(1, 40),
)
def test_a_file_arrives_intact_however_it_is_split(tmp_path, content, step):
    body = start_of_file() + content + END
    reader = FormReader(MULTIPART["Content-Type"], tmp_path, lambda *_: None)
    reader.feed([body[at : at + step] for at in range(0, len(body), step)])
    reader.finish()
    assert reader.files["video"][0].path.read_bytes() == content


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(at=st.integers(0, 90), removed=st.integers(0, 10), inserted=st.binary(max_size=6))
def test_a_damaged_body_is_read_or_refused(tmp_path, at, removed, inserted):
    body = start_of_file() + b"content" + END
    reader = FormReader(MULTIPART["Content-Type"], tmp_path, lambda *_: None)
    try:
        reader.feed([body[:at] + inserted + body[at + removed :]])
        reader.finish()
    except LipspotError as error:
        assert error.code == "bad_upload"
    finally:
        reader.close()
    assert all(file.path.parent == tmp_path for files in reader.files.values() for file in files)


def test_an_upload_that_stalls_is_given_up(api, monkeypatch):
    async def stalling():
        yield start_of_file() + bytes(2_000_000)
        await anyio.sleep_forever()

    async def post():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(api.app), base_url="http://localhost") as client:
            return await client.post("/localize", headers=MULTIPART, content=stalling())

    monkeypatch.setattr("service.uploads.STALL_SECONDS", 0.2)
    assert refusal(anyio.run(post)) == (408, "upload_stalled")
    assert api.job_files() == []
