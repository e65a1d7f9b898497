"""`lipspot serve` as a real process."""

import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.cluster import DETECTOR_FILES, LIPSPOT, eventually, is_alive
from tests.service.fixtures import files_in, localize

HEAD = b"POST /localize HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=cut\r\n%b\r\n\r\n"
FILE = b'--cut\r\nContent-Disposition: form-data; name="video"; filename="a.mp4"\r\n\r\n'


def connect(server):
    return socket.create_connection((server.http.base_url.host, server.http.base_url.port), timeout=60)


def test_it_serves_and_ctrl_c_stops_everything(cluster, gate, clip):
    server = cluster.serve(workers=2)
    reply = localize(server.http, clip, wait=60)
    assert (reply.status_code, reply.json()["status"]) == (200, "succeeded")
    server.logged(f"job {reply.json()['id']}: succeeded")

    gate.shut()
    with ThreadPoolExecutor() as pool:
        held = pool.submit(localize, server.http, clip, wait=60)
        gate.held(server)
        family = server.family()
        server.popen.send_signal(signal.SIGINT)
        assert held.result().status_code == 202
    assert server.popen.wait(60) == 0
    eventually(lambda: not any(map(is_alive, family)))
    assert "Traceback" not in server.log
    assert list((cluster.folder / "data/scratch").iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "environment", "advice"),
    [
        (["--host", "0.0.0.0"], {}, "LIPSPOT_API_KEY"),
        (["--host", "0.0.0.0"], {"LIPSPOT_API_KEY": ""}, "LIPSPOT_API_KEY"),
        ([], {"LIPSPOT_KEEP_VIDEO_DAYS": "a week"}, "LIPSPOT_KEEP_VIDEO_DAYS"),
        ([], {"LIPSPOT_DATABASE_URL": "mysql://ada:hunter2@localhost/db"}, "LIPSPOT_DATABASE_URL"),
        ([], {"LIPSPOT_DATABASE_URL": "postgresql://ada:my@hunter2@localhost/db"}, "%40"),
        ([], {"LIPSPOT_STORAGE_URL": "hunter2"}, "LIPSPOT_STORAGE_URL"),
    ],
)
def test_it_refuses_to_start_with_a_sentence(cluster, arguments, environment, advice):
    command = [LIPSPOT, "serve", "--port=0", f"--data-dir={cluster.folder / 'data'}", *arguments]
    run = subprocess.run(command, env=cluster.environment | environment, capture_output=True, text=True, timeout=90)
    assert run.returncode == 2
    assert advice in run.stderr
    assert "Traceback" not in run.stderr and "hunter2" not in run.stderr


def test_the_key_is_checked_before_the_body_and_never_logged(cluster, clip):
    cluster.environment["LIPSPOT_API_KEY"] = "a-long-test-key"
    server = cluster.serve(workers=0)
    with connect(server) as connection:
        connection.sendall(HEAD % b"Content-Length: 1000000\r\nExpect: 100-continue")
        assert connection.recv(100).startswith(b"HTTP/1.1 401")

    link = server.http.get(localize(server.http, clip).headers["location"] + "/links").json()["video"]
    assert server.http.get(link, headers={"Authorization": ""}).status_code == 200
    server.logged("/video ")
    assert "a-long-test-key" not in server.log and link.partition("token=")[2] not in server.log


def test_uploads_that_are_too_large_or_break_off_leave_nothing(cluster):
    cluster.environment["LIPSPOT_MAX_UPLOAD_BYTES"] = "5000000"
    server = cluster.serve(workers=0)
    scratch = cluster.folder / "data/scratch"

    with connect(server) as connection:  # Refused on its headers alone.
        connection.sendall(HEAD % b"Content-Length: 9000000000")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")

    with connect(server) as connection:  # Refused while its one endless chunk is still coming.
        connection.sendall(HEAD % b"Transfer-Encoding: chunked" + b"ffffffff\r\n" + FILE + bytes(7_000_000))
        assert connection.recv(100).startswith(b"HTTP/1.1 413")

    with connect(server) as connection:
        connection.sendall(HEAD % b"Content-Length: 4000000" + FILE + bytes(2_000_000))
        eventually(lambda: files_in(scratch))
    eventually(lambda: not files_in(scratch))
    assert server.http.get("/jobs").json()["jobs"] == []
    assert "Traceback" not in server.log


def test_no_library_sets_up_telemetry(cluster):
    home = cluster.folder / "home"
    home.mkdir()
    cluster.environment.pop("ORT_DISABLE_TELEMETRY", None)
    cluster.environment |= {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    cluster.environment |= dict.fromkeys(DETECTOR_FILES, str(home / "none"))
    cluster.serve(workers=1).wait_for_workers(1)
    assert files_in(home) == []  # ONNX Runtime would keep a device id here.
