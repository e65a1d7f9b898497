"""What a job is, and where its files are stored."""

import secrets
from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from models.options import Recipe, Search
from worker.render.options import Style

Kind = Literal["localize", "train", "render", "preview"]
Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
KINDS: tuple[Kind, ...] = get_args(Kind)
UNFINISHED: tuple[Status, ...] = ("queued", "running")
ID_PATTERN = "[0-9a-f]{32}"


def new_id() -> str:
    return secrets.token_hex(16)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class LocalizeOptions(Record):
    kind: Literal["localize"] = "localize"
    model: str
    search: Search
    audio_track: int | None
    window: float


class TrainOptions(Record):
    kind: Literal["train"] = "train"
    name: str
    recipe: Recipe
    clips: list[str] = Field(description="File names, in the order of upload.")
    annotations: list[str]


class RenderOptions(Record):
    kind: Literal["render"] = "render"
    style: Style
    aspect: str
    names: dict[str, str] = Field(description="The speakers' names when the render was asked for.")


class PreviewOptions(Record):
    kind: Literal["preview"] = "preview"


Options = Annotated[LocalizeOptions | TrainOptions | RenderOptions | PreviewOptions, Field(discriminator="kind")]


class Preview(Record):
    """The result of a preview job."""

    format_version: Literal[1] = 1
    bytes: int = Field(description="The size of the MP4.")


class Failure(Record):
    code: str
    detail: str = Field(description="A sentence that names the cause and the cure.")


class Job(Record):
    """A job without its result."""

    id: str
    kind: Kind
    status: Status
    progress: float = Field(description="The share of the work that is done, 0 to 1.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    clip_name: str | None = Field(description="The uploaded file's name; null for a train job.")
    video_seconds: float | None = Field(description="The length of its video, where the file states it.")
    video_expired: bool = Field(description="Whether its uploaded or rendered video has been removed for its age.")
    source_job: str | None = Field(description="For a render or a preview, the localize job whose clip it shows.")
    options: Options
    names: dict[str, str] = Field(description="The names given to speakers, by their original ids.")
    error: Failure | None

    @property
    def finished(self) -> bool:
        return self.status not in UNFINISHED

    @property
    def files(self) -> "Files":
        return Files(self.id)


class Files:
    """The storage keys of one job. All that expires is under `videos`."""

    def __init__(self, job_id: str) -> None:
        self.folder = f"jobs/{job_id}"
        self.videos = f"{self.folder}/videos"
        self.model = f"{self.folder}/model.json"
        self.result = f"{self.folder}/result.json"
        self.output = f"{self.videos}/output.mp4"

    def clip(self, number: int = 0) -> str:
        return f"{self.videos}/clip-{number}"

    def annotation(self, number: int) -> str:
        return f"{self.folder}/annotation-{number}"
