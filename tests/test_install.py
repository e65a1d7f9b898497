"""Installed outside the checkout, with no system ffmpeg and no face model given, it trains and localizes over HTTP."""

import subprocess
import sys
from contextlib import ExitStack

import pytest

from benchmarks import cluster as processes
from benchmarks.composing import truth_of
from models.evaluation import count, figures
from models.result import Localization
from tests.needs import ROOT, footage


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    footage("train")
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder / "bin"


def pip(programs, *arguments):
    subprocess.run([programs / "pip", "--quiet", *arguments], check=True, cwd=programs.parent)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_trains_and_localizes(programs, source, tmp_path, monkeypatch):
    pip(programs, "uninstall", "--yes", "lipspot")
    if source == "wheel":
        pip(programs, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    pip(programs, "install", *(tmp_path.glob("*.whl") if source == "wheel" else [f"git+{ROOT.as_uri()}"]))
    monkeypatch.setattr(processes, "LIPSPOT", programs / "lipspot")
    monkeypatch.delenv("LIPSPOT_FACE_MODEL", raising=False)
    monkeypatch.chdir(tmp_path)
    scene = footage("scenes/012.mp4")
    bare = {"PATH": str(programs), "XDG_CACHE_HOME": str(tmp_path)}
    with processes.Cluster(tmp_path, bare) as cluster, ExitStack() as files:
        http = cluster.serve(workers=1).http
        parts = [
            ("annotations" if file.suffix == ".json" else "clips", files.enter_context(file.open("rb")))
            for file in footage("train").iterdir()
        ]
        trained = http.post("/train?wait=110", files=parts, data={"name": "grid"}).json()
        assert trained["result"]["clips"] == 42, trained
        video = {"video": files.enter_context(scene.open("rb"))}
        result = http.post("/localize?wait=110", files=video, data={"model": "grid"}).json()["result"]
    assert result["model"] == "grid"
    assert figures(count(truth_of(scene), Localization.model_validate(result)))["mouth"] >= 90
