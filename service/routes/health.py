"""Liveness and readiness. These need no key."""

import logging
from collections.abc import Awaitable
from typing import Literal, TypeVar

import anyio
from fastapi import APIRouter
from pydantic import BaseModel

from models.errors import LipspotError
from service.dependencies import BackendDep
from worker.jobs.faults import DATABASE_ERRORS, STORAGE_ERRORS

log = logging.getLogger(__name__)
router = APIRouter(tags=["Operation"])
T = TypeVar("T")

CHECK_SECONDS = 3


class Alive(BaseModel):
    status: Literal["ok"] = "ok"


class Ready(Alive):
    workers: int


@router.get("/healthz")
async def liveness() -> Alive:
    """The API process answers."""
    return Alive()


@router.get("/readyz")
async def readiness(backend: BackendDep) -> Ready:
    """The database answers, the storage takes a file, and a worker is alive. Otherwise 503, saying which fails."""
    workers = await _check(
        anyio.to_thread.run_sync(backend.roster.alive, abandon_on_cancel=True), "The database does not answer."
    )
    await _check(backend.storage.check(), "The storage can't be written to.")
    if not workers:
        raise LipspotError("not_ready", "No worker is alive. Wait for one to start, or run `lipspot worker`.")
    return Ready(workers=len(workers))


async def _check(step: Awaitable[T], otherwise: str) -> T:
    try:
        with anyio.fail_after(CHECK_SECONDS):
            return await step
    except (OSError, *DATABASE_ERRORS, *STORAGE_ERRORS) as error:  # A time-out is an OSError too.
        log.warning("%s %r", otherwise, error)
        raise LipspotError("not_ready", otherwise) from None
