"""The queue, on DBOS. It carries only a job's id to one worker at a time; the job's state is in its own table."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer

from worker.jobs.database import jobs
from worker.jobs.faults import DATABASE_ERRORS

APPLICATION = "lipspot"
QUEUE = "jobs"
WORKFLOW = "run_job"
VERSION = "1"  # Constant: DBOS would leave the jobs of any other version waiting for good.
POLL_SECONDS = 0.5
GLANCE_SECONDS = 0.02
ANY_QUEUED = f"SELECT 1 FROM {jobs.name} WHERE status = 'queued' LIMIT 1"


class Queue:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        self._client = DBOSClient(
            system_database_engine=engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            retry_connection_errors=False,
        )

    def add(self, connection: sa.Connection, job_id: str) -> None:
        """Enqueue as a part of the caller's transaction."""
        self._client.enqueue_in_transaction(
            connection,
            {"workflow_name": WORKFLOW, "queue_name": QUEUE, "workflow_id": job_id, "app_version": VERSION},
            job_id,
        )

    def consume(self, worker_id: str, run: Callable[[str], None], idle: threading.Event) -> None:
        """Start calling `run` with one job's id after another, on another thread. Once in a process.

        `run` keeps `idle` set while it has no job.
        """
        DBOS(
            config={
                "name": APPLICATION,
                "system_database_url": self._engine.url.render_as_string(),
                "system_database_engine": self._engine,
                "application_version": VERSION,
                "executor_id": worker_id,
                "serializer": DBOSPortableJSONSerializer(),
                "run_migrations": False,
                "log_level": "WARNING",
            }
        )

        # The job's own record counts its tries, as it can tell a crash from a hand-back.
        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=None)
        def run_job(job_id: str) -> None:
            run(job_id)

        self._client.register_queue(QUEUE, worker_concurrency=1, polling_interval_sec=POLL_SECONDS)
        DBOS.launch()
        threading.Thread(target=self._wake_for_new_jobs, args=(idle,), daemon=True).start()

    def holders(self) -> set[str]:
        """The workers that have taken a job and not finished it."""
        taken = self._client.list_workflows(status="PENDING", load_input=False, load_output=False)
        return {entry.executor_id for entry in taken if entry.executor_id}

    def take_back(self, worker_ids: set[str]) -> list[str]:
        """Put these workers' jobs at the head of the queue, and give their ids. Only a consumer can."""
        return [handle.workflow_id for handle in DBOS.recover_workflows(sorted(worker_ids))]

    def forget_finished(self) -> None:
        done = self._client.list_workflows(status="SUCCESS", limit=1000, load_input=False, load_output=False)
        if done:
            self._client.delete_workflows([entry.workflow_id for entry in done])

    def _wake_for_new_jobs(self, idle: threading.Event) -> None:
        """DBOS's own poll is too costly to run this often, so a bare query tells it when to look."""
        while True:
            with suppress(*DATABASE_ERRORS), self._engine.connect() as connection:
                connection.execution_options(isolation_level="AUTOCOMMIT")
                while idle.wait():
                    time.sleep(GLANCE_SECONDS)
                    if connection.exec_driver_sql(ANY_QUEUED).all():
                        DBOS.wake_queue(QUEUE)
            time.sleep(POLL_SECONDS)
