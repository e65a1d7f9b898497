"""Who gets in: with a key, and on loopback without one."""

import re
import time

import pytest

from service import links
from tests.service.fixtures import localize, refusal

KEY = "a-long-test-key"
BEARER = {"Authorization": f"Bearer {KEY}"}


@pytest.fixture
def keyed(open_api):
    return open_api(api_key=KEY)


def test_every_route_needs_the_key_but_health_and_the_pages(keyed):
    document = keyed.get("/openapi.json").json()
    open_to_all = set()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            reply = keyed.request(method, re.sub(r"\{\w+\}", "x", path))
            assert (reply.status_code == 401) == ("security" in operation), path
            if reply.status_code != 401 and not path.startswith("/static/"):
                open_to_all.add(path)
    assert {"/healthz", "/readyz"} <= open_to_all <= {"/healthz", "/readyz", "/", "/docs", "/favicon.ico"}


@pytest.mark.parametrize(
    "header", [b"", b"Bearer", b"Bearer wrong", b"Bearer \xe9", KEY.encode(), b"Basic " + KEY.encode()]
)
def test_a_wrong_key_is_refused(keyed, header):
    reply = keyed.get("/jobs", headers={"Authorization": header})
    assert refusal(reply) == (401, "unauthorized")
    assert reply.headers["www-authenticate"] == "Bearer"
    assert KEY not in reply.text


def test_with_a_key_the_server_may_have_any_name(keyed):
    assert keyed.get("/jobs", headers=BEARER | {"Host": "lipspot.example"}).status_code == 200


def test_a_signed_link_opens_one_jobs_video_for_a_while(keyed, clip):
    mine, other = (localize(keyed, clip, headers=BEARER).json()["id"] for _ in range(2))
    link = keyed.get(f"/jobs/{mine}/links", headers=BEARER).json()["video"]
    assert KEY not in link
    assert keyed.get(link).content == clip.read_bytes()

    token = link.partition("token=")[2]
    expired = links.sign(KEY, mine, int(time.time()) - 1)
    for path in [
        f"/jobs/{other}/video?token={token}",
        f"/jobs/{mine}?token={token}",
        f"/jobs/{mine}/links?token={token}",
        f"/jobs/{mine}/video?token={expired}",
        f"/jobs/{mine}/video?token=9{token}",
        f"/jobs/{mine}/video?token=é",
    ]:
        assert keyed.get(path).status_code == 401


@pytest.mark.parametrize("host", ["localhost", "localhost:8000", "127.0.0.1:8000", "[::1]:8000"])
def test_with_no_key_our_own_page_is_served(api, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert api.get("/jobs", headers=headers).status_code == 200


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Host": "other.example:8000"}, "foreign_host"),
        ({"Host": "localhost.other.example"}, "foreign_host"),
        ({"Host": "127.0.0.1.other.example"}, "foreign_host"),
        ({"Origin": "https://other.example"}, "foreign_origin"),
        ({"Origin": "http://localhost:3000"}, "foreign_origin"),
        ({"Origin": "null"}, "foreign_origin"),
        ({"Sec-Fetch-Site": "cross-site"}, "foreign_origin"),
    ],
)
def test_with_no_key_another_site_can_neither_post_nor_read(api, clip, headers, code):
    assert refusal(localize(api, clip, headers=headers)) == (403, code)
    assert refusal(api.get("/jobs", headers=headers)) == (403, code)
    assert api.get("/jobs").json()["jobs"] == []


def test_unknown_routes_and_methods_are_problems_too(api):
    assert refusal(api.get("/nowhere")) == (404, "not_found")
    assert refusal(api.get("/localize")) == (405, "method_not_allowed")
