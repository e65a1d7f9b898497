"""From frames to face tracks, in one causal pass. Faces are detected rarely and followed by flow in between."""

from dataclasses import dataclass, replace

from models.arrays import Image
from models.cuts import CutDetector
from models.faces import Detector, Face, find_again, scan
from models.following import Follower
from models.identity import Looks, Sighting

CHECK_SECONDS = 0.6
"""How often each followed face is looked for again."""
SCAN_SECONDS = 1.8
"""How often the whole picture is searched for newcomers. Each check does so while no face is followed."""
FINE_SCAN_SECONDS = 8.0
COARSE_PIXELS = 416 * 234
FINE_PIXELS = 960 * 540
"""Enough for a face of 24 pixels in 1080p."""
PATIENCE_SECONDS = 2.0
"""How long a face that the detector can't see, such as one behind a hand, is still followed."""
NEW_FACE_SCORE = 0.7
SAME_FACE_DISTANCE = 0.6
MOST_FACES = 16


@dataclass(eq=False)
class _Followed:
    follower: Follower
    seen_at: int
    looks: Looks
    shot: int
    times_seen: int = 1


class FaceTracker:
    """Is shown each frame in turn, at `rate` a second. No track crosses a cut."""

    def __init__(self, detect: Detector, *, rate: float) -> None:
        self._detect = detect
        self._rate = rate
        self._shots = CutDetector()
        self._followed: list[_Followed] = []
        self._ended: list[Sighting] = []
        self._index = -1
        self._next_check = self._next_scan = self._next_fine_scan = 0

    @property
    def cuts(self) -> list[int]:
        return self._shots.cuts

    @property
    def frames(self) -> int:
        return self._index + 1

    def update(self, frame: Image) -> None:
        self._index += 1
        if self._shots.is_cut(frame):
            self._end(self._followed)
            self._next_check = self._next_scan = self._next_fine_scan = self._index
        replaced = [one for one in self._followed if not one.follower.follow(frame)]
        if replaced:
            self._end(replaced)
            self._next_check = self._next_scan = self._index
        if self._index >= self._next_check:
            self._next_check = self._after(CHECK_SECONDS)
            self._check(frame, [replace(one.follower.face, score=0) for one in replaced])

    def finish(self) -> list[Sighting]:
        self._end(self._followed)
        return sorted(self._ended, key=lambda sighting: (sighting.track.first_frame, sighting.track.places[0, 0]))

    def _after(self, seconds: float) -> int:
        return self._index + max(1, round(seconds * self._rate))

    def _check(self, frame: Image, vacated: list[Face]) -> None:
        candidates = vacated + self._scan(frame)
        expected = [one.follower.face for one in self._followed] + candidates
        # Candidates get the close look too: it settles doubtful faces, and places every mouth at the same scale.
        found = find_again(self._detect, frame, expected) if expected else []
        count = len(self._followed)
        for one, face in zip(self._followed, found[:count], strict=True):
            if face:
                self._confirm(one, frame, face)
        patience = PATIENCE_SECONDS * self._rate
        lost = [one for one in self._followed if self._index - one.seen_at > patience or self._is_double(one)]
        self._end(lost, faded=True)
        for candidate, closer in zip(candidates, found[count:], strict=True):
            face = closer or candidate
            if max(face.score, candidate.score) >= NEW_FACE_SCORE and self._is_new(face):
                self._start(frame, face)

    def _start(self, frame: Image, face: Face) -> None:
        if len(self._followed) < MOST_FACES:
            looks = Looks()
            looks.add(frame, face)
            self._followed.append(
                _Followed(Follower(frame, face, index=self._index), self._index, looks, len(self.cuts))
            )

    def _scan(self, frame: Image) -> list[Face]:
        if self._followed and self._index < self._next_scan:
            return []
        self._next_scan = self._after(SCAN_SECONDS)
        faces = scan(self._detect, frame, pixels=COARSE_PIXELS)
        if self._index >= self._next_fine_scan and frame.size > COARSE_PIXELS:
            self._next_fine_scan = self._after(FINE_SCAN_SECONDS)
            fine = scan(self._detect, frame, pixels=FINE_PIXELS)
            faces += [face for face in fine if all(face.distance(other) > SAME_FACE_DISTANCE for other in faces)]
        return sorted(filter(self._is_new, faces), key=lambda face: -face.height)[:MOST_FACES]

    def _confirm(self, one: _Followed, frame: Image, face: Face) -> None:
        one.follower.correct(frame, face)
        one.seen_at = self._index
        one.times_seen += 1
        one.looks.add(frame, one.follower.face)

    def _is_new(self, face: Face) -> bool:
        return all(face.distance(one.follower.face) > SAME_FACE_DISTANCE for one in self._followed)

    def _is_double(self, one: _Followed) -> bool:
        """Whether an older track follows the same face, as happens when one person passes before another."""
        older = self._followed[: self._followed.index(one)]
        return any(one.follower.face.distance(other.follower.face) < SAME_FACE_DISTANCE / 2 for other in older)

    def _end(self, ending: list[_Followed], *, faded: bool = False) -> None:
        for one in ending:
            end = one.seen_at + max(1, round(CHECK_SECONDS * self._rate)) if faded else None
            track = one.follower.finish(end_frame=end)
            if len(track.motion) and (one.times_seen > 1 or not faded):
                self._ended.append(Sighting(track, one.looks, one.shot, faded))
        self._followed = [one for one in self._followed if one not in ending]
