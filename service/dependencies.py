"""What routes ask for by annotating a parameter. `service.uploads.UploadDep` is one more."""

from typing import Annotated

from fastapi import Depends, Path, Request

from models.errors import LipspotError
from models.model import Model
from worker.jobs.backend import Backend
from worker.jobs.job import Job


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


BackendDep = Annotated[Backend, Depends(_backend)]
ModelName = Annotated[str, Path(examples=["default"])]


def _job(backend: BackendDep, id: Annotated[str, Path(examples=["5f0c9a7e2b6d4c31a8e7f4d09b1c6e52"])]) -> Job:
    return backend.jobs.get(id)


JobDep = Annotated[Job, Depends(_job)]
"""The job that `{id}` in the path names."""


async def _localize_job(job: JobDep) -> Job:
    if job.kind != "localize":
        raise LipspotError("wrong_kind", f"This route is for localize jobs, and this is a {job.kind} job.")
    return job


LocalizeJobDep = Annotated[Job, Depends(_localize_job)]


def _model(backend: BackendDep, name: ModelName) -> Model:
    return backend.models.load(name)


ModelDep = Annotated[Model, Depends(_model)]
"""The shipped or stored model that `{name}` in the path names."""


def require_result(job: Job) -> None:
    if job.status == "succeeded":
        return
    if job.finished:
        raise LipspotError("no_result", f"The job has no result: its status is {job.status}. Submit it again.")
    raise LipspotError("no_result", f"The job is still {job.status}. Wait for it with GET /jobs/{job.id}?wait=60.")
