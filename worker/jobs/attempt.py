"""One worker's try at one job.

Starting writes the attempt's name on the job, and every later write demands that name. So an attempt whose job was
cancelled, deleted or given to another worker changes nothing, and finds out within `REPORT_SECONDS`.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import sqlalchemy as sa

from models.errors import LipspotError
from worker.jobs.backend import Backend
from worker.jobs.catalog import add_model
from worker.jobs.database import jobs, now
from worker.jobs.faults import DATABASE_ERRORS, STORAGE_ERRORS, explain
from worker.jobs.job import UNFINISHED, Failure, Files, Job, new_id
from worker.jobs.store import as_job, finish
from worker.jobs.tasks import Outcome, Task
from worker.media.ffmpeg import DecoderKilled

log = logging.getLogger(__name__)
T = TypeVar("T")

MOST_TRIES = 3
REPORT_SECONDS = 0.2
KEPT_CRASHING = Failure(
    code="worker_died",
    detail=f"The worker or its ffmpeg died in each of {MOST_TRIES} tries at this job, most often for lack of memory. "
    "Give the workers more memory, or send a smaller or re-encoded clip.",
)


class Stopped(Exception):
    """The work is no longer wanted from this worker."""


class Attempt:
    """`stopping` says that the worker is leaving. `interrupt` is called while unwanted work fails to stop by itself."""

    def __init__(
        self, backend: Backend, job_id: str, stopping: threading.Event, interrupt: Callable[[], None] = lambda: None
    ) -> None:
        self._interrupt = interrupt
        self._backend = backend
        self._job_id = job_id
        self._stopping = stopping
        self._name = new_id()
        self._mine = (jobs.c.id == job_id) & (jobs.c.attempt == self._name) & (jobs.c.status == "running")
        self._share = 0.0
        self._lost = False

    def run(self) -> bool:
        """Try the job. False if it needs another try; True if nothing is left for this worker to do."""
        row = self._write(self._start)
        if row is None:
            self._discard_output()
            return True
        if row.tries > MOST_TRIES:
            return self._fail(KEPT_CRASHING)
        log.info("job %s: started, try %d", self._job_id, row.tries)
        try:
            self._work(as_job(row))
        except Exception as error:
            return self._recover(error, last_try=row.tries == MOST_TRIES)
        log.info("job %s: succeeded", self._job_id)
        return True

    def hand_back(self) -> None:
        """Make the job wait again, without counting this try."""
        waiting = {"status": "queued", "progress": 0.0, "started_at": None, "tries": jobs.c.tries - 1}
        with self._backend.engine.begin() as connection:
            if connection.execute(jobs.update().where(self._mine).values(waiting)).rowcount:
                log.info("job %s: handed back", self._job_id)

    def _start(self, connection: sa.Connection) -> sa.Row[*tuple[object, ...]] | None:
        # Written twice if a commit's answer is lost; that is still one try.
        tries = sa.case((jobs.c.attempt == self._name, jobs.c.tries), else_=jobs.c.tries + 1)
        return connection.execute(
            jobs.update()
            .where(jobs.c.id == self._job_id, jobs.c.status.in_(UNFINISHED))
            .values(status="running", attempt=self._name, tries=tries, progress=0.0, started_at=now(connection))
            .returning(jobs)
        ).first()

    def _work(self, job: Job) -> None:
        with self._reporting(), self._backend.scratch.folder() as folder:
            outcome = Task(self._backend, job, folder, self._progress).run()
            self._progress(1.0)
            if outcome.video:
                self._backend.storage.move_in(job.files.output, outcome.video)
            self._backend.storage.write(job.files.result, outcome.result.model_dump_json().encode())
            if not self._write(lambda connection: self._succeed(connection, outcome)):
                raise Stopped

    def _succeed(self, connection: sa.Connection, outcome: Outcome) -> bool:
        connection.execute(jobs.update().where(self._mine).values(video_seconds=outcome.video_seconds))
        if not finish(connection, self._mine, "succeeded"):
            return False
        if outcome.model:
            add_model(connection, *outcome.model, job_id=self._job_id)
        return True

    def _recover(self, error: Exception, *, last_try: bool) -> bool:
        if self._stopping.is_set():
            return False  # Whatever the error: the signal that stops a worker may have reached its ffmpeg too.
        if self._lost or isinstance(error, Stopped):
            log.info("job %s: stopped, as it was cancelled, deleted or taken over", self._job_id)
            self._discard_output()
            return True
        if isinstance(error, DecoderKilled):
            log.warning("job %s: ffmpeg was killed", self._job_id)
            return last_try and self._fail(KEPT_CRASHING)
        if isinstance(error, DATABASE_ERRORS + STORAGE_ERRORS) and not last_try:
            log.warning("job %s: trying again after: %s", self._job_id, error)
            return False
        if not isinstance(error, LipspotError):
            log.error("job %s: unexpected error", self._job_id, exc_info=error)
        cause = explain(error)
        return self._fail(Failure(code=cause.code, detail=cause.detail))

    def _fail(self, failure: Failure) -> bool:
        if self._write(lambda connection: finish(connection, self._mine, "failed", error=failure)):
            log.warning("job %s: failed (%s)", self._job_id, failure.code)
        self._discard_output()
        return True

    def _discard_output(self) -> None:
        """Remove what an attempt stored for a job that then did not succeed."""
        files = Files(self._job_id)
        with suppress(*DATABASE_ERRORS, *STORAGE_ERRORS, OSError):
            job = self._backend.jobs.find(self._job_id)
            if job is None:
                self._backend.storage.delete_folder(files.folder)
            elif job.status in ("failed", "cancelled"):
                self._backend.storage.delete(files.result)
                self._backend.storage.delete(files.output)

    def _progress(self, share: float) -> None:
        if self._lost or self._stopping.is_set():
            raise Stopped
        self._share = max(self._share, min(share, 0.999))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Write the progress from another thread, so that the work never waits for the database."""
        done = threading.Event()

        def report() -> None:
            while not done.wait(REPORT_SECONDS):
                if self._lost or self._stopping.is_set():
                    self._interrupt()
                    continue
                with suppress(*DATABASE_ERRORS), self._backend.engine.begin() as connection:
                    update = jobs.update().where(self._mine).values(progress=round(self._share, 3))
                    self._lost = not connection.execute(update).rowcount

        threading.Thread(target=report, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _write(self, change: Callable[[sa.Connection], T]) -> T:
        """Commit a change that must not be lost, however long the database is away."""
        while True:
            try:
                with self._backend.engine.begin() as connection:
                    return change(connection)
            except DATABASE_ERRORS as error:
                log.warning("job %s: waiting for the database (%s)", self._job_id, explain(error).code)
                time.sleep(1)
