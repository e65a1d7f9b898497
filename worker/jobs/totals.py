"""Running totals over finished jobs. They are in the database, so they cover every worker and outlive the jobs."""

from bisect import bisect_left
from dataclasses import dataclass

import sqlalchemy as sa

from worker.jobs.database import insert, totals
from worker.jobs.job import Job, Kind, Status

RUN_SECONDS_BOUNDS = (0.25, 1.0, 4.0, 15.0, 60.0, 240.0, 900.0, 3600.0, float("inf"))


@dataclass(frozen=True)
class Total:
    """Sums over the jobs of one kind and end, whose run time is at most `RUN_SECONDS_BOUNDS[bucket]`."""

    kind: Kind
    status: Status
    bucket: int
    jobs: int
    run_seconds: float
    wait_seconds: float
    video_seconds: float


def add(connection: sa.Connection, job: Job) -> None:
    assert job.finished_at is not None
    started_at = job.started_at or job.finished_at
    run_seconds = (job.finished_at - started_at).total_seconds()
    group = {"kind": job.kind, "status": job.status, "bucket": bisect_left(RUN_SECONDS_BOUNDS, run_seconds)}
    amounts = {
        "jobs": 1,
        "run_seconds": run_seconds,
        "wait_seconds": (started_at - job.created_at).total_seconds(),
        "video_seconds": job.video_seconds or 0.0,
    }
    increase = {name: totals.c[name] + amount for name, amount in amounts.items()}
    connection.execute(
        insert(connection, totals)
        .values(group | amounts)
        .on_conflict_do_update(index_elements=list(group), set_=increase)
    )


def read(engine: sa.Engine) -> list[Total]:
    with engine.connect() as connection:
        return [Total(**row._asdict()) for row in connection.execute(sa.select(totals))]
