"""Finding faces: over a whole picture, or again where they were last seen."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from models.arrays import Floats, Image

# Proportions of a frontal face in YuNet's box, from the training clips.
FACE_HEIGHT_IN_EYE_DISTANCES = 2.85
MOUTH_BOX_IN_EYE_DISTANCES = (1.2, 0.8)

SAME_FACE_DISTANCE = 0.6
FACE_IN_TILE = 0.47
"""YuNet needs the hair and the neck to know a profile."""
TILE, TIGHT_TILE = 128, 96
CLEAR_SCORE = 0.88
"""A face that was seen this clearly needs only the tight tile."""
STRIP_PIXELS = 960 * 544
STRIP_OVERLAP = 48
_INVERSE_LINEAR = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


@dataclass(frozen=True)
class Face:
    box: tuple[float, float, float, float]
    mouth: tuple[float, float]
    eye_distance: float
    score: float = 1.0

    @classmethod
    def from_yunet(cls, row: Floats) -> "Face":
        """`row` is the box, five landmarks (eyes, nose, mouth corners) and the score."""
        x, y, width, height = row[:4].tolist()
        marks = row[4:14].reshape(5, 2)
        mouth_x, mouth_y = marks[3:].mean(axis=0).tolist()
        return cls((x, y, width, height), (mouth_x, mouth_y), float(np.hypot(*marks[1] - marks[0])), float(row[14]))

    @classmethod
    def around_mouth(cls, x: float, y: float, *, eye_distance: float) -> "Face":
        height = FACE_HEIGHT_IN_EYE_DISTANCES * eye_distance
        return cls((x - 0.39 * height, y - 0.75 * height, 0.78 * height, height), (x, y), eye_distance)

    @property
    def height(self) -> float:
        return self.box[3]

    @property
    def centre(self) -> tuple[float, float]:
        x, y, width, height = self.box
        return x + width / 2, y + height / 2

    def mouth_box(self) -> tuple[float, float, float, float]:
        """The box that an annotation would give. It goes by the face's height, which a turn of the head keeps."""
        width, height = (side * self.height / FACE_HEIGHT_IN_EYE_DISTANCES for side in MOUTH_BOX_IN_EYE_DISTANCES)
        return self.mouth[0] - width / 2, self.mouth[1] - height / 2, width, height

    def moved(self, dx: float, dy: float, *, scale: float = 1.0) -> "Face":
        """This face in a picture that is scaled and then shifted."""
        x, y, width, height = self.box
        box = (x * scale + dx, y * scale + dy, width * scale, height * scale)
        mouth = (self.mouth[0] * scale + dx, self.mouth[1] * scale + dy)
        return Face(box, mouth, self.eye_distance * scale, self.score)

    def distance(self, other: "Face") -> float:
        """Between the centres, in face heights. A change of size counts too."""
        (x, y), (other_x, other_y) = self.centre, other.centre
        apart = math.hypot(x - other_x, y - other_y) / max(self.height, other.height)
        return apart + 0.5 * abs(math.log(self.height / other.height))


Detector = Callable[[Image], list[Face]]
"""Finds the faces of about 10 to 300 pixels in a picture, at the size that it is given."""


def crop(
    image: Image, centre: tuple[float, float], *, pixel: float, size: tuple[int, int], most_samples: int = 4
) -> Image:
    """A patch of `size` (width, height) around `centre`, each of whose pixels covers `pixel` of the image's.

    Each averages up to `most_samples` samples each way.
    """
    samples = 1 if pixel < 1.6 else 2 if pixel < 5 else most_samples
    width, height, step = size[0] * samples, size[1] * samples, pixel / samples
    left, top = centre[0] - step * (width - 1) / 2, centre[1] - step * (height - 1) / 2
    to_image = np.array((step, 0, left, 0, step, top)).reshape(2, 3)
    patch = cv2.warpAffine(image, to_image, (width, height), None, _INVERSE_LINEAR, cv2.BORDER_REPLICATE)
    while width > size[0]:  # Halving is OpenCV's fast way to average.
        width, height = width // 2, height // 2
        patch = cv2.resize(patch, (width, height), None, 0, 0, cv2.INTER_AREA)
    return patch


def scan(detect: Detector, image: Image, *, pixels: int) -> list[Face]:
    """The faces in `image` once it is shrunk to about `pixels`. Past STRIP_PIXELS, only small ones, perhaps twice."""
    height, width = image.shape
    pixel = max(1.0, (width * height / pixels) ** 0.5)
    size = (max(1, round(width / pixel)), max(1, round(height / pixel)))
    small = image if pixel == 1 else crop(image, (width / 2, height / 2), pixel=pixel, size=size)
    # The detector's memory grows with its input, so a large picture goes in strips. Small faces fit their overlap.
    rows = max(4 * STRIP_OVERLAP, STRIP_PIXELS // size[0])
    return [
        face.moved(0, top * pixel, scale=pixel)
        for top in range(0, max(1, size[1] - STRIP_OVERLAP), rows - STRIP_OVERLAP)
        for face in detect(small[top : top + rows])
        if size[1] <= rows or face.height < 1.5 * STRIP_OVERLAP
    ]


def find_again(detect: Detector, image: Image, expected: Sequence[Face]) -> list[Face | None]:
    """Look for each face near its expected place. One call on a strip of small tiles costs far less than a scan."""
    sides = [TIGHT_TILE if face.score >= CLEAR_SCORE else TILE for face in expected]
    again: list[Face | None] = [None] * len(expected)
    for side in sorted(set(sides)):
        indices = [index for index, own in enumerate(sides) if own == side]
        for index, face in zip(indices, _in_tiles(detect, image, [expected[i] for i in indices], side), strict=True):
            again[index] = face
    return again


def _in_tiles(detect: Detector, image: Image, expected: Sequence[Face], side: int) -> Iterator[Face | None]:
    pixels = [face.height / (FACE_IN_TILE * side) for face in expected]
    tiles = [crop(image, face.centre, pixel=p, size=(side, side)) for face, p in zip(expected, pixels, strict=True)]
    found = detect(np.hstack(tiles))
    for place, (face, pixel) in enumerate(zip(expected, pixels, strict=True)):
        left, top = face.centre[0] - (side * (place + 0.5) - 0.5) * pixel, face.centre[1] - (side - 1) / 2 * pixel
        own = (seen.moved(left, top, scale=pixel) for seen in found if seen.centre[0] // side == place)
        nearest = min(own, key=face.distance, default=None)
        yield nearest if nearest and face.distance(nearest) < SAME_FACE_DISTANCE else None
