"""Runs the API, with its workers beside it."""

import logging
import os
import socket
import sys
from contextlib import closing
from pathlib import Path
from types import FrameType

import uvicorn
from fastapi import FastAPI

from models.errors import LipspotError
from service.app import create_app
from service.guard import is_loopback
from worker.jobs.backend import Backend
from worker.jobs.supervisor import supervised
from worker.limits import Limits
from worker.memory import share_heaps
from worker.settings import Settings

log = logging.getLogger(__name__)

FINISH_REQUESTS_SECONDS = 3
MOST_DEFAULT_WORKERS = 4


def default_workers() -> int:
    """Two at least, so that one long video holds nothing up. Each job keeps about two cores busy."""
    return min(max((os.cpu_count() or 1) // 2, 2), MOST_DEFAULT_WORKERS)


def run_server(settings: Settings, limits: Limits, *, host: str, port: int, workers: int) -> None:
    if not is_loopback(host) and not settings.api_key:
        raise LipspotError(
            "key_needed", f"Other machines could reach {host!r}. Set LIPSPOT_API_KEY, or listen on 127.0.0.1."
        )
    share_heaps()
    logging.getLogger("uvicorn.access").addFilter(_drop_query)
    with _listen(host, port) as listener, closing(Backend(settings, limits)) as backend:
        app = create_app(backend)
        with supervised(_worker_command(settings.data_dir), workers):
            address = f"[{host}]" if ":" in host else host
            log.info("listening on http://%s:%d with %d workers", address, listener.getsockname()[1], workers)
            _Server(app).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        super().__init__(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=FINISH_REQUESTS_SECONDS))
        self._app = app

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Held replies go out at once. Unlike uvicorn's own, this lets `run` return, so the workers get stopped."""
        self._app.state.stopping = self.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such address"
        raise LipspotError(
            "cannot_listen", f"Can't listen on {host}, port {port}: {reason}. Choose another with --host or --port."
        ) from error
    # Connections inherit this. Without it, a reply's body can wait 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _worker_command(data_dir: Path) -> list[str]:
    # -P keeps a folder named `models` or `worker` in the current directory from hiding ours.
    start = "from service.cli import main; main()"
    return [sys.executable, "-P", "-c", start, "worker", "--supervised", f"--data-dir={data_dir}"]


def _drop_query(record: logging.LogRecord) -> bool:
    """A signed link's query is a secret."""
    if isinstance(record.args, tuple):
        record.args = tuple(part.partition("?")[0] if isinstance(part, str) else part for part in record.args)
    return True
