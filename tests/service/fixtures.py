"""An API in this process, and real processes, on SQLite and a folder or on Postgres and S3."""

import os
import threading
from contextlib import ExitStack, closing, suppress

import imageio_ffmpeg
import psutil
import pytest
from fastapi.testclient import TestClient

from benchmarks.cluster import DETECTOR_FILES, Cluster, eventually, new_bucket_folder, new_postgres_database
from examples.synthetic import Scene, Talker, Turn
from service.app import create_app
from tests.needs import ROOT, need
from worker.jobs.attempt import Attempt
from worker.jobs.backend import Backend
from worker.limits import Limits
from worker.settings import Settings

EXAMPLES = ROOT / "examples"
TWO_TALKERS = Scene(
    talkers=[Talker("left", x=190, y=200), Talker("right", x=450, y=200, look=1, pitch=200)],
    turns=[Turn("left", 0.3, 2.8), Turn("right", 3.2, 5.8)],
    seconds=6,
)


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    return TWO_TALKERS.write(tmp_path_factory.mktemp("clips") / "meeting.mp4", crf=28)


def localize(http, clip, *, name=None, wait=0, headers=None, **fields):
    files = {"video": (name or clip.name, clip.read_bytes())}
    return http.post("/localize", params={"wait": wait}, files=files, data=fields, headers=headers)


def train(http, name, *, annotation=None, headers=None, **fields):
    files = [
        ("clips", ("training.mp4", (EXAMPLES / "training.mp4").read_bytes())),
        ("annotations", ("training.json", annotation or (EXAMPLES / "training.json").read_bytes())),
    ]
    return http.post("/train", files=files, data={"name": name, "recipe": "paper", **fields}, headers=headers)


def refusal(reply):
    """The status and the code of an error, after checking its form."""
    assert reply.headers["content-type"] == "application/problem+json", reply.text
    body = reply.json()
    assert body["status"] == reply.status_code
    assert body["title"] and body["detail"].endswith(".")
    return reply.status_code, body["code"]


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


class Api(TestClient):
    """A client of an API with no workers. The test runs each job when it likes, as a worker would."""

    def __init__(self, backend):
        super().__init__(create_app(backend), base_url="http://localhost:8000", raise_server_exceptions=False)
        self.backend = backend

    def run(self, reply):
        """Run the job that a POST made, and give it as it then is."""
        assert reply.status_code == 202, reply.text
        while not Attempt(self.backend, reply.json()["id"], threading.Event()).run():
            pass
        return self.get(reply.headers["location"]).json()

    def job_files(self):
        """What is on this machine's disk, but for the database."""
        folder = self.backend.settings.data_dir
        return [name for name in files_in(folder) if name.startswith(("files/jobs/", "scratch/"))]


@pytest.fixture
def open_api(tmp_path, monkeypatch):
    """Opens an `Api` with the given settings and limits."""
    for name in os.environ:
        if name.startswith(("LIPSPOT_", "AWS_")) and not name.startswith(("LIPSPOT_TEST_", *DETECTOR_FILES)):
            monkeypatch.delenv(name)
    with ExitStack() as stack:

        def open_api(**choices):
            limits = Limits(**{name: choices.pop(name) for name in Limits.model_fields if name in choices})
            settings = Settings(**{"data_dir": tmp_path / "data", **choices})
            return stack.enter_context(Api(stack.enter_context(closing(Backend(settings, limits)))))

        yield open_api


@pytest.fixture
def api(open_api):
    return open_api()


@pytest.fixture
def postgres():
    """The settings for an empty database."""
    need("LIPSPOT_TEST_POSTGRES_URL" in os.environ, "PostgreSQL: source .ci/services")
    with new_postgres_database() as environment:
        yield environment


@pytest.fixture
def bucket():
    """The settings for an empty folder in a bucket."""
    need("LIPSPOT_TEST_S3_ENDPOINT" in os.environ, "an S3 server: source .ci/services")
    return new_bucket_folder()


@pytest.fixture(params=["one machine", "postgres and s3"])
def any_api(request, open_api, monkeypatch):
    if request.param != "one machine":
        for name, value in (request.getfixturevalue("postgres") | request.getfixturevalue("bucket")).items():
            monkeypatch.setenv(name, value)
    return open_api()


class Gate:
    """Holds every new ffmpeg at its start while shut, so that a job is still running when a test needs it to be."""

    def __init__(self, folder):
        self._flag = folder / "gate-is-shut"
        self.program = folder / "gated-ffmpeg"
        wait = f'while [ -e "{self._flag}" ]; do sleep 0.05; done'
        self.program.write_text(f'#!/bin/sh\n{wait}\nexec "{imageio_ffmpeg.get_ffmpeg_exe()}" "$@"\n')
        self.program.chmod(0o755)

    def shut(self):
        self._flag.touch()

    def open(self):
        self._flag.unlink(missing_ok=True)

    def held(self, *nodes):
        """Wait until a worker's ffmpeg is held, and give that worker and that ffmpeg."""

        def find():
            for process in (process for node in nodes for process in node.family()):
                with suppress(psutil.NoSuchProcess):
                    parent = process.parent()
                    if str(self.program) in process.cmdline() and parent and "worker" in parent.cmdline():
                        return parent, process
            return None

        return eventually(find)


@pytest.fixture
def gate(tmp_path):
    gate = Gate(tmp_path)
    yield gate
    gate.open()


@pytest.fixture
def cluster(tmp_path, gate):
    with Cluster(tmp_path, {"IMAGEIO_FFMPEG_EXE": str(gate.program)}) as cluster:
        yield cluster
        print(*(node.log for node in cluster.nodes), sep="\n")


def ended(http, job):
    """Wait for the job's end."""
    return http.get(f"/jobs/{job['id']}", params={"wait": 60}).json()
