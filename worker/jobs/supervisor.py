"""Keeps a number of worker processes running beside the API."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

log = logging.getLogger(__name__)

SHORTEST_LIFE_SECONDS = 2.0  # A worker that can't start is not started again in a tight loop.
STOP_SECONDS = 8.0


@contextmanager
def supervised(command: Sequence[str], count: int) -> Iterator[None]:
    """Run `count` copies of `command` meanwhile, and restart any that end. Each must call `end_with_supervisor`."""
    done = threading.Event()
    keepers = [threading.Thread(target=_keep_running, args=(command, done)) for _ in range(count)]
    for keeper in keepers:
        keeper.start()
    try:
        yield
    finally:
        done.set()
        for keeper in keepers:
            keeper.join()


def end_with_supervisor() -> None:
    """Stop this process when its standard input closes, as it does however the supervisor ends."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


def _keep_running(command: Sequence[str], done: threading.Event) -> None:
    while not done.is_set():
        started = time.monotonic()
        try:
            _run(command, done)
        except OSError as error:
            log.error("a worker can't be started: %s", error)
        done.wait(started + SHORTEST_LIFE_SECONDS - time.monotonic())


def _run(command: Sequence[str], done: threading.Event) -> None:
    # In a process group of its own, so that whatever it started can be ended with it.
    with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as process:
        while process.poll() is None and not done.wait(0.1):
            pass
        if not done.is_set():
            log.warning("worker process %d ended with status %d; starting another", process.pid, process.returncode)
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(STOP_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
