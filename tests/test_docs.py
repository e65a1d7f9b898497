"""The docs' shell examples run, and their links lead somewhere."""

import os
import re
import shutil
import subprocess

import pytest

from benchmarks.cluster import LIPSPOT, Cluster
from tests.needs import ROOT, need
from worker.settings import Settings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNABLE = ["README.md", "docs/api.md", "docs/command-line.md", "docs/outputs.md", "docs/training.md"]


@pytest.mark.parametrize("page", RUNNABLE)
def test_the_examples_run(page, tmp_path):
    need(shutil.which("curl") and shutil.which("jq"), "curl and jq")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    script = "".join(block for block in blocks if not re.search(r"^(make|pip|\. ) ?", block, re.MULTILINE))
    assert script
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    with Cluster(tmp_path) as cluster:
        if "localhost:8000" in script:
            server = cluster.serve(workers=1)
            script = script.replace("localhost:8000", f"127.0.0.1:{server.http.base_url.port}")
        environment = cluster.environment | {"PATH": f"{LIPSPOT.parent}{os.pathsep}{os.environ['PATH']}"}
        strict = 'set -euo pipefail; curl() { command curl --fail-with-body --noproxy "*" "$@"; }\n'
        done = subprocess.run(
            ["bash", "-c", strict + script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr
    assert '"status":"failed"' not in done.stdout.replace(" ", "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_deployment_page_lists_every_setting():
    page = (ROOT / "docs/deployment.md").read_text()
    assert [name for name in Settings.model_fields if f"| `LIPSPOT_{name.upper()}` |" not in page] == []
