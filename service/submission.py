"""What every POST that makes a job shares: a full queue, `Idempotency-Key`, `?wait` and the reply."""

import hashlib
import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated

from fastapi import Depends, Header, Request, Response
from starlette.concurrency import run_in_threadpool

from models.errors import LipspotError
from service.dependencies import BackendDep
from service.multipart import UploadedFile
from service.replies import Waiter, WaiterDep, job_reply
from worker.jobs.backend import Backend
from worker.jobs.job import Job
from worker.jobs.store import Draft, Idempotency


class Submission:
    def __init__(self, request: Request, backend: Backend, waiter: Waiter, key: str | None) -> None:
        self._request = request
        self._backend = backend
        self._waiter = waiter
        self._key = key

    async def submit(
        self, prepare: Callable[[], Awaitable[Draft]], *, choices: Sequence[object], files: Sequence[UploadedFile] = ()
    ) -> Response:
        """Make the job that `prepare` checks and drafts, unless the same `choices` and `files` came with this key."""
        jobs = self._backend.jobs
        idempotency = None
        if self._key:
            fingerprint = await run_in_threadpool(_fingerprint, [self._request.scope["path"], *choices], files)
            idempotency = Idempotency(self._key, fingerprint)
            # Before any check: the first job may have taken its model's name, or outlived its model or its clip.
            if first := await run_in_threadpool(jobs.first_with, idempotency):
                return await self.reply(first)
        return await self.reply(await run_in_threadpool(jobs.add, await prepare(), idempotency))

    async def reply(self, job: Job) -> Response:
        job = await self._waiter.until_finished(job)
        response = await job_reply(self._backend, job)
        response.status_code = 200 if job.finished else 202
        response.headers["Location"] = f"/jobs/{job.id}"
        return response


def _fingerprint(choices: Sequence[object], files: Sequence[UploadedFile]) -> str:
    digest = hashlib.sha256(json.dumps(choices).encode())
    for file in files:
        with file.path.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()


def _submission(
    request: Request,
    backend: BackendDep,
    waiter: WaiterDep,
    key: Annotated[
        str | None,
        Header(
            alias="Idempotency-Key",
            max_length=255,
            pattern=r"^[ -~]*$",
            description="A repeat of a request with the same key gets the first one's job.",
        ),
    ] = None,
) -> Submission:
    """Runs before an upload is read, so that a full queue refuses it at once."""
    most = backend.settings.max_queued_jobs
    if backend.jobs.count("queued") >= most and not (key and backend.jobs.knows_key(key)):
        raise LipspotError("queue_full", f"{most} jobs are waiting already. Try again shortly, or add workers.")
    return Submission(request, backend, waiter, key)


SubmissionDep = Annotated[Submission, Depends(_submission)]
