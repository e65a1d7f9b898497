"""Getting a video in: the key, files, the camera, and what goes wrong."""

import base64
import re

import pytest
from playwright.sync_api import expect

from benchmarks.cluster import Cluster, eventually
from tests.media.scene import ffmpeg
from tests.page.steps import CONVERSATION, KEY, button, choose, downloaded, localize, open_as, video_time

MARKUP = "<img src=x onerror=alert(1)> & 'Zoë'.mp4"


def test_the_keyboard_alone_gets_from_the_key_to_a_playing_result(stranger):
    page, keys = stranger, stranger.keyboard
    page.goto("/")
    expect(page.get_by_label("API key", exact=False).last).to_be_focused()
    keys.type("wrong\n")
    expect(page.get_by_role("alert")).to_have_text("That key is wrong.")
    keys.type(KEY + "\n")

    def tab_to(control):
        expect(control).to_be_visible()
        for _ in range(30):
            if control.evaluate("element => element === document.activeElement"):
                return
            keys.press("Tab")
        pytest.fail("the Tab key does not reach it")

    with page.expect_file_chooser() as chooser:
        tab_to(button(page, "Choose a video"))
        keys.press("Enter")
    chooser.value.set_files(CONVERSATION)
    expect(page.locator(".stage.ready")).to_be_visible()

    tab_to(page.get_by_role("slider", name="Time"))
    keys.press("ArrowDown")
    keys.press("ArrowDown")
    assert video_time(page) == pytest.approx(4.2, abs=0.4)
    keys.press("Space")
    expect(page.locator(".now")).to_contain_text("0:05")
    tab_to(page.get_by_label("Name of speaker S1"))
    keys.type("Ada\n")
    expect(page.locator(".marker[data-speaker=S1]")).to_have_text("Ada")


def test_a_dropped_file_is_localized_and_its_name_stays_text(page):
    page.goto("/")
    drop = """(zone, [name, data]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(atob(data), (letter) => letter.charCodeAt())], name));
        zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.locator(".drop").evaluate(drop, [MARKUP, base64.b64encode(CONVERSATION.read_bytes()).decode()])

    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator(".lane[data-speaker]")).to_have_count(2)
    page.get_by_role("link", name="Jobs").click()
    expect(page.locator(".list strong").first).to_have_text(MARKUP)


def test_a_slow_upload_shows_its_progress_and_can_be_cancelled(page, tmp_path):
    (tmp_path / "slow.mp4").write_bytes(bytes(10_000_000))
    page.goto("/")
    line = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 300_000}
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", line)
    choose(page, tmp_path / "slow.mp4")

    expect(page.locator(".progress")).to_contain_text(re.compile(r"Uploading…[1-9]\d?%"))
    with page.expect_event("requestfailed", lambda request: request.url.endswith("/localize")):
        button(page, "Cancel").click()
    expect(page.get_by_text("slow.mp4")).to_have_count(0)


def test_a_failed_job_says_why(page, conversation):
    error = {"code": "undecodable", "detail": "The picture cannot be decoded."}
    open_as(page, conversation, status="failed", result=None, error=error)
    expect(page.get_by_role("alert")).to_contain_text(error["detail"])


def test_a_recording_is_localized_and_plays(page, server):
    page.context.grant_permissions(["camera", "microphone"])
    page.goto("/")
    button(page, "Record").click()
    button(page, "Start recording").click()
    expect(page.get_by_role("timer")).to_have_text("Recording 0:03")
    camera = page.locator(".mirror").evaluate_handle("video => video.srcObject")
    button(page, "Stop and use").click()

    expect(page.locator(".stage.ready")).to_be_visible()
    job = server.http.get("/jobs/" + page.url.rpartition("/")[2]).json()
    assert re.fullmatch(r"Recording .*\.webm", job["clip_name"])
    length = page.locator(".stage video").evaluate("video => video.duration")
    assert length == pytest.approx(job["result"]["video"]["duration"], abs=0.3)
    assert not camera.evaluate("stream => stream.active")


def test_a_recording_that_cannot_be_sent_can_be_saved(page):
    page.context.grant_permissions(["camera", "microphone"])
    page.route("**/localize", lambda route: route.abort())
    page.goto("/")
    button(page, "Record").click()
    button(page, "Start recording").click()
    expect(page.get_by_role("timer")).to_have_text("Recording 0:01")
    button(page, "Stop and use").click()

    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    assert downloaded(page, button(page, "Save the recording")).path().read_bytes().startswith(b"\x1aE\xdf\xa3")


def test_a_camera_that_is_not_allowed_is_explained(page):
    page.context.grant_permissions([])
    page.goto("/")
    button(page, "Record").click()
    expect(page.get_by_role("alert")).to_contain_text("Allow both for this site")


def test_each_refused_file_gets_its_own_reason(page, tmp_path):
    ffmpeg("-i", CONVERSATION, "-an", "-c", "copy", tmp_path / "mute.mp4")
    (tmp_path / "notes.txt").write_text("not a video")
    (tmp_path / "huge.mp4").write_bytes(bytes(21_000_000))
    page.goto("/")
    choose(page, tmp_path / "mute.mp4", tmp_path / "notes.txt", tmp_path / "huge.mp4")

    expect(page.get_by_role("alert")).to_contain_text(["no sound track", "not a video", "this server takes 20.0 MB"])


@pytest.mark.parametrize(
    ("address", "message"),
    [("jobs/" + "0" * 32, "no such job"), ("models/none", "no such model"), ("nowhere", "no page at this address")],
)
def test_a_dead_link_says_so(page, address, message):
    page.goto(f"/#/{address}")
    expect(page.get_by_role("alert")).to_contain_text(message)


def test_a_waiting_job_outlasts_a_break_and_is_cancelled(stranger, tmp_path):
    page = stranger
    with Cluster(tmp_path) as cluster:
        keyless = cluster.serve(workers=0)
        page.goto(str(keyless.http.base_url))
        choose(page, CONVERSATION)
        expect(page.get_by_role("progressbar", name="Waiting for a worker")).to_be_visible()

        page.context.set_offline(True)
        expect(page.get_by_role("progressbar", name="The server does not answer")).to_be_visible()
        page.context.set_offline(False)
        button(page, "Cancel").click()

        expect(page.get_by_text("This job was cancelled.")).to_be_visible()
        assert [job["status"] for job in keyless.http.get("/jobs").json()["jobs"]] == ["cancelled"]


def test_a_job_is_deleted_only_once_that_is_confirmed(page, server):
    job = localize(server, CONVERSATION, name="old.mp4")
    page.goto("/#/jobs")
    button(page, "Delete old.mp4").click()
    button(page, "Keep").click()
    assert server.http.get(f"/jobs/{job['id']}").status_code == 200

    button(page, "Delete old.mp4").click()
    button(page, "Delete").click()
    expect(page.get_by_text("old.mp4")).to_have_count(0)
    eventually(lambda: server.http.get(f"/jobs/{job['id']}").status_code == 404)
