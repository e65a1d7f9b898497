"""Following one face from frame to frame, and keeping what its mouth does."""

from array import array
from dataclasses import dataclass

import cv2
import numpy as np

from models import lips
from models.arrays import Floats, Image
from models.cuts import SuddenChange
from models.faces import FACE_HEIGHT_IN_EYE_DISTANCES, Face, crop

HEAD_PATCH = 40
HEAD_PATCH_IN_FACE_HEIGHTS = 1.25
HEAD_WINDOW = (15, 15)
SMALLEST_JUMP = 12.0
"""Mean change of the aligned head, in grey levels, past which it may be another head."""
PULL = 0.5
"""How far a detection pulls the followed face: detections jitter, and flow drifts."""
BATCH = 32

_CENTRE = np.full((1, 2), (HEAD_PATCH - 1) / 2, np.float32)


@dataclass(frozen=True)
class FaceTrack:
    """One face in consecutive frames of one shot."""

    first_frame: int
    places: Floats
    """(frames, 6): the mouth's x and y, then the face's box."""
    motion: Floats
    """(frames - 1, lips.FEATURES): what the mouth did between each frame and the next."""

    @property
    def end_frame(self) -> int:
        return self.first_frame + len(self.places)

    def face(self, row: int) -> Face:
        mouth_x, mouth_y, x, y, width, height = self.places[row].tolist()
        return Face((x, y, width, height), (mouth_x, mouth_y), height / FACE_HEIGHT_IN_EYE_DISTANCES)


class Follower:
    """Holds a face still by the flow of its eyes and nose, so that what moves in the patch is the mouth."""

    def __init__(self, frame: Image, face: Face, *, index: int) -> None:
        self.face = face
        self._first_frame = index
        self._places = array("f", (*face.mouth, *face.box))
        self._motion: list[Floats] = []
        self._pairs: list[tuple[Image, Image]] = []
        self._is_sudden = SuddenChange(SMALLEST_JUMP)
        self._look(frame)

    def follow(self, frame: Image) -> bool:
        """Move on to the next frame. False, with nothing recorded, if something else has taken the face's place."""
        pixel = self._head_pixel()
        head = self._crop_head(frame)
        moved, found, change = cv2.calcOpticalFlowPyrLK(
            self._head, head, _CENTRE, _CENTRE.copy(), winSize=HEAD_WINDOW, maxLevel=1
        )
        if found[0, 0]:
            if self._is_sudden(float(change[0, 0])):
                return False
            x, y = moved[0].tolist()
            middle = (HEAD_PATCH - 1) / 2
            self.face = self.face.moved((x - middle) * pixel, (y - middle) * pixel)
        before = self._mouth
        self._look(frame)
        self._places.extend((*self.face.mouth, *self.face.box))
        self._pairs.append((before, self._mouth))
        if len(self._pairs) == BATCH:
            self._describe()
        return True

    def correct(self, frame: Image, seen: Face, *, pull: float = PULL) -> None:
        """Move toward where the face was seen in `frame`, the one last followed to."""
        old, new = (np.array((*face.mouth, *face.box)) for face in (self.face, seen))
        mouth_x, mouth_y, x, y, width, height = (old + pull * (new - old)).tolist()
        self.face = Face((x, y, width, height), (mouth_x, mouth_y), seen.eye_distance)
        self._look(frame)

    def finish(self, *, end_frame: int | None = None) -> FaceTrack:
        self._describe()
        places = np.frombuffer(self._places, np.float32).reshape(-1, 6)
        places = places if end_frame is None else places[: end_frame - self._first_frame]
        motion = np.concatenate(self._motion) if self._motion else np.zeros((0, lips.FEATURES), np.float32)
        self._motion = []
        return FaceTrack(self._first_frame, places, motion[: len(places) - 1])

    def _head_pixel(self) -> float:
        return self.face.height * HEAD_PATCH_IN_FACE_HEIGHTS / HEAD_PATCH

    def _crop_head(self, frame: Image) -> Image:
        x, y = self.face.mouth
        nose = (x, y - 0.3 * self.face.height)
        return crop(frame, nose, pixel=self._head_pixel(), size=(HEAD_PATCH, HEAD_PATCH))

    def _look(self, frame: Image) -> None:
        self._head = self._crop_head(frame)
        self._mouth = lips.crop_mouth(frame, self.face)

    def _describe(self) -> None:
        if self._pairs:
            pairs: Image = np.array(self._pairs)
            self._motion.append(lips.describe(pairs[:, 0], pairs[:, 1]))
            self._pairs = []
