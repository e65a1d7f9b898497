"""What several tests do to the server or on the page."""

from playwright.sync_api import expect

from tests.needs import ROOT

KEY = "a-key-for-the-tests-of-the-page"
CONVERSATION = ROOT / "examples" / "conversation.mp4"
TRAINING = ROOT / "examples" / "training.mp4"
PHONE = {"width": 360, "height": 740}


def localize(server, path, *, name=None):
    job = server.http.post("/localize?wait=120", files={"video": (name or path.name, path.read_bytes())}).json()
    assert job["status"] == "succeeded", job
    return job


def choose(page, *files):
    page.locator("input[type=file]").set_input_files(files)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_result(page, job):
    page.goto(f"/#/jobs/{job['id']}")
    expect(page.locator(".stage.ready")).to_be_visible()


def open_as(page, job, **changes):
    """Open a job as if the server gave these fields for it."""
    page.route(f"**/jobs/{job['id']}", lambda route: route.fulfill(json=job | changes))
    page.goto(f"/#/jobs/{job['id']}")


def click_lane(page, speaker, share):
    lane = page.locator(f".lane[data-speaker={speaker}] canvas")
    lane.click(position={"x": share * lane.bounding_box()["width"], "y": 10})


def video_time(page):
    return page.locator(".stage video").evaluate("video => video.currentTime")


def marked_mouth(page, width, height):
    """The centre of the ring in the clip's pixels, measured against where the browser draws the picture."""
    ring, video = page.locator(".speaks .ring").bounding_box(), page.locator(".stage video").bounding_box()
    scale = min(video["width"] / width, video["height"] / height)
    x = ring["x"] + ring["width"] / 2 - video["x"] - video["width"] / 2
    y = ring["y"] + ring["height"] / 2 - video["y"] - video["height"] / 2
    return width / 2 + x / scale, height / 2 + y / scale


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
