"""A worker process: it runs one job at a time, shows that it is alive, and takes over from workers that are not."""

import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

import psutil

from worker.jobs.attempt import Attempt
from worker.jobs.backend import Backend
from worker.jobs.faults import DATABASE_ERRORS, explain
from worker.jobs.housekeeping import housekeeping
from worker.pipeline import warm_up

log = logging.getLogger(__name__)

BEAT_SECONDS = 1.0
HAND_BACK_SECONDS = 3.0
NICENESS = 5  # On a busy machine, the API's replies come first.


class Worker:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._id = backend.scratch.owner
        self._stopping = threading.Event()
        self._idle = threading.Event()
        self._idle.set()
        self._attempt: Attempt | None = None
        self._trust_roster_at = 0.0

    def run(self) -> NoReturn:
        """Work until SIGTERM or Ctrl-C, then hand back the running job and end the process."""
        warm_up()
        for number in (signal.SIGTERM, signal.SIGINT):
            # The handler may interrupt a wait on this very event, which holds the event's lock.
            signal.signal(number, lambda *_: threading.Thread(target=self._stopping.set).start())
        with housekeeping(self._backend):
            self._beat()
            self._backend.queue.consume(self._id, self._run_job)
            log.info("worker %s: ready", self._id)
            while not self._stopping.wait(BEAT_SECONDS):
                self._beat()
        self._leave()

    def _run_job(self, job_id: str) -> None:
        self._idle.clear()
        try:
            while not self._stopping.is_set():
                self._attempt = Attempt(self._backend, job_id, self._stopping, _end_children)
                if self._attempt.run():
                    return
        except Exception:
            # Returning or raising would drop the job from the queue. Dying passes it on, and counts as a try.
            log.exception("job %s: the worker can't go on", job_id)
            os._exit(1)
        finally:
            self._idle.set()
        threading.Event().wait()  # Keep the job's place in the queue until the process ends.

    def _beat(self) -> None:
        roster, queue = self._backend.roster, self._backend.queue
        timeout = self._backend.settings.worker_timeout_seconds
        try:
            roster.beat(self._id, timeout_seconds=timeout)
            if time.monotonic() >= self._trust_roster_at and (dead := queue.holders() - roster.alive() - {self._id}):
                for job_id in queue.take_back(dead):
                    log.warning("job %s: its worker is gone, so it is queued again", job_id)
        except DATABASE_ERRORS as error:
            log.warning("worker %s: no heartbeat (%s)", self._id, explain(error).code)
            # The others could not beat either. They get time to do so before they are taken for dead.
            self._trust_roster_at = time.monotonic() + timeout

    def _leave(self) -> NoReturn:
        self._idle.wait(HAND_BACK_SECONDS)
        with suppress(*DATABASE_ERRORS):  # The others then notice by the missing heartbeat.
            if self._attempt:
                self._attempt.hand_back()
            self._backend.roster.strike_off([self._id])
        self._backend.scratch.close()
        log.info("worker %s: stopped", self._id)
        sys.stderr.flush()
        os._exit(0)  # A plain exit would wait for the thread that keeps the job's place.


def _end_children() -> None:
    """Work that waits for a stalled ffmpeg reports no progress, so only this can stop it."""
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            child.kill()


def work(backend: Backend) -> NoReturn:
    os.nice(NICENESS)
    Worker(backend).run()
