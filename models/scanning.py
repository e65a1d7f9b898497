"""When, and how finely, to search the whole picture for faces. Detection is the dearest part of the method."""

import math

from models.arrays import Image
from models.cuts import differ
from models.faces import Detector, Face, scan

SCANS = ((416 * 234, 2.4), (832 * 468, 12.0), (1920 * 1080, 60.0))
"""The pixels and the period, in seconds, of each search. Each finds faces about half the size of the last."""
HURRY = 6
"""How many times as often to search while no face is followed."""


class Scanner:
    def __init__(self, detect: Detector) -> None:
        self._detect = detect
        self._last = [-math.inf] * len(SCANS)
        self._new_shot = True
        self._searched_in_vain: Image | None = None

    def start_shot(self) -> None:
        self._new_shot = True

    def scan_soon(self) -> None:
        self._last[0] = -math.inf

    def faces(self, frame: Image, thumbnail: Image, *, time: float, following: bool) -> list[Face]:
        """What the searches that are due find, the surest first. A face may be there more than once."""
        if not following and self._searched_in_vain is not None and not differ(self._searched_in_vain, thumbnail):
            return []  # A slide needs no second search.
        faces: list[Face] = []
        for level, (pixels, period) in enumerate(SCANS):
            is_finest = pixels >= frame.size or level == len(SCANS) - 1
            waited = (time - self._last[level]) * (1 if following else HURRY)
            if waited >= period - 0.05 or (self._new_shot and (level < len(SCANS) - 1 or not faces)):
                self._last[level] = time
                faces += scan(self._detect, frame, pixels=pixels)
                if is_finest:
                    self._searched_in_vain = None if faces else thumbnail
            if is_finest:
                break
        self._new_shot = False
        return sorted(faces, key=lambda face: -face.score)
