"""The one job object of every reply and event, and waiting for it to change."""

import time
from collections.abc import AsyncIterator
from typing import Annotated, Any

import anyio
from fastapi import Depends, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from models.result import Localization, TrainingReport
from service.dependencies import BackendDep
from service.examples import QUEUED_JOB, SUCCEEDED_JOB
from worker.jobs.backend import Backend
from worker.jobs.faults import DATABASE_ERRORS
from worker.jobs.job import Job, Preview
from worker.render.options import Rendering

LONGEST_WAIT_SECONDS = 24 * 3600
# Looking again after a thirtieth of the time waited so far is prompt for short jobs, and cheap for long ones.
POLL_SHARE = 1 / 30
POLL_SECONDS = (0.008, 0.15)


class JobReply(Job):
    """A job with its result, which is null until it has succeeded."""

    result: Localization | TrainingReport | Rendering | Preview | None


def job_response(description: str, example: dict[str, Any] = SUCCEEDED_JOB) -> dict[str, Any]:
    return {"model": JobReply, "description": description, "content": {"application/json": {"example": example}}}


THE_JOB: dict[int | str, dict[str, Any]] = {200: job_response("The job.")}
A_NEW_JOB: dict[int | str, dict[str, Any]] = {
    200: job_response("The job ended within `wait`. Its `status` says how."),
    202: job_response("The job is stored, and will end. `Location` names it.", QUEUED_JOB),
}


def job_json(backend: Backend, job: Job, *, with_result: bool = True) -> bytes:
    result = backend.export(job).rstrip() if with_result and job.status == "succeeded" else b"null"
    return b'%b,"result":%b}' % (job.model_dump_json().encode().removesuffix(b"}"), result)


async def job_reply(backend: Backend, job: Job, *, with_result: bool = True) -> Response:
    if job.status == "succeeded":
        body = await run_in_threadpool(job_json, backend, job, with_result=with_result)
    else:
        body = job_json(backend, job)
    return Response(body, media_type="application/json")


async def follow(request: Request, backend: Backend, job: Job) -> AsyncIterator[Job]:
    """The job again and again, until it ends or the server stops."""
    started = time.monotonic()
    yield job
    while not job.finished and not request.app.state.stopping:
        shortest, longest = POLL_SECONDS
        await anyio.sleep(min(max((time.monotonic() - started) * POLL_SHARE, shortest), longest))
        try:
            job = await run_in_threadpool(backend.jobs.get, job.id)
        except DATABASE_ERRORS:
            await anyio.sleep(1)  # The job is safe, and an error now would hide its id from whoever posted it.
        yield job


class Waiter:
    def __init__(self, request: Request, backend: Backend, seconds: float) -> None:
        self._request = request
        self._backend = backend
        self._seconds = seconds

    async def until_finished(self, job: Job) -> Job:
        deadline = time.monotonic() + self._seconds
        latest = job
        async for latest in follow(self._request, self._backend, job):
            if latest.finished or time.monotonic() >= deadline or await self._request.is_disconnected():
                break
        return latest


async def _waiter(
    request: Request,
    backend: BackendDep,
    wait: Annotated[
        float,
        Query(
            ge=0,
            le=LONGEST_WAIT_SECONDS,
            description="Hold the reply until the job ends, for this many seconds at most.",
        ),
    ] = 0,
) -> Waiter:
    return Waiter(request, backend, wait)


WaiterDep = Annotated[Waiter, Depends(_waiter)]
