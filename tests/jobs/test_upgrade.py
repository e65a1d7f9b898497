"""Data folders that released versions wrote still open. `data_folder.py` writes them."""

import json
import shutil
from pathlib import Path

import pytest

from tests.service.fixtures import ended, localize

FOLDERS = Path(__file__).with_name("data_folders")


def includes(now, then):
    """A later version may add fields, and may change none."""
    if isinstance(then, dict):
        return isinstance(now, dict) and all(name in now and includes(now[name], then[name]) for name in then)
    if isinstance(then, list):
        return len(now) == len(then) and all(map(includes, now, then))
    return now == then


@pytest.mark.parametrize("version", sorted(folder.name for folder in FOLDERS.iterdir()))
def test_an_old_data_folder_opens_and_its_queued_job_runs(cluster, clip, version):
    shutil.copytree(FOLDERS / version, cluster.folder / "data")
    cluster.environment["LIPSPOT_KEEP_VIDEO_DAYS"] = "100000"
    http = cluster.serve(workers=1).http
    jobs = {(job["kind"], job["status"]): job for job in json.loads((FOLDERS / version / "jobs.json").read_text())}

    assert ended(http, jobs.pop(("localize", "queued")))["result"]["speakers"]
    for then in jobs.values():
        assert includes(http.get(f"/jobs/{then['id']}").json(), then)

    localized, rendered = (f"/jobs/{jobs[kind, 'succeeded']['id']}" for kind in ("localize", "render"))
    assert "<v Ada>" in http.get(f"{localized}/result", params={"format": "vtt"}).text
    assert http.get(f"{rendered}/result").content[4:8] == b"ftyp"
    assert http.post(f"{localized}/render", params={"wait": 60}).json()["status"] == "succeeded"
    assert localize(http, clip, model="studio", wait=60).json()["result"]["speakers"]
