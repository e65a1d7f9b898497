"""A real server with an API key, and a headless Chromium that fails a test on any fault in the page."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.cluster import PATIENCE_SECONDS, Cluster
from tests.needs import need
from tests.page.steps import CONVERSATION, KEY, localize

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--use-fake-device-for-media-stream",
]
PATIENCE_MS = 1000 * PATIENCE_SECONDS
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def data_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="package")
def server(data_folder):
    settings = {"LIPSPOT_API_KEY": KEY, "LIPSPOT_MAX_UPLOAD_BYTES": "20000000"}
    with Cluster(data_folder, settings) as cluster:
        yield cluster.serve(workers=1)


@pytest.fixture(scope="package")
def conversation(server):
    """A finished job, for tests that change nothing in it."""
    return localize(server, CONVERSATION)


@pytest.fixture(scope="package")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    need(chromium, "Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def stranger(browser, server):
    """A tab that does not have the key."""
    context = browser.new_context(base_url=str(server.http.base_url), viewport={"width": 1280, "height": 900})
    context.set_default_timeout(PATIENCE_MS)
    page, faults = context.new_page(), []

    def check_request(request):
        if KEY in request.url or urlsplit(request.url).hostname not in (None, "127.0.0.1"):
            faults.append(request.url)

    def check_message(message):
        # The browser logs each reply over 399; breaches of the security policy are what is left.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    page.on("request", check_request)
    page.on("console", check_message)
    page.on("pageerror", lambda error: faults.append(error.stack))
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def page(stranger):
    stranger.add_init_script(f"sessionStorage.setItem('lipspot.key', {KEY!r})")
    return stranger
