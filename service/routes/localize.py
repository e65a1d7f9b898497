"""POST /localize."""

from fastapi import APIRouter, Response
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from models.errors import LipspotError
from models.options import LONGEST_WINDOW_SECONDS, SHORTEST_WINDOW_SECONDS, WINDOW_SECONDS, Search
from service.dependencies import BackendDep
from service.problems import HttpError
from service.replies import A_NEW_JOB
from service.submission import SubmissionDep
from service.uploads import File, UploadDep, UploadForm
from worker.jobs.job import LocalizeOptions
from worker.jobs.store import Draft
from worker.media.probe import check_audio_track

router = APIRouter(tags=["Jobs"])


class LocalizeForm(UploadForm):
    video: File = Field(description="A video with sound, in any common format.")
    model: str = Field(default="default", description="A name from `GET /models`.", examples=["default"])
    search: Search = Field(default="auto", description="`auto` looks at faces, `frame` at the whole picture.")
    audio_track: int | None = Field(
        default=None, ge=0, description="Counted from 0. By default, the tracks that carry speech."
    )
    window: float = Field(
        default=WINDOW_SECONDS,
        ge=SHORTEST_WINDOW_SECONDS,
        le=LONGEST_WINDOW_SECONDS,
        description="Seconds of evidence behind each decision.",
    )


@router.post("/localize", status_code=202, responses=A_NEW_JOB, openapi_extra=LocalizeForm.openapi())
async def localize(backend: BackendDep, submission: SubmissionDep, upload: UploadDep) -> Response:
    """Find who speaks in a video, when, and where their mouth is."""
    form = await upload.receive(LocalizeForm)
    options = LocalizeOptions(model=form.model, search=form.search, audio_track=form.audio_track, window=form.window)

    async def prepare() -> Draft:
        try:
            model_json = await run_in_threadpool(backend.models.json, form.model)
        except LipspotError as error:
            raise HttpError(422, error) from None  # A 404 would say that this route does not exist.
        media = await upload.probe(form.video)
        if form.audio_track is not None:
            check_audio_track(media, form.audio_track)
        return Draft(options, form.video.name, media.duration, clips=[form.video.path], model_json=model_json)

    return await submission.submit(prepare, choices=[options.model_dump()], files=[form.video])
