"""The manual's examples run, and it lists every setting."""

import json
import re
import shutil
import subprocess

from tests.needs import ROOT, need
from worker.settings import Settings


def test_the_examples_of_the_api_page_run(cluster):
    need(shutil.which("curl") and shutil.which("jq"), "curl and jq")
    server = cluster.serve(workers=1)
    (cluster.folder / "examples").symlink_to(ROOT / "examples")
    examples = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL))
    script = 'curl() { command curl --fail --noproxy "*" "$@"; }\n' + examples
    script = script.replace("localhost:8000", f"localhost:{server.http.base_url.port}")
    run = subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=cluster.folder, capture_output=True, text=True)

    assert run.returncode == 0, run.stderr
    assert "<v Ada>" in run.stdout
    assert len(json.loads((cluster.folder / "job.json").read_text())["result"]["speakers"]) == 2
    assert (cluster.folder / "vertical.mp4").read_bytes()[4:8] == b"ftyp"
    assert [model["name"] for model in server.http.get("/models").json()["models"]] == ["default", "paper", "studio"]


def test_the_deployment_page_lists_every_setting():
    page = (ROOT / "docs/deployment.md").read_text()
    assert [name for name in Settings.model_fields if f"| `LIPSPOT_{name.upper()}` |" not in page] == []
