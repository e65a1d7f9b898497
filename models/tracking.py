"""From frames to face tracks, in one causal pass. Faces are detected rarely and followed by flow in between."""

from dataclasses import dataclass, replace

from models.arrays import Image
from models.cuts import CutDetector
from models.faces import SAME_FACE_DISTANCE, Detector, Face, find_again
from models.following import Follower
from models.identity import Looks, Sighting
from models.scanning import Scanner

CHECK_SECONDS = 0.6
"""How often a followed face is looked for again."""
STEADY_SECONDS = 2.4
STEADY_DISTANCE = 0.1
"""A face that was found this near to where it was expected, and has stayed that near, is left alone for longer."""
PATIENCE_SECONDS = 2.0
"""How long a face that the detector can't see, such as one behind a hand, is still followed or waited for."""
NEW_FACE_SCORE = 0.7
MOST_FACES = 16


@dataclass(eq=False)
class _Followed:
    follower: Follower
    looks: Looks
    shot: int
    steady: Face | None = None
    """Where the face was when it was last found just where it was expected."""
    steady_until: int = 0
    missed_since: int | None = None
    confirmed: bool = False

    def is_due(self, index: int) -> bool:
        return (
            not self.steady or index >= self.steady_until or self.steady.distance(self.follower.face) > STEADY_DISTANCE
        )


class FaceTracker:
    """Is shown each frame in turn, at `rate` a second. No track crosses a cut."""

    def __init__(self, detect: Detector, *, rate: float) -> None:
        self._detect = detect
        self._rate = rate
        self._shots = CutDetector()
        self._scanner = Scanner(detect)
        self._followed: list[_Followed] = []
        self._ended: list[Sighting] = []
        self._vanished: list[tuple[int, Face]] = []
        """Until which frame to watch the place of each face that went at once."""
        self._index = -1
        self._next_check = 0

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
            self._scanner.start_shot()
            self._vanished, self._next_check = [], self._index
        elif replaced:
            self._end(replaced, at=self._index)
            self._scanner.scan_soon()
            self._vanished += [(self._after(PATIENCE_SECONDS), replace(one.follower.face, score=0)) for one in replaced]
            self._next_check = self._index
        if self._index >= self._next_check:
            self._check(frame)
            self._vanished = [(end, face) for end, face in self._vanished if end > self._index and self._is_new(face)]
            self._next_check = self._after(CHECK_SECONDS / 3 if self._vanished else CHECK_SECONDS)

    def finish(self) -> list[Sighting]:
        self._end(self._followed, at=self.frames)
        return sorted(self._ended, key=lambda sighting: (sighting.track.first_frame, sighting.track.places[0, 0]))

    def _after(self, seconds: float) -> int:
        return self._index + max(1, round(seconds * self._rate))

    def _check(self, frame: Image) -> None:
        due = [one for one in self._followed if one.is_due(self._index)]
        candidates = [face for _, face in self._vanished] + self._newcomers(frame)
        # Candidates get the close look too: it settles doubtful faces, and places every mouth at the same scale.
        expected = [one.follower.face for one in due] + candidates
        found = find_again(self._detect, frame, expected) if expected else []
        for one, face in zip(due, found, strict=False):
            self._review(one, frame, face)
        for candidate, closer in zip(candidates, found[len(due) :], strict=True):
            face = closer or candidate
            is_sure = max(face.score, candidate.score) >= NEW_FACE_SCORE
            if is_sure and self._is_new(face) and len(self._followed) < MOST_FACES:
                self._followed.append(_Followed(Follower(frame, face, index=self._index), Looks(), len(self.cuts)))
                self._followed[-1].looks.add(frame, face)

    def _newcomers(self, frame: Image) -> list[Face]:
        time, following = self._index / self._rate, bool(self._followed)
        newcomers: list[Face] = []
        for face in self._scanner.faces(frame, self._shots.thumbnail, time=time, following=following):
            if self._is_new(face) and all(face.distance(other) > SAME_FACE_DISTANCE for other in newcomers):
                newcomers.append(face)
        return newcomers[:MOST_FACES]

    def _review(self, one: _Followed, frame: Image, seen: Face | None) -> None:
        one.steady = None
        if seen:
            as_expected = seen.distance(one.follower.face) < STEADY_DISTANCE
            one.follower.correct(frame, seen)
            one.looks.add(frame, one.follower.face)
            one.missed_since, one.confirmed = None, True
            if as_expected:
                one.steady, one.steady_until = one.follower.face, self._after(STEADY_SECONDS - CHECK_SECONDS / 2)
        elif one.missed_since is None:
            one.follower.correct(frame, replace(one.follower.face, score=0))  # So that the next look is the wide one.
            one.missed_since = self._index
        elif self._index - one.missed_since > (PATIENCE_SECONDS - CHECK_SECONDS) * self._rate:
            self._end([one], at=one.missed_since, faded=True)
            return
        # Two tracks can come to follow one face when a person passes before another.
        older = self._followed[: self._followed.index(one)]
        if any(one.follower.face.distance(other.follower.face) < SAME_FACE_DISTANCE / 2 for other in older):
            self._end([one], at=self._index, faded=True)

    def _is_new(self, face: Face) -> bool:
        return all(face.distance(one.follower.face) > SAME_FACE_DISTANCE for one in self._followed)

    def _end(self, ending: list[_Followed], *, at: int, faded: bool = False) -> None:
        for one in ending:
            track = one.follower.finish(end_frame=at)
            if len(track.motion) and (one.confirmed or not faded):
                self._ended.append(Sighting(track, one.looks, one.shot, faded))
        self._followed = [one for one in self._followed if one not in ending]
