"""Training with nothing but the page, and looking at a model."""

import json

import pytest
from playwright.sync_api import expect

from benchmarks.cluster import eventually
from tests.media.scene import ffmpeg
from tests.page.steps import CONVERSATION, PHONE, TRAINING, button, choose, downloaded, overflows

TRUE_MOUTH = json.loads(TRAINING.with_suffix(".json").read_text())["mouth"]
WIDTH = 320


def shown_box(page):
    """x, y, width and height in the clip's pixels."""
    box, still = page.locator(".box").bounding_box(), page.locator(".still").bounding_box()
    sides = (box["x"] - still["x"], box["y"] - still["y"], box["width"], box["height"])
    return [side * WIDTH / still["width"] for side in sides]


def drag(page, start, end):
    page.locator(".still").scroll_into_view_if_needed()
    still = page.locator(".still").bounding_box()
    for (x, y), press in [(start, page.mouse.down), (end, page.mouse.up)]:
        page.mouse.move(still["x"] + x * still["width"] / WIDTH, still["y"] + y * still["width"] / WIDTH, steps=3)
        press()


def test_a_model_is_trained_from_the_proposed_box_and_then_used(page, server):
    page.goto("/#/train")
    choose(page, TRAINING)
    expect(page.get_by_text("The box follows this face through the clip")).to_be_visible()
    assert shown_box(page) == pytest.approx(list(TRUE_MOUTH.values()), abs=10)

    page.get_by_label("Model name").fill("default")
    button(page, "Train").click()
    expect(page.get_by_role("alert")).to_contain_text("a model named default already")
    page.get_by_label("Model name").fill("café")
    button(page, "Train").click()
    expect(page.locator(".figures")).to_contain_text("Samples fitted")

    page.get_by_role("link", name="Use this model").click()
    expect(page.get_by_label("Model")).to_have_value("café")
    choose(page, CONVERSATION)
    page.get_by_role("link", name="café", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("café")
    expect(page.locator(".figures")).to_contain_text("Samples fitted")

    button(page, "Delete").click()
    button(page.get_by_role("dialog"), "Delete").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Models")
    assert server.http.get("/models/café").status_code == 404


def test_a_box_is_drawn_moved_and_sized_by_pointer_or_keys_and_is_what_is_sent(page, tmp_path):
    ffmpeg("-i", TRAINING, "-t", "1", "-vf", "drawbox=c=gray:t=fill", tmp_path / "no face.mp4")
    page.set_viewport_size(PHONE)
    page.goto("/#/train")
    choose(page, tmp_path / "no face.mp4")
    page.get_by_label("Model name").fill("masks")
    button(page, "Train").click()
    expect(page.get_by_role("alert")).to_contain_text("Drag a box over the mouth in no face.mp4")

    page.locator(".still").press("ArrowUp")
    expect(page.locator(".box")).to_be_visible()
    drag(page, (100, 80), (40, 40))
    assert shown_box(page) == pytest.approx([40, 40, 60, 40], abs=1.5)
    drag(page, (70, 60), (170, 160))
    drag(page, (202, 182), (212, 192))
    assert shown_box(page) == pytest.approx([140, 140, 70, 50], abs=1.5)
    for key in 5 * ["ArrowLeft", "Shift+ArrowUp"]:
        page.keyboard.press(key)
    assert shown_box(page) == pytest.approx([130, 140, 70, 40], abs=1.5)
    assert not overflows(page)

    page.evaluate("""() => { XMLHttpRequest.prototype.send = new Proxy(XMLHttpRequest.prototype.send, {
        apply: (send, xhr, [body]) => body ? (window.sent = body.get("annotations")) : send.call(xhr) }) }""")
    button(page, "Train").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    (annotation,) = json.loads(eventually(lambda: page.evaluate("window.sent?.text()")))
    assert annotation["clip"] == "no face.mp4"
    assert annotation["mouth"] == pytest.approx({"x": 130, "y": 140, "width": 70, "height": 40}, abs=1.5)


def test_a_clip_that_the_browser_cannot_play_gets_a_still_and_may_share_its_name(page, tmp_path):
    ffmpeg("-i", TRAINING, "-t", "1", "-c:v", "wmv2", "-q:v", "2", "-c:a", "wmav2", tmp_path / "clip.wmv")
    page.goto("/#/train")
    choose(page, tmp_path / "clip.wmv", tmp_path / "clip.wmv")

    expect(page.locator(".box:visible")).to_have_count(2)
    expect(page.locator(".clip strong")).to_have_text(["clip.wmv", "2 clip.wmv"])
    assert page.locator(".still img").first.evaluate("image => image.decode().then(() => image.naturalWidth)") == WIDTH


@pytest.mark.parametrize("name", ["default", "paper"])
def test_a_models_page_plots_every_sample_and_the_density(page, server, name):
    plot = server.http.get(f"/models/{name}/plot").json()
    page.set_viewport_size(PHONE)
    page.goto(f"/#/models/{name}")

    for kind in ("kept", "dropped"):
        assert page.locator(f".dots.{kind}").first.get_attribute("d").count("M") == len(plot[kind])
    expect(page.locator(".plot .title")).to_have_text(2 * [plot["audio_label"], plot["visual_label"]])
    expect(page.locator(".plot image:visible")).to_have_count(2)
    assert not overflows(page)


def test_a_downloaded_model_can_be_uploaded(page, server, tmp_path):
    page.goto("/#/models/paper")
    downloaded(page, button(page, "Download")).save_as(tmp_path / "my copy.json")
    page.get_by_role("link", name="Models").click()
    choose(page, tmp_path / "my copy.json")

    expect(page.get_by_role("heading", level=1)).to_have_text("my-copy")
    assert server.http.get("/models/my-copy").json() == server.http.get("/models/paper").json()
