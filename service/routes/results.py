"""A job's result as a file, and the names of its speakers."""

from typing import Annotated

from fastapi import APIRouter, Body, Request, Response

from models.errors import LipspotError
from models.naming import one_line
from service.dependencies import BackendDep, JobDep, LocalizeJobDep, require_result
from service.downloads import attachment, stem, stored_video
from service.replies import THE_JOB, job_json
from worker.exports.formats import MEDIA_TYPES, SUFFIXES, Format
from worker.jobs.backend import require_video
from worker.jobs.job import RenderOptions, TrainOptions

router = APIRouter(tags=["Results"])

MP4 = "video/mp4"


@router.get(
    "/jobs/{id}/result",
    response_class=Response,
    responses={
        200: {"description": "The file.", "content": {kind: {} for kind in (*MEDIA_TYPES.values(), MP4)}},
        206: {"description": "The part of the MP4 that `Range` asked for.", "content": {MP4: {}}},
    },
)
def download_result(request: Request, backend: BackendDep, job: JobDep, format: Format | None = None) -> Response:
    """The result as a file: JSON by default, and for a render or a preview the MP4.

    A render's `json` is its crop path. The other formats are for localize jobs.
    """
    require_result(job)
    name = job.options.name if isinstance(job.options, TrainOptions) else stem(job.clip_name)
    if job.source_job:
        name += f".{job.options.style if isinstance(job.options, RenderOptions) else job.kind}"
        if format is None:
            require_video(job)
            return stored_video(request, backend.storage, job.files.output, file_name=f"{name}.mp4", media_type=MP4)

    format = format or "json"
    if format != "json" and job.kind != "localize":
        raise LipspotError("wrong_kind", f"The result of a {job.kind} job has no {format} form. Leave `format` out.")
    content = backend.export(job, format)
    return Response(content, media_type=MEDIA_TYPES[format], headers=attachment(name + SUFFIXES[format]))


@router.patch("/jobs/{id}/speakers", responses=THE_JOB)
def name_speakers(
    backend: BackendDep,
    job: LocalizeJobDep,
    names: Annotated[dict[str, str | None], Body(examples=[{"S1": "Ada", "S2": "Grace", "S3": "Ada"}])],
) -> Response:
    """Name speakers by id. Those given one name merge, in the job, its exports and later renders.

    Ids that are left out keep their names. Null or an empty name removes one, which also undoes a merge.
    """
    require_result(job)
    changes = {speaker: one_line(name or "") for speaker, name in names.items()}
    backend.check_names(job, changes)
    return Response(job_json(backend, backend.jobs.name_speakers(job.id, changes)), media_type="application/json")
