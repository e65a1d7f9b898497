"""A job's clip, and the videos that are made from it."""

import time
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from service import links
from service.dependencies import BackendDep, JobDep, LocalizeJobDep, require_result
from service.downloads import stored_video
from service.replies import A_NEW_JOB
from service.submission import SubmissionDep
from worker.jobs.backend import require_video
from worker.jobs.job import Job, Options, PreviewOptions, RenderOptions
from worker.jobs.store import Draft
from worker.render.options import DEFAULT_ASPECT, Style, parse_aspect

router = APIRouter(tags=["Videos"])

LINK_SECONDS = 3600
BYTES = "application/octet-stream"
# Only types that no browser runs as a page. Browsers play many others as plain bytes.
PLAYER_TYPES = {
    ".m4v": "video/mp4",
    ".mkv": "video/x-matroska",
    ".mov": "video/quicktime",
    ".mp4": "video/mp4",
    ".ogv": "video/ogg",
    ".webm": "video/webm",
}


class Links(BaseModel):
    video: str = Field(examples=["/jobs/5f0c9a7e2b6d4c31a8e7f4d09b1c6e52/video"])
    result: str = Field(examples=["/jobs/5f0c9a7e2b6d4c31a8e7f4d09b1c6e52/result"])
    expires_at: datetime | None = Field(description="Null on a server with no key, whose links are plain.")


@router.post("/jobs/{id}/render", status_code=202, responses=A_NEW_JOB)
async def render(
    job: LocalizeJobDep,
    submission: SubmissionDep,
    style: Annotated[Style, Form(description="`overlay` marks the speaker; `reframe` crops to them.")] = "overlay",
    aspect: Annotated[str, Form(description="Width to height, for `reframe`.", examples=["1:1"])] = DEFAULT_ASPECT,
) -> Response:
    """Make an MP4 from a localize job that has succeeded. The new job's result file is the video."""

    async def prepare() -> Draft:
        parse_aspect(aspect)
        require_result(job)
        return _made_from(job, RenderOptions(style=style, aspect=aspect, names=job.names))

    return await submission.submit(prepare, choices=[style, aspect])


@router.post("/jobs/{id}/preview", status_code=202, responses=A_NEW_JOB)
async def preview(backend: BackendDep, job: LocalizeJobDep, submission: SubmissionDep) -> Response:
    """Make a copy of the clip that any browser plays. If there is one already, its job is the reply."""
    earlier, _ = await run_in_threadpool(backend.jobs.page, limit=1, kind="preview", source_job=job.id)
    if earlier and earlier[0].status not in ("failed", "cancelled") and not earlier[0].video_expired:
        return await submission.reply(earlier[0])

    async def prepare() -> Draft:
        return _made_from(job, PreviewOptions())

    return await submission.submit(prepare, choices=[])


@router.get(
    "/jobs/{id}/video",
    response_class=Response,
    responses={
        status: {"description": description, "content": {"video/*": {}, BYTES: {}}}
        for status, description in {200: "The clip.", 206: "The part that `Range` asked for."}.items()
    },
)
def download_clip(request: Request, backend: BackendDep, job: LocalizeJobDep) -> Response:
    """The clip as it was uploaded."""
    require_video(job)
    name = job.clip_name or "clip"
    media_type = PLAYER_TYPES.get(PurePosixPath(name).suffix.lower(), BYTES)
    return stored_video(request, backend.storage, job.files.clip(), file_name=name, media_type=media_type)


@router.get("/jobs/{id}/links")
async def get_links(backend: BackendDep, job: JobDep) -> Links:
    """Addresses of this job's clip and result that need no key, for an hour plus the length of the video."""
    query, expires_at = "", None
    if key := backend.settings.api_key:
        deadline = int(time.time() + LINK_SECONDS + (job.video_seconds or 0))
        query = f"?token={links.sign(key.get_secret_value(), job.id, deadline)}"
        expires_at = datetime.fromtimestamp(deadline, UTC)
    return Links(video=f"/jobs/{job.id}/video{query}", result=f"/jobs/{job.id}/result{query}", expires_at=expires_at)


def _made_from(source: Job, options: Options) -> Draft:
    require_video(source)
    return Draft(options, source.clip_name, source.video_seconds, source_job=source.id)
