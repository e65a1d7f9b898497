"""Training examples: the features of an annotated mouth."""

from dataclasses import dataclass

import numpy as np

from models import grid, lips
from models.annotation import Annotation
from models.arrays import STEP_RATE, Flags, Floats, Image
from models.faces import MOUTH_BOX_IN_EYE_DISTANCES, Face, crop
from models.flow import denoised
from models.following import Follower
from models.options import Recipe
from models.sound import Sound, rows_at_steps
from models.steps import to_steps
from models.tracking import CHECK_SECONDS

SURROUNDINGS: dict[Recipe, int] = {"default": 13, "paper": 33}
"""The side, in the grid's cells, of the square around the mouth that is looked at. Odd, so the mouth has a cell.

The paper's recipe takes its background density from the face, the body and the backdrop, so it looks further.
"""


@dataclass(frozen=True)
class Example:
    """Every array has a row for each step."""

    clip: str
    talker: str
    sound: Sound
    visible: Flags
    speech: Flags
    """Whether this mouth is heard."""
    at_face: Floats
    """(steps, lips.FEATURES)."""
    on_grid: Floats
    """(steps, grid.FEATURES, cells): the mouth's cell, and then cells elsewhere."""


class ExampleMaker:
    """Is shown a clip's frames in turn. `scale` takes the annotation's pixels to those of the frames."""

    def __init__(self, annotation: Annotation, *, recipe: Recipe, rate: float, scale: float) -> None:
        self._annotation = annotation
        self._cells = SURROUNDINGS[recipe]
        self._rate = rate
        self._scale = scale
        self._follower: Follower | None = None
        self._followed: list[tuple[int, Floats]] = []
        self._surroundings: Floats | None = None
        self._on_grid: list[Floats] = []
        self._visible: list[bool] = []

    def update(self, frame: Image) -> None:
        index = len(self._visible)
        face = self._face_at(index / self._rate)
        continued = bool(face and self._follower and self._follower.follow(frame))
        if not continued:
            self._end_track()
            self._follower = Follower(frame, face, index=index) if face else None
        elif face and self._follower and index % max(1, round(CHECK_SECONDS * self._rate)) == 0:
            self._follower.correct(frame, face)
        self._visible.append(continued)
        self._look_around(frame, face, continued=continued)

    def finish(self, sound: Sound) -> Example:
        self._end_track()
        at_face = np.zeros((len(self._visible), lips.FEATURES), np.float32)
        for first_frame, motion in self._followed:
            at_face[first_frame + 1 :][: len(motion)] = motion
        visible, at_face, on_grid = (
            to_steps(np.array(frames, np.float32)[1:], first_frame=0, rate=self._rate)[1]
            for frames in (self._visible, at_face, self._on_grid)
        )
        speech = rows_at_steps(sound.speech(), len(visible))
        if self._annotation.speech is not None:
            times = (np.arange(len(visible)) + 0.5) / STEP_RATE
            speech = np.any(
                [np.zeros_like(speech)] + [(a <= times) & (times < b) for a, b in self._annotation.speech], 0
            )
        return Example(
            clip=self._annotation.clip,
            talker=self._annotation.talker or self._annotation.clip,
            sound=sound,
            visible=visible > 0.99 * self._rate / STEP_RATE,
            speech=speech,
            at_face=at_face,
            on_grid=on_grid,
        )

    def _face_at(self, time: float) -> Face | None:
        x, y, width, height = self._annotation.boxes_at(time)[0].tolist()
        if np.isnan(x):
            return None
        eye_distance = self._annotation.eye_distance or width / MOUTH_BOX_IN_EYE_DISTANCES[0]
        return Face.around_mouth(x + width / 2, y + height / 2, eye_distance=eye_distance).moved(
            0, 0, scale=self._scale
        )

    def _end_track(self) -> None:
        if self._follower:
            track = self._follower.finish()
            self._followed.append((track.first_frame, track.motion))
        self._follower = None

    def _look_around(self, frame: Image, face: Face | None, *, continued: bool) -> None:
        features = np.zeros((grid.FEATURES, 1 + len(range(1, self._cells, 6)) ** 2), np.float32)
        if face:
            side = self._cells * grid.CELL
            now = denoised(crop(frame, face.mouth, pixel=face.height / grid.FACE_HEIGHT, size=(side, side)))
            if continued and self._surroundings is not None:
                for row, cells in zip(features, grid.describe(self._surroundings, now), strict=True):
                    row[0], row[1:] = cells[self._cells // 2, self._cells // 2], cells[1::6, 1::6].ravel()
            self._surroundings = now
        self._on_grid.append(features)
