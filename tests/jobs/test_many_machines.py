"""Processes that share Postgres and a bucket, and no disk."""

import os
import random
import subprocess

import anyio
import pytest

from benchmarks.cluster import eventually
from models.errors import LipspotError
from tests.service.fixtures import ended, files_in, localize, refusal, train
from worker.storage import PART_BYTES


def test_two_apis_and_three_workers_of_which_one_never_comes_back(postgres, bucket, cluster, gate, clip, expected):
    cluster.environment |= postgres | bucket | {"LIPSPOT_WORKER_TIMEOUT_SECONDS": "5"}
    workers = [cluster.worker(data=f"worker-{number}") for number in range(3)]
    first, second = (cluster.serve(workers=0, data=f"api-{number}") for number in range(2))
    first.wait_for_workers(3)

    gate.shut()
    jobs = [localize(api.http, clip).json() for api in (first, second) * 3]
    gate.held(workers[0])
    workers[0].kill_all()
    gate.open()

    assert [ended(second.http, job)["result"] for job in jobs] == [expected] * 6
    assert ended(second.http, train(first.http, "studio").json())["status"] == "succeeded"
    assert localize(second.http, clip, model="studio", wait=60).json()["result"]["model"] == "studio"
    assert first.http.get(f"/jobs/{jobs[1]['id']}/video").content == clip.read_bytes()
    assert 'lipspot_jobs_total{kind="localize",status="succeeded"} 7.0' in first.http.get("/metrics").text

    second.wait_for_workers(2)
    for folder in ("api-0", "api-1", "worker-1", "worker-2"):
        eventually(lambda folder=folder: not files_in(cluster.folder / folder))
    secrets = (bucket["AWS_SECRET_ACCESS_KEY"], postgres["LIPSPOT_DATABASE_URL"].split(":")[2].partition("@")[0])
    assert not any(secret in node.log for node in cluster.nodes for secret in secrets)


def test_the_database_crashes_and_comes_back(postgres, cluster, gate, clip, expected):
    cluster.environment |= postgres
    server = cluster.serve(workers=1)
    gate.shut()
    jobs = [localize(server.http, clip).json() for _ in range(2)]
    gate.held(server)

    control = os.environ["LIPSPOT_TEST_POSTGRES_CONTROL"]
    subprocess.run([control, "stop"], check=True)
    try:
        assert refusal(localize(server.http, clip)) == (503, "database_unavailable")
        assert "database" in server.http.get("/readyz").json()["detail"]
        assert server.http.get("/healthz").status_code == 200
        gate.open()
        server.logged("waiting for the database")
    finally:
        subprocess.run([control, "start"], check=True)

    assert [ended(server.http, job)["result"] for job in jobs] == [expected] * 2
    assert server.log.count(": started") == 2
    assert len(list((cluster.folder / "data/files/jobs").iterdir())) == 2


def test_a_large_file_goes_in_and_out_in_parts(any_api, tmp_path):
    content = random.Random(0).randbytes(2 * PART_BYTES + 123)
    (tmp_path / "large").write_bytes(content)
    storage = any_api.backend.storage
    storage.move_in("jobs/a/large", tmp_path / "large")
    storage.write("jobs/ab/neighbour", b"stays")

    async def streamed():
        return b"".join([chunk async for chunk in storage.stream("jobs/a/large", 5, len(content))])

    assert anyio.run(streamed) == content[5:]
    with storage.local_file("jobs/a/large") as path:
        assert path.read_bytes() == content

    storage.delete_folder("jobs/a")
    with pytest.raises(LipspotError, match="not in the storage"):
        storage.read("jobs/a/large")
    assert storage.read("jobs/ab/neighbour") == b"stays"
