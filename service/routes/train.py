"""POST /train."""

from fastapi import APIRouter, Response
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from models.errors import LipspotError
from models.options import Recipe
from service.dependencies import BackendDep
from service.multipart import UploadedFile
from service.replies import A_NEW_JOB
from service.submission import SubmissionDep
from service.uploads import File, Upload, UploadDep, UploadForm
from worker.annotations import read_annotations
from worker.jobs.job import TrainOptions
from worker.jobs.store import Draft
from worker.limits import Limits
from worker.media.probe import Media

router = APIRouter(tags=["Jobs"])


class TrainForm(UploadForm):
    clips: list[File] = Field(description="Videos in which the annotated person speaks. Their file names must differ.")
    annotations: list[File] = Field(description="Mouth boxes: lipspot's JSON or CSV, CVAT or Label Studio.")
    name: str = Field(description="The new model's name.", examples=["studio"])
    recipe: Recipe = "default"

    @classmethod
    def check_size(cls, field: str, file: UploadedFile, limits: Limits) -> None:
        if field == "annotations" and file.size > limits.max_annotation_bytes:
            raise LipspotError(
                "too_large",
                f"{file.name}: an annotation file may have {limits.max_annotation_bytes:,} bytes. "
                "Split it, or raise LIPSPOT_MAX_ANNOTATION_BYTES.",
            )


@router.post("/train", status_code=202, responses=A_NEW_JOB, openapi_extra=TrainForm.openapi())
async def train(backend: BackendDep, submission: SubmissionDep, upload: UploadDep) -> Response:
    """Fit a model to annotated clips. Once the job has succeeded, `/localize` takes its name."""
    form = await upload.receive(TrainForm)

    async def prepare() -> Draft:
        await run_in_threadpool(backend.models.require_free, form.name)
        clips = await _probe_all(upload, form.clips)
        annotations = dict(zip(_told_apart(form.annotations), (file.path for file in form.annotations), strict=True))
        await run_in_threadpool(read_annotations, annotations, clips, backend.limits)
        return Draft(
            TrainOptions(name=form.name, recipe=form.recipe, clips=list(clips), annotations=list(annotations)),
            video_seconds=sum(media.duration or 0 for media in clips.values()),
            clips=[file.path for file in form.clips],
            annotations=list(annotations.values()),
        )

    choices = [form.name, form.recipe, [file.name for file in form.clips]]
    return await submission.submit(prepare, choices=choices, files=form.clips + form.annotations)


async def _probe_all(upload: Upload, files: list[UploadedFile]) -> dict[str, Media]:
    clips: dict[str, Media] = {}
    for file in files:
        if file.name in clips:
            raise LipspotError(
                "duplicate_clip", f"Two clips are named {file.name}, so annotations can't tell them apart. Rename one."
            )
        try:
            clips[file.name] = await upload.probe(file)
        except LipspotError as error:
            raise LipspotError(error.code, f"{file.name}: {error.detail}") from None
    return clips


def _told_apart(files: list[UploadedFile]) -> list[str]:
    """CVAT names every export annotations.xml. A repeated name gets its place in the upload as a folder."""
    names: dict[str, None] = {}
    for number, file in enumerate(files, 1):
        names[f"(annotation file {number})/{file.name}" if file.name in names else file.name] = None
    return list(names)
