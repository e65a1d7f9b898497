"""Jobs as their users see them: add, read, list, name, cancel and delete."""

import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import sqlalchemy as sa

from models.errors import LipspotError
from worker.jobs import totals
from worker.jobs.database import insert, jobs, loose_folders, now
from worker.jobs.faults import DATABASE_ERRORS, is_disk_full
from worker.jobs.job import ID_PATTERN, UNFINISHED, Failure, Files, Job, Kind, Options, Status, new_id
from worker.jobs.queue import Queue
from worker.storage import Storage

log = logging.getLogger(__name__)

LONGEST_STORING_SECONDS = 24 * 3600
BY_ID = sa.select(jobs).where(jobs.c.id == sa.bindparam("id"))


@dataclass(frozen=True)
class Draft:
    """A job that has been checked and is yet to be stored."""

    options: Options
    clip_name: str | None = None
    video_seconds: float | None = None
    source_job: str | None = None
    clips: list[Path] = field(default_factory=list)
    annotations: list[Path] = field(default_factory=list)
    model_json: str | None = None


@dataclass(frozen=True)
class Idempotency:
    key: str
    fingerprint: str


class JobStore:
    def __init__(self, engine: sa.Engine, storage: Storage, queue: Queue, *, owner: str) -> None:
        self._engine = engine
        self._storage = storage
        self._queue = queue
        self._owner = owner

    def add(self, draft: Draft, idempotency: Idempotency | None = None) -> Job:
        """Store the files, then record and enqueue the job in one transaction. The draft's files are moved."""
        job_id = new_id()
        with self._engine.begin() as connection:
            self._mark_loose(connection, job_id, remove_in=LONGEST_STORING_SECONDS)
        try:
            self._store_files(Files(job_id), draft)
            job = self._record(job_id, draft, idempotency)
        except Exception as error:
            with suppress(Exception):  # Housekeeping tries again.
                self.remove_loose(job_id)
            if isinstance(error, sa.exc.IntegrityError) and idempotency and (first := self.first_with(idempotency)):
                return first
            raise
        log.info("job %s: queued (%s)", job.id, job.kind)
        return job

    def find(self, job_id: str) -> Job | None:
        if not re.fullmatch(ID_PATTERN, job_id):
            return None
        with self._engine.connect() as connection:
            row = connection.execute(BY_ID, {"id": job_id}).first()
        return as_job(row) if row else None

    def get(self, job_id: str) -> Job:
        if job := self.find(job_id):
            return job
        raise _not_found()

    def knows_key(self, key: str) -> bool:
        with self._engine.connect() as connection:
            return connection.scalar(sa.select(jobs.c.id).where(jobs.c.idempotency_key == key)) is not None

    def first_with(self, idempotency: Idempotency) -> Job | None:
        """The job that an earlier copy of this request made."""
        with self._engine.connect() as connection:
            row = connection.execute(sa.select(jobs).where(jobs.c.idempotency_key == idempotency.key)).first()
        if row and row.fingerprint != idempotency.fingerprint:
            raise LipspotError(
                "idempotency_key_reused", "This Idempotency-Key came with a different request before. Use a new key."
            )
        return as_job(row) if row else None

    def page(
        self,
        *,
        limit: int,
        cursor: int | None = None,
        status: Status | None = None,
        kind: Kind | None = None,
        source_job: str | None = None,
    ) -> tuple[list[Job], int | None]:
        """The newest jobs that match, and the cursor that gives the next page if there is one."""
        wanted = {"status": status, "kind": kind, "source_job": source_job}
        query = sa.select(jobs).filter_by(**{name: value for name, value in wanted.items() if value is not None})
        if cursor is not None:
            query = query.where(jobs.c.number <= cursor)
        with self._engine.connect() as connection:
            rows = connection.execute(query.order_by(jobs.c.number.desc()).limit(limit + 1)).all()
        return [as_job(row) for row in rows[:limit]], rows[limit].number if len(rows) > limit else None

    def count(self, status: Status) -> int:
        with self._engine.connect() as connection:
            return connection.execute(sa.select(sa.func.count()).where(jobs.c.status == status)).scalar_one()

    def name_speakers(self, job_id: str, changes: Mapping[str, str | None]) -> Job:
        """Change some names and keep the rest. An empty name removes one."""
        this_job = jobs.update().where(jobs.c.id == job_id)
        with self._engine.begin() as connection:
            # Reading by an update locks the row, on either database, so that two changes at once both count.
            before = connection.scalar(this_job.values(names=jobs.c.names).returning(jobs.c.names))
            if before is None:
                raise _not_found()
            names = {speaker: name for speaker, name in {**before, **changes}.items() if name}
            return as_job(connection.execute(this_job.values(names=names).returning(jobs)).one())

    def cancel(self, job_id: str) -> Job:
        """End the job unless it has ended. Its worker notices and stops."""
        with self._engine.begin() as connection:
            if finish(connection, jobs.c.id == job_id, "cancelled"):
                log.info("job %s: cancelled", job_id)
        return self.get(job_id)

    def delete(self, job_id: str) -> None:
        """Remove the job, its files and its previews. Finished renders are jobs of their own, and stay."""
        try:
            deleted = self._delete_records(job_id)
        except DATABASE_ERRORS as error:
            if not is_disk_full(error):
                raise
            # Deleting is the cure for a full disk, yet the database needs room to note it.
            self._storage.delete_folder(Files(job_id).folder)
            deleted = self._delete_records(job_id)
        for each in deleted:
            log.info("job %s: deleted", each)
            self.remove_loose(each)

    def remove_loose(self, job_id: str) -> None:
        """Remove a folder that is listed as having no job."""
        listed = loose_folders.c.job == job_id
        with self._engine.begin() as connection:
            # A commit can succeed and still raise. The folder is then no longer listed, and must stay.
            if not connection.execute(loose_folders.update().where(listed).values(remove_at=0)).rowcount:
                return
        self._storage.delete_folder(Files(job_id).folder)
        with self._engine.begin() as connection:
            connection.execute(loose_folders.delete().where(listed))

    def _delete_records(self, job_id: str) -> Sequence[str]:
        derived = jobs.c.source_job == job_id
        doomed = (jobs.c.id == job_id) | (derived & (jobs.c.kind == "preview"))
        with self._engine.begin() as connection:
            finish(connection, doomed, "cancelled")
            finish(connection, derived, "failed", error=SOURCE_DELETED)
            deleted = connection.scalars(jobs.delete().where(doomed).returning(jobs.c.id)).all()
            for each in deleted:
                self._mark_loose(connection, each, remove_in=0)
        return deleted

    def _mark_loose(self, connection: sa.Connection, job_id: str, *, remove_in: float) -> None:
        entry = {"job": job_id, "owner": self._owner, "remove_at": now(connection) + remove_in}
        connection.execute(insert(connection, loose_folders).values(entry).on_conflict_do_nothing())

    def _store_files(self, files: Files, draft: Draft) -> None:
        for number, clip in enumerate(draft.clips):
            self._storage.move_in(files.clip(number), clip)
        for number, annotation in enumerate(draft.annotations):
            self._storage.move_in(files.annotation(number), annotation)
        if draft.model_json is not None:
            self._storage.write(files.model, draft.model_json.encode())

    def _record(self, job_id: str, draft: Draft, idempotency: Idempotency | None) -> Job:
        values = {
            "id": job_id,
            "kind": draft.options.kind,
            "options": draft.options.model_dump(),
            "clip_name": draft.clip_name,
            "video_seconds": draft.video_seconds,
            "source_job": draft.source_job,
            "idempotency_key": idempotency.key if idempotency else None,
            "fingerprint": idempotency.fingerprint if idempotency else None,
        }
        with self._engine.begin() as connection:
            row = connection.execute(jobs.insert().values(created_at=now(connection)).returning(jobs), values).one()
            connection.execute(loose_folders.delete().where(loose_folders.c.job == job_id))
            self._queue.add(connection, job_id)
        return as_job(row)


SOURCE_DELETED = Failure(
    code="source_deleted", detail="The job whose clip this one shows was deleted. Upload the clip again."
)


def finish(
    connection: sa.Connection, which: sa.ColumnElement[bool], status: Status, *, error: Failure | None = None
) -> bool:
    """End the unfinished jobs that match, and say whether there were any. The only way that a job ends, so: once."""
    rows = connection.execute(
        jobs.update()
        .where(which, jobs.c.status.in_(UNFINISHED))
        .values(
            status=status,
            error=error.model_dump() if error else None,
            progress=1.0 if status == "succeeded" else jobs.c.progress,
            finished_at=now(connection),
        )
        .returning(jobs)
    ).all()
    for row in rows:
        totals.add(connection, as_job(row))
    return bool(rows)


def as_job(row: sa.Row[*tuple[object, ...]]) -> Job:
    return Job.model_validate(row._asdict())


def _not_found() -> LipspotError:
    return LipspotError("job_not_found", "No job has this id. It may have been deleted; GET /jobs lists the others.")
