"""A start for annotating a training clip: a still, the mouths in it, and where each of them goes afterwards."""

import math
from contextlib import closing
from dataclasses import dataclass

import cv2

from models.cuts import CutDetector
from models.faces import Face, find_again, scan
from models.options import Progress, no_progress
from worker.faces import face_detector
from worker.limits import Limits
from worker.media.decode import read_frames
from worker.media.probe import Media
from worker.preview import as_jpeg, preview_size

RATE = 5
FADE_IN_SECONDS = 0.4
SEARCH_SECONDS = 20  # for a first face, past any titles
SCAN_PIXELS = 640 * 360
MOST_FACES = 6
LOST_SECONDS = 1.0  # A face that turns up in the same place after longer may be someone else's.

Sighting = tuple[float, Face]


@dataclass
class Proposal:
    """Each path is one face from the still until it is lost, in the clip's pixels. The largest is first."""

    still: bytes
    paths: list[list[Sighting]]
    lost: list[bool]
    """For each path, whether it ends before the clip does."""


def propose(media: Media, *, limits: Limits, progress: Progress = no_progress) -> Proposal:
    """The still is the first with a face or, if there is none, one from the opening."""
    detect, size, cuts = face_detector(), preview_size(media), CutDetector()
    still, time = b"", 0.0
    paths: list[list[Sighting]] = []

    def is_lost(path: list[Sighting]) -> bool:
        return time - path[-1][0] > LOST_SECONDS

    with closing(read_frames(media, size=size, rate=RATE, limits=limits, warnings=[], color=True)) as frames:
        for index, frame in enumerate(frames):
            time = index / RATE
            progress(min(time / media.duration, 1) if media.duration else 0)
            gray = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
            if cuts.is_cut(gray) and paths:  # The next shot may have someone else in the same place.
                time = math.inf
                break
            if followed := [path for path in paths if not is_lost(path)]:
                faces = find_again(detect, gray, [path[-1][1] for path in followed])
                for path, face in zip(followed, faces, strict=True):
                    if face:
                        path.append((time, face))
            elif paths or time > SEARCH_SECONDS:
                break
            else:
                found = scan(detect, gray, pixels=SCAN_PIXELS) if time >= FADE_IN_SECONDS else []
                paths = [[(time, face)] for face in sorted(found, key=lambda face: -face.height)[:MOST_FACES]]
                if paths or time <= FADE_IN_SECONDS:
                    still = as_jpeg(frame)

    scale = media.height / size[1]
    in_clip = [[(seen, face.moved(0, 0, scale=scale)) for seen, face in path] for path in paths]
    return Proposal(still, in_clip, [is_lost(path) for path in paths])
