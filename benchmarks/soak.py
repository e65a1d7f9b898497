"""Posts jobs to real processes while one of them is killed every few seconds, then counts what went wrong.

python -m benchmarks.soak sqlite
source .ci/services; python -m benchmarks.soak postgres; stop_services
"""

import argparse
import random
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.cluster import Cluster, eventually, is_alive, kill, new_bucket_folder, new_postgres_database
from examples.synthetic import Scene, Talker, Turn

SCENE = Scene([Talker("only", x=160, y=130)], [Turn("only", 0.2, 9.8)], seconds=10, width=320, height=240)
WORKERS = 2
CLIENTS = 3
SECONDS_BETWEEN_KILLS = (1.0, 3.0)
VICTIMS = ("worker", "worker", "ffmpeg", "ffmpeg", "API", "everything")
LONGEST_SECONDS = 1200


class Soak:
    def __init__(self, cluster: Cluster, clip: bytes, seed: int) -> None:
        self.kills: Counter[str] = Counter()
        self.server = cluster.serve(workers=WORKERS)
        self._cluster = cluster
        self._clip = clip
        self._random = random.Random(seed)
        self._deadline = time.monotonic() + LONGEST_SECONDS

    def run_job(self, key: str) -> tuple[set[str], dict[str, Any]]:
        """Post a job as a careful client does, again after every failure. Gives each id it was told, and the end."""
        ids = set()
        while time.monotonic() < self._deadline:
            with suppress(httpx.TransportError):
                reply = self.server.http.post(
                    "/localize", params={"wait": 2}, files={"video": self._clip}, headers={"Idempotency-Key": key}
                )
                job = reply.raise_for_status().json()
                ids.add(job["id"])
                if reply.status_code == 200:
                    return ids, job
            time.sleep(0.1)
        return ids, {"status": "lost", "result": None}

    def keep_killing(self, done: threading.Event) -> None:
        while not done.wait(self._random.uniform(*SECONDS_BETWEEN_KILLS)):
            victim = self._random.choice(VICTIMS)
            with suppress(TimeoutError):
                self._kill(victim)
                self.kills[victim] += 1

    def _kill(self, victim: str) -> None:
        if victim in ("worker", "ffmpeg"):
            kill(self._random.choice(eventually(lambda: self._processes(victim), seconds=3)))
            return
        if victim == "API":
            kill(self.server.process)
        else:
            self.server.kill_all()
        self.server = self._cluster.serve(workers=WORKERS)

    def _processes(self, victim: str) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            if victim == "worker":
                return list(filter(is_alive, self.server.process.children()))
            return [process for process in self.server.family() if "ffmpeg" in process.name()]
        return []


def soak(cluster: Cluster, *, jobs: int, seed: int) -> bool:
    run = Soak(cluster, SCENE.write(cluster.folder / "clip.mp4").read_bytes(), seed)
    _, reference = run.run_job("with no fault")
    assert reference["result"]["speakers"], reference

    started, done = time.monotonic(), threading.Event()
    with ThreadPoolExecutor(1) as killer, ThreadPoolExecutor(CLIENTS) as clients:
        killing = killer.submit(run.keep_killing, done)
        try:
            outcomes = list(clients.map(run.run_job, map(str, range(jobs))))
        finally:
            done.set()
        killing.result()
    seconds = time.monotonic() - started

    http = run.server.http
    listed = {job["id"] for job in http.get("/jobs", params={"limit": 1000}).json()["jobs"]} - {reference["id"]}
    told = {job_id for ids, _ in outcomes for job_id in ids}
    counted = http.get("/metrics").text.partition('lipspot_jobs_total{kind="localize",status="succeeded"}')[2]
    succeeded = [http.get(f"/jobs/{job['id']}").json() for _, job in outcomes if job["status"] == "succeeded"]
    with suppress(TimeoutError):
        eventually(lambda: not _stray_files(cluster, listed | {reference["id"]}), seconds=10)
    faults = {
        "lost": len(told - listed) + sum(job["status"] == "lost" for _, job in outcomes),
        "failed": sum(job["status"] in ("failed", "cancelled") for _, job in outcomes),
        "doubled": max(len(listed | told) - jobs, int(float(counted.split()[0])) - 1 - len(succeeded)),
        "different": sum(job["result"] != reference["result"] for job in succeeded),
        "stray files": len(_stray_files(cluster, listed | {reference["id"]})),
    }
    log = "".join(node.log for node in cluster.nodes)
    print(f"{jobs} jobs in {seconds:.0f} s; {run.kills.total()} kills: {dict(run.kills)}")
    retries = log.count("started, try") - log.count("started, try 1")
    print(f"{retries} tries after a crash, {log.count('handed back')} hand-backs")
    print(", ".join(f"{count} {name}" for name, count in faults.items()))
    for code, count in Counter(job["error"]["code"] for _, job in outcomes if job.get("error")).items():
        print(f"{count} failed with {code}")
    return not any(faults.values())


def _stray_files(cluster: Cluster, job_ids: set[str]) -> list[Path]:
    """Files on this machine's disk that belong to no job."""
    data = cluster.folder / "data"
    in_transit = [path for path in data.glob("scratch/**/*") if path.is_file()]
    return in_transit + [folder for folder in data.glob("files/jobs/*") if folder.name not in job_ids]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("database", choices=["sqlite", "postgres"], help="postgres also keeps the files in S3")
    parser.add_argument("--jobs", type=int, default=300, choices=range(1, 1000), metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="lipspot-soak-"))
    with ExitStack() as stack:
        environment = {}
        if arguments.database == "postgres":
            environment = stack.enter_context(new_postgres_database()) | new_bucket_folder()
        clean = soak(stack.enter_context(Cluster(folder, environment)), jobs=arguments.jobs, seed=arguments.seed)
    if not clean:
        sys.exit(f"The logs and the data are in {folder}.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
