"""A worker process: it runs one job at a time, shows that it is alive, and takes over from workers that are not."""

import logging
import os
import signal
import threading
import time
from contextlib import suppress
from typing import NoReturn

import imageio_ffmpeg
import psutil

from worker.jobs.attempt import Attempt
from worker.jobs.backend import Backend
from worker.jobs.faults import DATABASE_ERRORS, explain
from worker.jobs.housekeeping import housekeeping
from worker.memory import share_heaps
from worker.pipeline import warm_up

log = logging.getLogger(__name__)

BEAT_SECONDS = 1.0
HAND_BACK_SECONDS = 3.0
STRANDED_BEATS = 5
NICENESS = 5  # On a busy machine, the API's replies come first.


def work(backend: Backend) -> NoReturn:
    """Work until SIGTERM or Ctrl-C, then hand back the running job and end the process."""
    os.nice(NICENESS)
    share_heaps()
    try:
        # This tries ffmpeg out and remembers the answer, even if that one run is killed. Better to die of that now
        # than to fail every job.
        imageio_ffmpeg.get_ffmpeg_exe()
        warm_up()
        Worker(backend).run()
    except Exception:
        _die("the worker can't go on")
    os._exit(0)  # A plain exit would wait for the thread that keeps a job's place.


class Worker:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._id = backend.scratch.owner
        self._stopping = threading.Event()
        self._idle = threading.Event()
        self._idle.set()
        self._attempt: Attempt | None = None
        self._trust_roster_at = 0.0
        self._idle_beats_with_a_job = 0

    def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            # The handler may interrupt a wait on this very event, which holds the event's lock.
            signal.signal(number, lambda *_: threading.Thread(target=self._stopping.set).start())
        with housekeeping(self._backend):
            self._beat()  # Before it takes a job, or the others would take it for dead.
            self._backend.queue.consume(self._id, self._run_job, self._idle)
            log.info("worker %s: ready", self._id)
            while not self._stopping.is_set():
                self._keep_watch()
                self._stopping.wait(BEAT_SECONDS)
        self._leave()

    def _run_job(self, job_id: str) -> None:
        self._idle.clear()
        self._idle_beats_with_a_job = 0
        try:
            while not self._stopping.is_set():
                self._attempt = Attempt(self._backend, job_id, self._stopping, _end_children)
                if self._attempt.run():
                    return
        except BaseException:
            # Returning or raising would drop the job from the queue. Dying passes it on, and counts as a try.
            _die(f"job {job_id}: the worker can't go on")
        finally:
            self._idle.set()
        threading.Event().wait()  # Keep the job's place in the queue until the process ends.

    def _beat(self) -> None:
        self._backend.roster.beat(self._id, timeout_seconds=self._backend.settings.worker_timeout_seconds)

    def _keep_watch(self) -> None:
        try:
            self._beat()
            if time.monotonic() >= self._trust_roster_at:
                self._requeue_stranded_jobs()
        except DATABASE_ERRORS as error:
            log.warning("worker %s: no heartbeat (%s)", self._id, explain(error).code)
            # The others could not beat either. They get time to do so before they are taken for dead.
            self._trust_roster_at = time.monotonic() + self._backend.settings.worker_timeout_seconds

    def _requeue_stranded_jobs(self) -> None:
        holders = self._backend.queue.holders()
        absent = holders - self._backend.roster.alive() - {self._id}
        # A database error at the wrong moment can leave a job given to this worker and never started.
        unattended = self._id in holders and self._idle.is_set()
        self._idle_beats_with_a_job = self._idle_beats_with_a_job + 1 if unattended else 0
        if self._idle_beats_with_a_job >= STRANDED_BEATS:
            absent.add(self._id)
        for job_id in self._backend.queue.take_back(absent):
            log.warning("job %s: no worker has it, so it is queued again", job_id)

    def _leave(self) -> None:
        self._idle.wait(HAND_BACK_SECONDS)
        with suppress(*DATABASE_ERRORS):  # The others then notice by the missing heartbeat.
            if self._attempt:
                self._attempt.hand_back()
            self._backend.roster.strike_off([self._id])
        self._backend.scratch.close()
        log.info("worker %s: stopped", self._id)


def _end_children() -> None:
    """Work that waits for a stalled ffmpeg reports no progress, so only this can stop it."""
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            child.kill()


def _die(reason: str) -> NoReturn:
    log.exception(reason)
    os._exit(1)
