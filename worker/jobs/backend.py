"""Everything that an API or a worker process shares with the others, opened from the settings."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import sqlalchemy as sa

from models.errors import LipspotError
from models.naming import with_names
from models.options import Progress, no_progress
from models.result import Localization
from worker.exports.formats import Format, export
from worker.jobs.catalog import Catalog
from worker.jobs.database import connect
from worker.jobs.job import Job
from worker.jobs.queue import Queue
from worker.jobs.roster import Roster
from worker.jobs.store import JobStore
from worker.limits import Limits
from worker.media.probe import Media, probe
from worker.scratch import Scratch, locked
from worker.settings import Settings
from worker.storage import Storage


class Backend:
    def __init__(self, settings: Settings, limits: Limits) -> None:
        self.settings = settings
        self.limits = limits
        folder = settings.data_dir.expanduser().resolve()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.scratch = Scratch(folder / "scratch")
        except OSError as error:
            raise LipspotError("bad_setting", f"The data folder can't be used: {error.strerror}.") from error

        database_url = settings.database_url.get_secret_value() if settings.database_url else None
        try:
            with locked(folder):  # Processes that start together set up an SQLite file one at a time.
                self.engine = connect(database_url or sa.URL.create("sqlite", database=str(folder / "lipspot.sqlite")))
        except sa.exc.DBAPIError as error:
            reason = str(error.orig).partition("\n")[0]
            raise LipspotError("database_unavailable", f"The database can't be opened: {reason}") from error

        storage_url = settings.storage_url.get_secret_value() if settings.storage_url else None
        self.storage = Storage(storage_url or (folder / "files").as_uri(), self.scratch)
        self.queue = Queue(self.engine)
        self.jobs = JobStore(self.engine, self.storage, self.queue, owner=self.scratch.owner)
        self.models = Catalog(self.engine)
        self.roster = Roster(self.engine)
        # A two-hour result takes some 100 MB and a second to parse. So: one at a time, and not again for a poll.
        self._parsing = threading.Lock()
        self._latest_export: tuple[object, bytes] | None = None

    @contextmanager
    def clip(self, job: Job, number: int = 0, progress: Progress = no_progress) -> Iterator[Media]:
        """One of the clips that were uploaded with `job`, on this machine's disk."""
        require_video(job)
        with self.storage.local_file(job.files.clip(number), progress) as path:
            yield probe(path, self.limits)

    def localization(self, job: Job, names: Mapping[str, str] | None = None) -> Localization:
        """The result of a localize job that has succeeded, with `names`, or else with the job's own."""
        original = Localization.model_validate_json(self.storage.read(job.files.result))
        names = job.names if names is None else names
        return with_names(original, names) if names else original

    def check_names(self, job: Job, names: Mapping[str, str]) -> None:
        with self._parsing:
            self.localization(job, names)

    def export(self, job: Job, format: Format = "json") -> bytes:
        """The result of a job that has succeeded, with its names. Only localize jobs have formats other than JSON."""
        if format == "json" and not job.names:
            return self.storage.read(job.files.result)
        key = (job.id, format, job.names)
        if (latest := self._latest_export) and latest[0] == key:
            return latest[1]
        with self._parsing:
            content = export(self.localization(job), format, clip_name=job.clip_name or "").encode()
        self._latest_export = key, content
        return content

    def close(self) -> None:
        self.engine.dispose()
        self.scratch.close()


def require_video(job: Job) -> None:
    if job.video_expired:
        raise LipspotError("video_expired", "This job's video has expired; its result stays. Upload the clip again.")
