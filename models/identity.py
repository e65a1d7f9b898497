"""Which tracks show the same person. It compares pictures; it is not face recognition."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from models.arrays import Floats, Image
from models.faces import Face, crop
from models.following import FaceTrack

SAME_FACE = 0.85
"""The correlation of two portraits that makes them one person anywhere."""
SAME_BUST = 0.8
"""The correlation of head, clothes and backdrop that makes them one person in the same seat."""
SAME_SEAT = 1.0
"""In face heights."""
SHORT_GAP_SECONDS = 3.0
LOOKS_KEPT = 6
PEOPLE_REMEMBERED = 48
SLACK = 2
"""Pixels by which two pictures may be out of line."""


class Looks:
    """A few pictures of one track, spread over its length, and its latest."""

    def __init__(self) -> None:
        self.portraits: list[Image] = []
        self.busts: list[Image] = []
        self._offered = 0
        self._stride = 1

    def add(self, frame: Image, face: Face) -> None:
        if self.portraits and (self._offered - 1) % self._stride:
            del self.portraits[-1], self.busts[-1]
        if len(self.portraits) == LOOKS_KEPT:
            self.portraits, self.busts, self._stride = self.portraits[::2], self.busts[::2], 2 * self._stride
        x, y = face.centre
        self.portraits.append(crop(frame, (x, y), pixel=face.height / 24, size=(32, 32)))
        self.busts.append(crop(frame, (x, y + face.height / 4), pixel=face.height / 10, size=(22, 26)))
        self._offered += 1


@dataclass(frozen=True)
class Sighting:
    track: FaceTrack
    looks: Looks
    shot: int
    faded: bool
    """The detector lost the face, as opposed to the picture changing at once."""


@dataclass(eq=False)
class _Person:
    number: int
    last: Sighting
    portraits: list[Floats] = field(default_factory=list)
    busts: list[Floats] = field(default_factory=list)
    seats: list[Face] = field(default_factory=list)

    def remember(self, sighting: Sighting) -> None:
        def keep(old: list[Floats], pictures: Sequence[Image]) -> list[Floats]:
            new = [_unit(picture[SLACK:-SLACK, SLACK:-SLACK].reshape(1, -1))[0] for picture in pictures]
            return (old[:LOOKS_KEPT] + (old[LOOKS_KEPT:] + new)[-2 * LOOKS_KEPT :]) if old else new

        self.last = sighting
        self.portraits = keep(self.portraits, [_details(portrait) for portrait in sighting.looks.portraits])
        self.busts = keep(self.busts, sighting.looks.busts)
        self.seats = [*self.seats[-2 * LOOKS_KEPT :], sighting.track.face(0), sighting.track.face(-1)]


def identify(sightings: Sequence[Sighting], *, rate: float) -> list[int]:
    """A person's number, from 0, for each of `sightings`, which are in order of their first frames."""
    remembered: list[_Person] = []
    numbers: list[int] = []
    count = 0
    for sighting in sightings:
        absent = [person for person in remembered if person.last.track.end_frame <= sighting.track.first_frame]
        person = _recognise(sighting, absent, rate=rate) if absent else None
        if person is None:
            person, count = _Person(count, sighting), count + 1
        person.remember(sighting)
        remembered = [*[other for other in remembered if other is not person][-PEOPLE_REMEMBERED:], person]
        numbers.append(person.number)
    return numbers


def _recognise(sighting: Sighting, people: Sequence[_Person], *, rate: float) -> _Person | None:
    portraits = np.concatenate([_shifts(_details(portrait)) for portrait in sighting.looks.portraits])
    busts = np.concatenate([_shifts(bust) for bust in sighting.looks.busts])
    face = sighting.track.face(0)

    def margin(person: _Person) -> float:
        margins = [float((np.array(person.portraits) @ portraits.T).max()) - SAME_FACE]
        if min(map(face.distance, person.seats)) < SAME_SEAT:
            margins.append(float((np.array(person.busts) @ busts.T).max()) - SAME_BUST)
        last = person.last
        gap = (sighting.track.first_frame - last.track.end_frame) / rate
        if last.faded and last.shot == sighting.shot and gap <= SHORT_GAP_SECONDS:
            margins.append(0.1 * (SAME_SEAT + gap / 2 - face.distance(last.track.face(-1))))
        return max(margins)

    best, person = max(((margin(person), person) for person in people), key=lambda pair: pair[0])
    return person if best > 0 else None


def _details(portrait: Image) -> Floats:
    """Without the shading that all faces share."""
    logs = np.log(portrait.astype(np.float32) + 8)
    details: Floats = cv2.GaussianBlur(logs, (0, 0), 0.7) - cv2.GaussianBlur(logs, (0, 0), 3)
    return details


def _shifts(picture: Image) -> Floats:
    height, width = (side - 2 * SLACK for side in picture.shape)
    return _unit(sliding_window_view(picture, (height, width)).reshape(-1, height * width))


def _unit(rows: Image) -> Floats:
    centred = rows.astype(np.float32) - rows.mean(axis=1, keepdims=True, dtype=np.float32)
    unit: Floats = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6)
    return unit
