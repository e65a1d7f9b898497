"""The page's own files and routes."""

import base64

import httpx
import pytest
from playwright.sync_api import expect

from tests.page.steps import CONVERSATION, PHONE, localize, overflows


@pytest.fixture(scope="module")
def keyless(server):
    with httpx.Client(base_url=server.http.base_url, trust_env=False) as client:
        yield client


@pytest.mark.parametrize("path", ["/", "/docs", "/favicon.ico", "/static/main.js", "/static/index.html"])
def test_the_page_needs_no_key_and_may_load_only_its_own_files(keyless, path):
    reply = keyless.get(path)

    assert reply.status_code == 200
    policy = reply.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy and "http" not in policy
    assert keyless.get(path, headers={"If-None-Match": reply.headers["etag"]}).status_code == 304


@pytest.mark.parametrize("path", ["missing.js", "", "lib", "%2e%2e/app.py", "%00", "x" * 300])
def test_nothing_else_is_served_from_the_folder(keyless, path):
    reply = keyless.get(f"/static/{path}")
    assert (reply.status_code, reply.json()["code"]) == (404, "not_found")


def test_the_pages_tools_need_the_key(keyless, conversation):
    for path in ("/limits", f"/jobs/{conversation['id']}/faces", "/models/default/plot"):
        assert keyless.get(path).status_code == 401
    assert keyless.post("/proposals").status_code == 401


def test_faces_go_by_original_id_and_leave_with_the_job(server, data_folder):
    job = localize(server, CONVERSATION)
    server.http.patch(f"/jobs/{job['id']}/speakers", json={"S1": "Ada", "S2": "Ada"})

    faces = server.http.get(f"/jobs/{job['id']}/faces").json()
    assert sorted(faces) == ["S1", "S2"]
    assert base64.b64decode(faces["S1"].removeprefix("data:image/jpeg;base64,")).startswith(b"\xff\xd8")
    assert server.http.get(f"/jobs/{job['id']}/faces").json() == faces
    assert list(data_folder.glob(f"**/{job['id']}/videos/faces.json"))
    server.http.delete(f"/jobs/{job['id']}")
    assert not list(data_folder.glob(f"**/{job['id']}"))


def test_the_reference_has_every_route_and_needs_no_key(stranger, keyless):
    paths = keyless.get("/openapi.json").json()["paths"]
    stranger.set_viewport_size(PHONE)
    stranger.goto("/docs#localize")

    expect(stranger.locator(".method")).to_have_count(sum(map(len, paths.values())))
    expect(stranger.locator("details[open]")).to_contain_text("curl -X POST -F video=@FILE")
    expect(stranger.locator("details[open]")).to_contain_text("audio_track")
    stranger.locator("details[open]").get_by_role("link", name="JobReply").first.click()
    expect(stranger.locator("#JobReply table")).to_be_visible()
    assert not overflows(stranger)
