"""Real processes are killed in the middle of a job, and the job is not lost."""

import signal
import sqlite3
from contextlib import closing, contextmanager

import psutil
import pytest

from benchmarks.cluster import eventually, is_alive, kill
from tests.service.fixtures import ended, files_in, localize
from worker.scratch import locked


def start_held_job(server, gate, clip, *nodes):
    """Gives the job, its worker and its ffmpeg."""
    gate.shut()
    return localize(server.http, clip).json(), *gate.held(server, *nodes)


def assert_tidy(cluster):
    eventually(lambda: not files_in(cluster.folder / "data/scratch"))


def test_killing_ffmpeg_or_a_worker_changes_no_result(cluster, gate, clip, expected):
    server = cluster.serve(workers=1)
    job, worker, ffmpeg = start_held_job(server, gate, clip)
    kill(ffmpeg)
    gate.open()
    assert ended(server.http, job)["result"] == expected
    assert f"job {job['id']}: started, try 2" in server.log

    job, worker, ffmpeg = start_held_job(server, gate, clip)
    kill(worker)
    eventually(lambda: not is_alive(ffmpeg))
    gate.open()
    assert ended(server.http, job)["result"] == expected
    assert f"job {job['id']}: started, try 2" in server.log
    assert_tidy(cluster)


@pytest.mark.parametrize("victims", ["the API", "everything"])
def test_jobs_go_on_after_a_restart(cluster, gate, clip, expected, victims):
    server = cluster.serve(workers=1)
    running, _, _ = start_held_job(server, gate, clip)
    queued = localize(server.http, clip).json()
    family = server.family()
    if victims == "the API":
        kill(server.process)
    else:
        server.kill_all()
    eventually(lambda: not any(map(is_alive, family)))

    gate.open()
    server = cluster.serve(workers=1)
    assert [ended(server.http, job)["result"] for job in (running, queued)] == [expected, expected]
    assert_tidy(cluster)


def test_a_job_that_kills_its_worker_fails_after_three_tries(cluster, gate, clip, expected):
    server = cluster.serve(workers=1)
    gate.shut()
    deadly = localize(server.http, clip).json()
    for _ in range(3):
        kill(gate.held(server)[0])
    harmless = localize(server.http, clip).json()
    gate.open()

    job = ended(server.http, deadly)
    assert (job["status"], job["error"]["code"]) == ("failed", "worker_died")
    assert ended(server.http, harmless)["result"] == expected
    assert server.log.count(f"job {deadly['id']}: started") == 3


def test_a_frozen_worker_loses_its_job_and_then_works_on(cluster, gate, clip, expected):
    cluster.environment["LIPSPOT_WORKER_TIMEOUT_SECONDS"] = "3"
    server, frozen = cluster.serve(workers=0), cluster.worker()
    job, _, _ = start_held_job(server, gate, clip, frozen)
    with frozen_holding_no_lock(frozen, cluster):
        gate.open()
        other = cluster.worker()
        done = ended(server.http, job)
        assert done["result"] == expected
        other.kill_all()

    assert localize(server.http, clip, wait=60).json()["result"] == expected
    assert ended(server.http, job) == done
    assert f"job {job['id']}: succeeded" not in frozen.log


def test_sigterm_hands_a_job_back_without_counting_a_try(cluster, gate, clip, expected):
    server, leaving = cluster.serve(workers=0), cluster.worker()
    job, _, ffmpeg = start_held_job(server, gate, clip, leaving)
    leaving.popen.send_signal(signal.SIGTERM)
    assert leaving.popen.wait(60) == 0
    assert not is_alive(ffmpeg)
    assert server.http.get(f"/jobs/{job['id']}").json()["status"] == "queued"
    assert server.http.get("/readyz").status_code == 503

    gate.open()
    successor = cluster.worker()
    assert ended(server.http, job)["result"] == expected
    assert f"job {job['id']}: started, try 1" in successor.log


@contextmanager
def frozen_holding_no_lock(node, cluster):
    """Processes that share a data folder take turns at it, so one that froze in its turn would stop the others."""
    data = cluster.folder / "data"
    with locked(data / "scratch"), closing(sqlite3.connect(data / "lipspot.sqlite", timeout=60)) as database:
        database.execute("BEGIN IMMEDIATE")
        node.process.suspend()
        eventually(lambda: node.process.status() == psutil.STATUS_STOPPED)
    yield
    node.process.resume()


def test_a_worker_that_finds_no_ffmpeg_takes_no_job(cluster, clip):
    # As when the trial run by which imageio-ffmpeg finds it is killed.
    (cluster.folder / "sitecustomize.py").write_text(
        "import imageio_ffmpeg._utils\nimageio_ffmpeg._utils._is_valid_exe = lambda exe: False\n"
    )
    server = cluster.serve(workers=0)
    job = localize(server.http, clip).json()
    del cluster.environment["IMAGEIO_FFMPEG_EXE"]
    cluster.environment["PYTHONPATH"] = str(cluster.folder)
    assert cluster.worker().popen.wait(60) == 1
    assert server.http.get(f"/jobs/{job['id']}").json()["status"] == "queued"
