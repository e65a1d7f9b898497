"""Real lipspot processes on loopback, for the tests and benchmarks that start, stop and kill them."""

import os
import re
import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self, TypeVar

import httpx
import psutil
import sqlalchemy as sa

T = TypeVar("T")
N = TypeVar("N", bound="Node")

DETECTOR_FILES = "LIPSPOT_FACE_MODEL", "LIPSPOT_OVERLAP_MODEL"
LIPSPOT = Path(sys.executable).with_name("lipspot")
PATIENCE_SECONDS = 60.0


def eventually(condition: Callable[[], T | None], *, seconds: float = PATIENCE_SECONDS) -> T:
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not so after {seconds:g} s")
        time.sleep(0.03)
    return value


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def kill(*processes: psutil.Process) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    eventually(lambda: not any(map(is_alive, processes)))


class Node:
    """One `lipspot` command, with its output in a file."""

    def __init__(self, arguments: list[str], environment: Mapping[str, str], log: Path) -> None:
        self._log = log
        with log.open("wb") as output:
            self.popen = subprocess.Popen(
                [LIPSPOT, *arguments], env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        self.process = psutil.Process(self.popen.pid)

    @property
    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def logged(self, pattern: str) -> re.Match[str]:
        """Wait for a line of the log."""

        def search() -> re.Match[str] | None:
            ended = self.popen.poll() is not None
            match = re.search(pattern, self.log)
            if ended and not match:
                raise RuntimeError(f"lipspot ended without logging {pattern!r}:\n{self.log}")
            return match

        return eventually(search)

    def family(self) -> list[psutil.Process]:
        """The process and all that it has started."""
        with suppress(psutil.NoSuchProcess):
            return [self.process, *self.process.children(recursive=True)]
        return []

    def kill_all(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self.process.suspend()  # Or it might start a worker that the list misses.
        kill(*self.family())
        self.popen.wait()


class Server(Node):
    http: httpx.Client

    def connect(self, api_key: str | None) -> None:
        url = self.logged(r"listening on (http://\S+)")[1]
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self.http = httpx.Client(base_url=url, headers=headers, timeout=2 * PATIENCE_SECONDS, trust_env=False)

    def wait_for_workers(self, count: int) -> None:
        eventually(lambda: self.http.get("/readyz").json().get("workers") == count)


class Cluster:
    """Starts processes with the same `LIPSPOT_` settings, and kills what is left of them at the end."""

    def __init__(self, folder: Path, environment: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        # Never the caller's own database or bucket.
        inherited = {
            k: v for k, v in os.environ.items() if k in DETECTOR_FILES or not k.startswith(("LIPSPOT_", "AWS_"))
        }
        self.environment = inherited | dict(environment or {})
        self.nodes: list[Node] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for node in self.nodes:
            node.kill_all()

    def serve(self, *, workers: int, data: str = "data") -> Server:
        server = self._start(Server, ["serve", "--port=0", f"--workers={workers}"], data)
        server.connect(self.environment.get("LIPSPOT_API_KEY"))
        return server

    def worker(self, *, data: str = "data") -> Node:
        return self._start(Node, ["worker"], data)

    def _start(self, kind: type[N], arguments: list[str], data: str) -> N:
        log = self.folder / f"{len(self.nodes)}-{arguments[0]}.log"
        node = kind([*arguments, f"--data-dir={self.folder / data}"], self.environment, log)
        self.nodes.append(node)
        return node


@contextmanager
def new_postgres_database() -> Iterator[dict[str, str]]:
    """The settings for a database of its own on the server that `.ci/services` started."""
    server = sa.make_url(os.environ["LIPSPOT_TEST_POSTGRES_URL"])
    name = f"lipspot_{secrets.token_hex(6)}"
    engine = sa.create_engine(
        server.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT", poolclass=sa.NullPool
    )
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    try:
        yield {"LIPSPOT_DATABASE_URL": server.set(database=name).render_as_string(hide_password=False)}
    finally:
        with engine.connect() as connection:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


def new_bucket_folder() -> dict[str, str]:
    """The settings for a folder of its own on the S3 server that `.ci/services` started."""
    return {
        "LIPSPOT_STORAGE_URL": f"s3://{os.environ['LIPSPOT_TEST_S3_BUCKET']}/{secrets.token_hex(6)}",
        "AWS_ENDPOINT_URL": os.environ["LIPSPOT_TEST_S3_ENDPOINT"],
        "AWS_ACCESS_KEY_ID": os.environ["LIPSPOT_TEST_S3_KEY_ID"],
        "AWS_SECRET_ACCESS_KEY": os.environ["LIPSPOT_TEST_S3_SECRET"],
        "AWS_REGION": "us-east-1",
    }
