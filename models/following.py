"""Following one face from frame to frame, and keeping what its mouth does."""

from array import array
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from models import lips
from models.arrays import Floats, Image
from models.cuts import SuddenChange
from models.faces import FACE_HEIGHT_IN_EYE_DISTANCES, Face, crop

HEAD_PATCH = 40
HEAD_PATCH_IN_FACE_HEIGHTS = 1.25
HEAD_FLOW: dict[str, Any] = {"winSize": (15, 15), "maxLevel": 1}
NOSE_ABOVE_MOUTH = 0.3
SMALLEST_JUMP = 12.0
"""Mean change of the aligned head, in grey levels, past which it may be another head."""
PULL = 0.5
"""How far a detection pulls the followed face: detections jitter, and flow drifts."""
BATCH = 48

_MIDDLE = (HEAD_PATCH - 1) / 2
_CENTRE = np.full((1, 2), _MIDDLE, np.float32)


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

    _head: Image
    _nose: Floats
    """Where the nose is in the last head patch."""

    def __init__(self, frame: Image, face: Face, *, index: int) -> None:
        self._first_frame = index
        self._places = array("f", (*face.mouth, *face.box))
        self._motion: list[Floats] = []
        self._mouths: list[Image] = []
        self._is_sudden = SuddenChange(SMALLEST_JUMP)
        self._anchor(frame, face)

    @property
    def face(self) -> Face:
        return self._anchored.moved(self._dx, self._dy)

    def follow(self, frame: Image) -> bool:
        """Move on to the next frame. False, with nothing recorded, if something else has taken the face's place."""
        head = self._crop_head(frame)
        moved, found, change = cv2.calcOpticalFlowPyrLK(self._head, head, self._nose, _CENTRE.copy(), **HEAD_FLOW)
        if not found.item():
            moved = _CENTRE
        elif self._is_sudden(change.item()):
            return False
        self._head, self._nose = head, moved
        self._dx += (moved.item(0) - _MIDDLE) * self._pixel
        self._dy += (moved.item(1) - _MIDDLE) * self._pixel
        (mouth_x, mouth_y), (x, y, width, height) = self._anchored.mouth, self._anchored.box
        mouth = mouth_x + self._dx, mouth_y + self._dy
        self._places.extend((*mouth, x + self._dx, y + self._dy, width, height))
        self._mouths.append(lips.crop_mouth(frame, mouth, face_height=height))
        if len(self._mouths) > BATCH:
            self._describe()
        return True

    def correct(self, frame: Image, seen: Face) -> None:
        """Move toward where the face was seen in `frame`, the one last followed to."""
        old, new = (np.array((*face.mouth, *face.box)) for face in (self.face, seen))
        mouth_x, mouth_y, x, y, width, height = (old + PULL * (new - old)).tolist()
        self._describe()
        self._anchor(frame, Face((x, y, width, height), (mouth_x, mouth_y), seen.eye_distance, seen.score))

    def finish(self, *, end_frame: int | None = None) -> FaceTrack:
        self._describe()
        places = np.frombuffer(self._places, np.float32).reshape(-1, 6)
        places = places if end_frame is None else places[: end_frame - self._first_frame]
        motion = np.concatenate(self._motion) if self._motion else np.zeros((0, lips.FEATURES), np.float32)
        self._motion = []
        return FaceTrack(self._first_frame, places, motion[: len(places) - 1])

    def _anchor(self, frame: Image, face: Face) -> None:
        """Start again from `face`, so that the jump to it is not taken for motion."""
        self._anchored, self._dx, self._dy = face, 0.0, 0.0
        self._pixel = face.height * HEAD_PATCH_IN_FACE_HEIGHTS / HEAD_PATCH
        self._head, self._nose = self._crop_head(frame), _CENTRE
        self._mouths = [lips.crop_mouth(frame, face.mouth, face_height=face.height)]

    def _crop_head(self, frame: Image) -> Image:
        x, y = self._anchored.mouth
        nose = x + self._dx, y + self._dy - NOSE_ABOVE_MOUTH * self._anchored.box[3]
        return crop(frame, nose, pixel=self._pixel, size=(HEAD_PATCH, HEAD_PATCH), most_samples=2)

    def _describe(self) -> None:
        if len(self._mouths) > 1:
            self._motion.append(lips.describe(np.array(self._mouths)))
            del self._mouths[:-1]
