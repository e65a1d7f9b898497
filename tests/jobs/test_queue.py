"""Workers share the queue, stop when told, and survive a full disk."""

import resource
import sys

import pytest

from benchmarks.cluster import eventually, is_alive
from tests.service.fixtures import ended, files_in, localize, refusal, train


def test_a_slow_job_holds_up_no_other_and_stops_when_cancelled_or_deleted(cluster, gate, clip, expected):
    server = cluster.serve(workers=2)
    for method, route in [("POST", "/cancel"), ("DELETE", "")]:
        gate.shut()
        slow = localize(server.http, clip).json()
        _, ffmpeg = gate.held(server)
        ffmpeg.suspend()
        gate.open()

        assert [localize(server.http, clip, wait=60).json()["result"] for _ in range(2)] == [expected] * 2
        assert server.http.get(f"/jobs/{slow['id']}").json()["status"] == "running"

        assert server.http.request(method, f"/jobs/{slow['id']}{route}").is_success
        server.logged(f"job {slow['id']}: stopped")
        assert not is_alive(ffmpeg)
        assert not (cluster.folder / "data/files/jobs" / slow["id"] / "result.json").exists()
    assert "starting another" not in server.log


def test_two_trainings_that_race_for_a_name_leave_one_model(cluster, gate):
    server = cluster.serve(workers=2)
    gate.shut()
    jobs = [train(server.http, "studio").json() for _ in range(2)]
    eventually(lambda: len(server.http.get("/jobs", params={"status": "running"}).json()["jobs"]) == 2)
    gate.open()

    loser, winner = sorted((ended(server.http, job) for job in jobs), key=lambda job: job["status"])
    assert (loser["error"]["code"], winner["status"]) == ("model_exists", "succeeded")
    stored = [model for model in server.http.get("/models").json()["models"] if not model["shipped"]]
    assert [(model["name"], model["job"]) for model in stored] == [("studio", winner["id"])]


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file sizes")
def test_with_no_room_uploads_are_refused_and_jobs_wait(cluster, gate, clip, expected):
    server, worker = cluster.serve(workers=0), cluster.worker()
    gate.shut()
    job = localize(server.http, clip).json()
    gate.held(worker)
    before = files_in(cluster.folder / "data/files/jobs")

    def leave_room(size):
        for node in (server, worker):
            node.process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    leave_room(30_000)  # Less than the clip, and than the database.
    reply = localize(server.http, clip)
    assert refusal(reply) == (507, "disk_full")
    assert str(cluster.folder) not in reply.text
    assert files_in(cluster.folder / "data/files/jobs") == before
    gate.open()
    worker.logged(f"job {job['id']}: waiting for the database")

    leave_room(resource.RLIM_INFINITY)
    assert ended(server.http, job)["result"] == expected
    assert localize(server.http, clip, wait=60).json()["result"] == expected
    eventually(lambda: not files_in(cluster.folder / "data/scratch"))


def test_a_job_that_was_given_to_a_worker_and_never_started_is_queued_again(cluster, api, clip, expected):
    worker_id = cluster.worker().logged(r"worker (\S+): ready")[1]
    add = api.backend.queue.add

    def add_as_taken(connection, job_id):
        add(connection, job_id)
        connection.exec_driver_sql("UPDATE workflow_status SET status = 'PENDING', executor_id = ?", (worker_id,))

    api.backend.queue.add = add_as_taken
    assert localize(api, clip, wait=60).json()["result"] == expected
