"""Clears away what is old or was left by a crash. Every process does it, and each chore is safe to do twice."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from worker.jobs.backend import Backend
from worker.jobs.database import jobs, loose_folders, now
from worker.jobs.faults import explain
from worker.jobs.job import UNFINISHED, Files

log = logging.getLogger(__name__)

DAY_SECONDS = 24 * 3600
TICK_SECONDS = 0.5
SWEEP_SECONDS = 30.0


@contextmanager
def housekeeping(backend: Backend) -> Iterator[None]:
    """Do the chores in the background meanwhile."""
    done = threading.Event()
    sweep_seconds = min(SWEEP_SECONDS, backend.settings.keep_video_days * DAY_SECONDS)

    def keep_house() -> None:
        next_sweep = 0.0
        while not done.is_set():
            if _try(bury_the_dead, backend) or time.monotonic() >= next_sweep:
                for chore in (remove_loose_folders, expire_videos, trim_queue):
                    _try(chore, backend)
                next_sweep = time.monotonic() + sweep_seconds
            done.wait(TICK_SECONDS)

    thread = threading.Thread(target=keep_house, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(timeout=1)


def bury_the_dead(backend: Backend) -> bool:
    """Clear up after the processes that shared this data folder and died. Says whether there were any."""
    dead = backend.scratch.clear_abandoned()
    if dead:
        backend.roster.strike_off(dead)
    return bool(dead)


def remove_loose_folders(backend: Backend) -> None:
    with backend.engine.connect() as connection:
        due = connection.scalars(
            sa.select(loose_folders.c.job).where(loose_folders.c.remove_at <= now(connection))
        ).all()
    for job_id in due:
        backend.jobs.remove_loose(job_id)


def expire_videos(backend: Backend) -> None:
    """Remove the videos of jobs that ended long ago, unless a render or a preview is waiting for one."""
    in_use = sa.select(jobs.c.source_job).where(jobs.c.status.in_(UNFINISHED), jobs.c.source_job.is_not(None))
    with backend.engine.connect() as connection:
        old = jobs.c.finished_at < now(connection) - backend.settings.keep_video_days * DAY_SECONDS
        due = connection.scalars(
            sa.select(jobs.c.id).where(~jobs.c.video_expired, old, jobs.c.id.not_in(in_use.correlate(None)))
        ).all()
    for job_id in due:
        backend.storage.delete_folder(Files(job_id).videos)
        with backend.engine.begin() as connection:
            connection.execute(jobs.update().where(jobs.c.id == job_id).values(video_expired=True))
        log.info("job %s: video expired", job_id)


def trim_queue(backend: Backend) -> None:
    backend.queue.forget_finished()


def _try(chore: Callable[[Backend], bool | None], backend: Backend) -> bool | None:
    try:
        return chore(backend)
    except Exception as error:
        code = explain(error).code
        log.warning("%s is put off (%s)", chore.__name__, code, exc_info=code == "internal_error")
        return None
