"""Read, list, follow, cancel and delete jobs."""

import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from models.errors import LipspotError
from service.dependencies import BackendDep, JobDep
from service.replies import THE_JOB, WaiterDep, follow, job_json, job_reply
from worker.jobs.job import Job, Kind, Status

router = APIRouter(tags=["Jobs"])

KEEP_ALIVE_SECONDS = 15
EVENT_STREAM = "text/event-stream"


class JobList(BaseModel):
    jobs: list[Job]
    next_cursor: int | None = Field(description="The `cursor` that gives the next page; null on the last.")


@router.get("/jobs")
def list_jobs(
    backend: BackendDep,
    status: Status | None = None,
    kind: Kind | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    cursor: Annotated[int | None, Query(ge=0, lt=2**31)] = None,
) -> JobList:
    """Jobs without their results, newest first."""
    jobs, next_cursor = backend.jobs.page(limit=limit, cursor=cursor, status=status, kind=kind)
    return JobList(jobs=jobs, next_cursor=next_cursor)


@router.get("/jobs/{id}", responses=THE_JOB)
async def get_job(
    backend: BackendDep,
    job: JobDep,
    waiter: WaiterDep,
    result: Annotated[bool, Query(description="False leaves `result` null; it can be megabytes.")] = True,
) -> Response:
    """The job, with its result once it has succeeded."""
    return await job_reply(backend, await waiter.until_finished(job), with_result=result)


@router.get(
    "/jobs/{id}/events",
    response_class=StreamingResponse,
    responses={200: {"description": "Each event's data is the job.", "content": {EVENT_STREAM: {}}}},
)
async def follow_job(request: Request, backend: BackendDep, job: JobDep) -> Response:
    """Server-sent events: the job whenever it changes. The last event is the finished job."""

    async def events() -> AsyncIterator[bytes]:
        sent, sent_at = None, time.monotonic()
        with suppress(LipspotError):  # The job was deleted.
            async for latest in follow(request, backend, job):
                if latest != sent:
                    yield b"data: %b\n\n" % await run_in_threadpool(job_json, backend, latest)
                elif time.monotonic() - sent_at > KEEP_ALIVE_SECONDS:
                    yield b": still here\n\n"
                else:
                    continue
                sent, sent_at = latest, time.monotonic()

    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(events(), media_type=EVENT_STREAM, headers=headers)


@router.post("/jobs/{id}/cancel", responses=THE_JOB)
async def cancel_job(backend: BackendDep, job: JobDep) -> Response:
    """Stop a queued or running job."""
    job = await run_in_threadpool(backend.jobs.cancel, job.id)
    if job.status != "cancelled":
        raise LipspotError("job_finished", f"The job has {job.status} already. DELETE removes it.")
    return await job_reply(backend, job)


@router.delete("/jobs/{id}", status_code=204)
def delete_job(backend: BackendDep, job: JobDep) -> None:
    """Stop the job if need be, and remove it with all of its files and previews."""
    backend.jobs.delete(job.id)
