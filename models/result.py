"""What localizing and training give back.

Times are seconds on the player's clock. Places are pixels of the picture as a player shows it, from the top left.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.dataclasses import dataclass

from models.options import Recipe, Search

State = Literal["speech", "silence", "offscreen"]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Video(Frozen):
    width: int
    height: int
    duration: float
    fps: float


class Speaker(Frozen):
    id: str
    name: str | None = Field(default=None, description="Given by a user.")
    x: int
    y: int
    speaking_time: float
    av_offset: float | None = Field(default=None, description="This speaker's own, as in the tiles of a video call.")


# With slots, the points of a long video take a third of the memory.
@dataclass(frozen=True, slots=True, kw_only=True, config=ConfigDict(allow_inf_nan=False, defer_build=True))
class Point:
    time: float
    x: int
    y: int
    face: Annotated[
        tuple[int, int, int, int] | None, Field(description="x, y, width, height; null with `search=frame`.")
    ]


class Track(Frozen):
    """A speaker's mouth and face, a few times a second while they are in the picture."""

    speaker: str
    points: list[Point]


class Segment(Frozen):
    """One stretch of one voice. An off-screen voice has no speaker and no place."""

    start: float
    end: float
    speaker: str | None
    x: int | None
    y: int | None
    confidence: float


class Window(Frozen):
    """The argmax of one likelihood map. It speaks for the window's central third."""

    start: float
    end: float
    state: State
    speaker: str | None
    x: int | None
    y: int | None
    log_likelihood: float | None = Field(description="Speaking against not speaking; zero means no evidence.")
    confidence: float = Field(description="The probability that `state` and `speaker` are right.")


class Localization(Frozen):
    format_version: Literal[1] = 1
    video: Video
    model: str
    search: Search
    audio_tracks: list[int] = Field(description="The sound tracks that were used, counted from 0.")
    av_offset: float | None = Field(description="How much later the sound is than the lips.")
    cuts: list[float] = Field(description="When the picture changes to another shot.")
    speakers: list[Speaker]
    tracks: list[Track]
    segments: list[Segment]
    windows: list[Window]
    warnings: list[str]


class HeldOut(Frozen):
    """How a model fitted without some of the clips does on those clips."""

    clips: int
    windows: int
    own_sound: float = Field(description="Percent of windows that score higher with their own sound than another's.")
    speech_over_silence: float | None = Field(description="Percent in which it beats the mouth at rest, if it rests.")


class TrainingReport(Frozen):
    format_version: Literal[1] = 1
    model: str
    recipe: Recipe
    clips: int
    speech_seconds: float
    samples: int = Field(description="Audio-visual samples taken from the clips, 25 a second.")
    samples_kept: int = Field(description="Those that the speaking density was fitted to.")
    held_out: HeldOut | None = Field(description="Null when there are too few clips to hold any out.")
    warnings: list[str]


class DensityPlot(Frozen):
    """Training samples and the density fitted to them, as in the paper's Figures 3 and 4."""

    audio_label: str
    visual_label: str
    kept: list[tuple[float, float]] = Field(description="(audio, visual) samples that the density was fitted to.")
    dropped: list[tuple[float, float]] = Field(description="Samples that were left out, such as silent ones.")
    audio_axis: list[float]
    visual_axis: list[float]
    density: list[list[float]] = Field(description="A row for each `visual_axis` value, a column for each audio one.")
