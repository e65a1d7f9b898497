"""What the web page needs beyond the rest of the API."""

import base64
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
from fastapi import APIRouter, FastAPI, Request
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from models.errors import LipspotError
from models.plot import density_plot
from models.result import DensityPlot
from service.dependencies import BackendDep, LocalizeJobDep, ModelDep, require_result
from service.uploads import File, UploadDep, UploadForm
from worker.jobs.backend import Backend, require_video
from worker.jobs.job import Job
from worker.limits import Limits
from worker.preview import thumbnails
from worker.proposal import propose

DECODERS_AT_ONCE = 2


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    # Apart from the probes' limit, so that a long clip here never holds up an upload.
    app.state.page_decoders = anyio.CapacityLimiter(DECODERS_AT_ONCE)
    yield


router = APIRouter(tags=["Web page"], lifespan=_lifespan)


class ProposalForm(UploadForm):
    clip: File = Field(description="A training clip. It is not kept.")


class Box(BaseModel):
    time: float
    x: float
    y: float
    width: float
    height: float


class ProposedFace(BaseModel):
    face: tuple[float, float, float, float] = Field(description="x, y, width and height in the still.")
    mouth: list[Box] = Field(description="From the still's time on, as an annotation's `mouth` takes them.")
    lost: bool = Field(description="Whether the face leaves the picture after the last box.")


class ProposalReply(BaseModel):
    clip: str = Field(description="The name by which an annotation refers to this file.")
    width: int
    height: int
    still: str = Field(description="A JPEG as a `data:` URL. It may be smaller than the clip's picture.")
    faces: list[ProposedFace] = Field(description="The largest is first.")


@router.get("/limits")
async def get_limits(backend: BackendDep) -> Limits:
    """What this server takes, so that a client can refuse a file before it is sent."""
    return backend.limits


@router.get("/jobs/{id}/faces")
async def get_faces(request: Request, backend: BackendDep, job: LocalizeJobDep) -> dict[str, str]:
    """A small JPEG of each speaker's face as a `data:` URL, by original id. They expire with the video."""
    require_result(job)
    require_video(job)
    return await anyio.to_thread.run_sync(_faces, backend, job, limiter=request.app.state.page_decoders)


@router.post("/proposals", openapi_extra=ProposalForm.openapi())
async def propose_mouths(request: Request, backend: BackendDep, upload: UploadDep) -> ProposalReply:
    """A still from a training clip, and a mouth box for each face in it, followed through the clip."""
    form = await upload.receive(ProposalForm)
    media = await upload.probe(form.clip)

    def stop_if_unwanted(_share: float) -> None:
        if anyio.from_thread.run(request.is_disconnected):
            raise ClientDisconnect

    proposal = await anyio.to_thread.run_sync(
        lambda: propose(media, limits=backend.limits, progress=stop_if_unwanted),
        limiter=request.app.state.page_decoders,
    )
    faces = [
        ProposedFace(face=path[0][1].box, mouth=[_box(time, *face.mouth_box()) for time, face in path], lost=lost)
        for path, lost in zip(proposal.paths, proposal.lost, strict=True)
    ]
    still = _data_url(proposal.still)
    return ProposalReply(clip=form.clip.name, width=media.width, height=media.height, still=still, faces=faces)


@router.get("/models/{name}/plot")
def plot_model(model: ModelDep) -> DensityPlot:
    """The model's training samples and the density fitted to them."""
    return density_plot(model)


def _faces(backend: Backend, job: Job) -> dict[str, str]:
    """Made once and stored, since a clip in a bucket has to be fetched whole."""
    key = f"{job.files.videos}/faces.json"
    with suppress(LipspotError):  # Not made yet.
        return dict(json.loads(backend.storage.read(key)))
    with backend.clip(job) as media:
        jpegs = thumbnails(media, backend.localization(job, {}), limits=backend.limits)
    faces = {speaker: _data_url(jpeg) for speaker, jpeg in jpegs.items()}
    backend.storage.write(key, json.dumps(faces).encode())
    try:
        require_video(backend.jobs.get(job.id))
    except LipspotError:  # The video was removed meanwhile, and nothing else would remove its faces.
        backend.storage.delete_folder(job.files.videos)
        raise
    return faces


def _box(time: float, x: float, y: float, width: float, height: float) -> Box:
    return Box(time=time, x=round(x, 1), y=round(y, 1), width=round(width, 1), height=round(height, 1))


def _data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
