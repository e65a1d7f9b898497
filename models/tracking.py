"""From frames to face tracks, in one causal pass. Faces are detected rarely and followed by flow in between."""

import math
from dataclasses import dataclass, replace

from models.arrays import Image
from models.cuts import CutDetector
from models.faces import Detector, Face, find_again, scan
from models.following import Follower
from models.identity import Looks, Sighting

CHECK_SECONDS = 0.6
"""How often each followed face is looked for again."""
SCANS = ((416 * 234, 1.8), (832 * 468, 7.2), (1920 * 1080, 21.6))
"""The pixels and the period, in seconds, of each search for newcomers. Each finds faces half the size of the last."""
HURRY = 3
"""How many times as often to search while no face is followed."""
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
        self._missed: list[tuple[int, Face]] = []
        """Faces that vanished at once, and until which frame their places are watched."""
        self._index = -1
        self._next_check = 0
        self._new_shot = True
        self._scanned = [-math.inf] * len(SCANS)
        self._searched_in_vain: Image | None = None

    @property
    def cuts(self) -> list[int]:
        return self._shots.cuts

    @property
    def frames(self) -> int:
        return self._index + 1

    def update(self, frame: Image) -> None:
        self._index += 1
        replaced = [one for one in self._followed if not one.follower.follow(frame)]
        if self._shots.is_cut(frame, a_face_goes_on=len(replaced) < len(self._followed)):
            self._end(self._followed, at=self._index)
            self._missed = []
            self._next_check, self._new_shot = self._index, True
        elif replaced:
            self._end(replaced, at=self._index)
            self._missed += [(self._after(PATIENCE_SECONDS), replace(one.follower.face, score=0)) for one in replaced]
            self._next_check, self._scanned[0] = self._index, -math.inf
        if self._index >= self._next_check:
            self._check(frame)
            self._missed = [(until, face) for until, face in self._missed if until > self._index and self._is_new(face)]
            self._next_check = self._after(CHECK_SECONDS / 3 if self._missed else CHECK_SECONDS)

    def finish(self) -> list[Sighting]:
        self._end(self._followed, at=self.frames)
        return sorted(self._ended, key=lambda sighting: (sighting.track.first_frame, sighting.track.places[0, 0]))

    def _after(self, seconds: float) -> int:
        return self._index + max(1, round(seconds * self._rate))

    def _check(self, frame: Image) -> None:
        candidates = [face for _, face in self._missed] + self._scan(frame)
        expected = [one.follower.face for one in self._followed] + candidates
        # Candidates get the close look too: it settles doubtful faces, and places every mouth at the same scale.
        found = find_again(self._detect, frame, expected) if expected else []
        count = len(self._followed)
        for one, face in zip(self._followed, found[:count], strict=True):
            if face:
                self._confirm(one, frame, face)
        patience = PATIENCE_SECONDS * self._rate
        lost = [one for one in self._followed if self._index - one.seen_at > patience or self._is_double(one)]
        self._end(lost, at=None)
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
        # A slide needs no second search.
        if not self._followed and not self._shots.has_changed_since(self._searched_in_vain):
            return []
        faces: list[Face] = []
        for level, (pixels, seconds) in enumerate(SCANS):
            waited = (self._index - self._scanned[level]) / self._rate
            if waited * (1 if self._followed else HURRY) >= seconds - 0.01 or (
                self._new_shot and (level < 2 or not faces)
            ):
                self._scanned[level] = self._index
                faces += scan(self._detect, frame, pixels=pixels)
                if pixels >= frame.size or level == len(SCANS) - 1:
                    self._searched_in_vain = None if faces else self._shots.thumbnail
            if pixels >= frame.size:
                break
        self._new_shot = False
        newcomers: list[Face] = []
        for face in sorted(filter(self._is_new, faces), key=lambda face: -face.score):
            if all(face.distance(other) > SAME_FACE_DISTANCE for other in newcomers):
                newcomers.append(face)
        return newcomers[:MOST_FACES]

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

    def _end(self, ending: list[_Followed], *, at: int | None) -> None:
        """End tracks before frame `at`, or with None soon after their faces were last seen."""
        faded = at is None
        for one in ending:
            track = one.follower.finish(end_frame=at or one.seen_at + max(1, round(CHECK_SECONDS * self._rate)))
            if len(track.motion) and (one.times_seen > 1 or not faded):
                self._ended.append(Sighting(track, one.looks, one.shot, faded))
        self._followed = [one for one in self._followed if one not in ending]
