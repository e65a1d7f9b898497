"""Watching a result, naming its speakers, and taking it away."""

import re

import av
import pytest
from playwright.sync_api import expect

from examples.synthetic.clips import CONVERSATION as SCENE
from tests.exports.results import result_of
from tests.media.scene import ffmpeg
from tests.page.steps import (
    CONVERSATION,
    PHONE,
    button,
    click_lane,
    downloaded,
    localize,
    marked_mouth,
    open_as,
    open_result,
    overflows,
    video_time,
)
from worker.exports.formats import SUFFIXES


def assert_marks_the_mouths(page):
    for speaker, talker, time in [("S1", "left", 2.0), ("S2", "right", 6.0)]:
        click_lane(page, speaker, time / SCENE.seconds)
        assert video_time(page) == pytest.approx(time, abs=0.15)
        assert marked_mouth(page, SCENE.width, SCENE.height) == pytest.approx(SCENE.mouth(talker, time), abs=12)


@pytest.mark.parametrize("window", [{"width": 1500, "height": 600}, PHONE])
def test_a_click_seeks_and_the_speaking_mouth_is_marked(page, conversation, window):
    page.set_viewport_size(window)
    open_result(page, conversation)

    assert_marks_the_mouths(page)
    assert "/video?" in page.locator(".stage video").get_attribute("src")
    expect(page.locator(".lane")).to_have_count(3)
    expect(page.locator(".avatar img")).to_have_count(2)
    assert not overflows(page)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("unknown container.avi", "-c:v mpeg4 -q:v 3 -c:a pcm_s16le"),
        ("unknown picture.mov", "-c:v prores -profile:v 0 -c:a copy"),
        ("unknown sound.mkv", "-c:v copy -c:a ac3"),
        ("second track.mp4", "-map 0:v -map 0:a -map 0:a -c:v copy -filter:a:0 volume=0"),
        ("late start.mkv", "-c copy -output_ts_offset 100"),
    ],
)
def test_what_the_browser_would_get_wrong_is_played_from_a_copy(page, server, tmp_path, name, options):
    ffmpeg("-i", CONVERSATION, *options.split(), tmp_path / name)
    open_result(page, localize(server, tmp_path / name))

    assert "/result?" in page.locator(".stage video").get_attribute("src")
    assert_marks_the_mouths(page)


def test_an_expired_link_is_renewed_and_the_place_is_kept(page, server, conversation):
    links = server.http.get(f"/jobs/{conversation['id']}/links").json()
    stale = links | {"video": links["video"] + "&stale", "expires_at": "2000-01-01T00:00:00Z"}
    page.route("**/links", lambda route: route.fulfill(json=stale), times=1)
    open_result(page, conversation)
    click_lane(page, "S2", 0.75)

    page.locator(".stage video").dispatch_event("error")

    expect(page.locator(".stage.ready video")).to_have_attribute("src", re.compile(r"/video\?token=[^&]+$"))
    assert video_time(page) == pytest.approx(6, abs=0.1)


def test_the_mark_glides_between_points_but_not_across_a_cut(page, conversation):
    places = {"S1": lambda time: (100 + 50 * time, 100) if time < 5 else (400, 150)}
    result = result_of([("S1", 0, 7), (None, 7, 8)], seconds=8, size=(640, 360), places=places, cuts=[4.95])
    open_as(page, conversation, result=result.model_dump(), video_expired=True)

    for time, mouth in [(2.1, (205, 100)), (4.9, (340, 100)), (4.98, (400, 150))]:
        click_lane(page, "S1", time / 8)
        assert marked_mouth(page, 640, 360) == pytest.approx(mouth, abs=1.5)
    button(page, "Next turn: Off screen").click()
    expect(page.get_by_text("Voice off screen")).to_be_visible()
    expect(page.locator(".speaks .ring")).to_have_count(0)


def test_speakers_with_one_name_merge_in_the_exports_and_split_again(page, server):
    open_result(page, localize(server, CONVERSATION))
    for speaker in ("S1", "S2"):
        page.get_by_label(f"Name of speaker {speaker}").fill("<b>Ada</b>")
        page.keyboard.press("Enter")
    expect(page.locator(".lane[data-speaker]")).to_have_count(1)
    expect(page.locator(".marker")).to_have_text("<b>Ada</b>")

    page.get_by_label("Name of speaker S1").fill("Grace")
    page.keyboard.press("Enter")
    expect(page.locator(".marker")).to_have_text(["Grace"])
    page.reload()
    rttm = downloaded(page, page.get_by_role("button", name="RTTM")).path().read_text()
    assert {line.split()[7] for line in rttm.splitlines()} == {"Grace"}

    button(page, "Split into S1, S2").click()
    expect(page.locator(".marker")).to_have_text(["Grace", "S2"])


def test_every_export_is_a_download(page, server, conversation):
    open_result(page, conversation)
    files = [downloaded(page, control) for control in page.locator(".exports button").all()]

    assert {file.suggested_filename: file.path().read_bytes() for file in files} == {
        f"conversation{suffix}": server.http.get(f"/jobs/{conversation['id']}/result?format={format}").content
        for format, suffix in SUFFIXES.items()
    }


def test_both_videos_are_rendered_and_are_there_on_the_next_visit(page, server):
    open_result(page, localize(server, CONVERSATION))
    overlay, reframed = (page.get_by_role("group", name=name) for name in ("Overlay", "Reframed"))
    button(overlay, "Render").click()
    button(reframed, "Render").click()
    expect(button(page, "MP4")).to_have_count(2)
    page.reload()

    for offer, size in [(overlay, (640, 360)), (reframed, (202, 360))]:
        with av.open(downloaded(page, button(offer, "MP4")).path()) as video:
            assert (video.streams.video[0].width, video.streams.video[0].height) == size
    reframed.get_by_role("combobox").select_option("1:1")
    expect(button(reframed, "Render")).to_be_visible()


def test_an_expired_video_still_shows_its_timeline_and_exports(page, conversation):
    open_as(page, conversation, video_expired=True)

    expect(page.get_by_text("The video has expired")).to_be_visible()
    click_lane(page, "S2", 0.75)
    expect(page.locator(".now")).to_contain_text("0:06.0")
    expect(page.locator(".lane.speaks")).to_have_attribute("data-speaker", "S2")
    expect(button(page, "Render").first).to_be_disabled()
    assert downloaded(page, page.get_by_role("button", name="WebVTT")).path().read_text().startswith("WEBVTT")


def test_two_hours_make_a_small_page_that_zooms_to_single_turns(page, conversation):
    turns = [(f"S{1 + k % 3}", 30 * k, 30 * k + 25) for k in range(240)]
    open_as(page, conversation, result=result_of(turns, seconds=7200).model_dump(), video_expired=True)

    click_lane(page, "S1", 0.5)
    button(page, "Next turn: S2").click()
    for _ in range(4):
        button(page, "Zoom in").click()

    expect(page.locator(".now")).to_have_text("1:00:30.0 / 2:00:00.0")
    expect(page.locator(".ruler")).to_contain_text("1:00:30")
    click_lane(page, "S1", 0.3)
    expect(page.locator(".lane.speaks")).to_have_attribute("data-speaker", "S1")
    assert page.locator("*").count() < 300
