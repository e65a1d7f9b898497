"""The camera operator: how wide one shot is, and where it points."""

import math
from bisect import bisect
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from models.arrays import Floats, smooth
from models.result import Video
from models.trail import Box, Trail
from worker.render.options import Crop, Shot

# In face heights. A detector's box leaves out the hair and the ears.
HEAD_BESIDE, HEAD_ABOVE, HEAD_BELOW = 0.1, 0.35, 0.1
SHOT_WIDTH, SHOT_HEIGHT = 5.5, 3.5  # head and shoulders

ROOM_ROUND_HEAD = 1.15
TIGHTEST_FIT = 0.96  # a head that fills more of the largest crop would shake the camera
MOST_ZOOM = 2
HEAD_LEVEL = 0.38  # of the crop's height, from its top
SLACK = 0.22  # how far the head may stray from its place before the camera moves, as a share of the crop
SHORTEST_REST_STEPS = 20
EASING_STEPS = 3.5


def largest_crop(video: Video, aspect: Fraction) -> tuple[int, int]:
    """The size of the reframed video. H.264 needs even sides."""
    return _even(video.height * aspect, most=video.width), _even(video.width / aspect, most=video.height)


def whole_picture(video: Video, *, start: float) -> Crop:
    return Crop(time=round(start, 3), x=0, y=0, width=video.width, height=video.height)


def follow(trail: Trail, times: Sequence[float], video: Video, aspect: Fraction, *, before: Crop | None) -> list[Crop]:
    """The crops of one shot of a speaker. They go on from the crop `before` if that one suits."""
    faces = [place.face for time in times if (place := trail.at(time, hold=math.inf))]
    heads = np.array([head(face, video) for face in faces])
    width, height = _size(heads, float(np.median([face.height for face in faces])), video, aspect, before)
    xs = _path(heads[:, 0], heads[:, 2], width, video.width, level=0.5, before=before.x if before else None)
    ys = _path(heads[:, 1], heads[:, 3], height, video.height, level=HEAD_LEVEL, before=before.y if before else None)
    corners = list(zip(xs, ys, strict=True))
    return [
        Crop(time=round(time, 3), x=x, y=y, width=width, height=height)
        for step, (time, (x, y)) in enumerate(zip(times, corners, strict=True))
        if step == 0 or len(set(corners[step - 1 : step + 2])) > 1
    ]


def head(face: Box, video: Video) -> Box:
    """As much of the head as is in the picture."""
    beside, above, below = (share * face.height for share in (HEAD_BESIDE, HEAD_ABOVE, HEAD_BELOW))
    left, right = (min(max(x, 0), video.width) for x in (face.left - beside, face.right + beside))
    top, bottom = (min(max(y, 0), video.height) for y in (face.top - above, face.bottom + below))
    return Box(left, top, right, bottom)


def crop_at(path: Sequence[Shot], time: float) -> Crop:
    crops = path[max(bisect(path, time, key=lambda shot: shot.start) - 1, 0)].crops
    after = bisect(crops, time, key=lambda crop: crop.time)
    last = crops[max(after - 1, 0)]
    if not 0 < after < len(crops):
        return last
    share = (time - last.time) / (crops[after].time - last.time)
    x, y = last.x + share * (crops[after].x - last.x), last.y + share * (crops[after].y - last.y)
    return Crop(time=time, x=round(x), y=round(y), width=last.width, height=last.height)


def _size(heads: Floats, face_height: float, video: Video, aspect: Fraction, before: Crop | None) -> tuple[int, int]:
    """A head too large for the largest crop gets a crop of another shape, which is shown between bars."""
    full_width, full_height = largest_crop(video, aspect)
    head_width, head_height = (heads[:, 2:] - heads[:, :2]).max(axis=0)
    wanted = face_height * max(SHOT_WIDTH / full_width, SHOT_HEIGHT / full_height)
    filled = max(head_width / full_width, head_height / full_height)
    needed = min(ROOM_ROUND_HEAD * filled, 1) if filled <= TIGHTEST_FIT else ROOM_ROUND_HEAD * filled
    # A slight zoom would cost sharpness and gain nothing.
    scale = max(1 if wanted > 0.8 else wanted, 1 / MOST_ZOOM, needed)
    width, height = min(round(scale * full_width), video.width), min(round(scale * full_height), video.height)
    if before and 0.95 <= before.width / width <= 1.2 and 0.95 <= before.height / height <= 1.2:
        return before.width, before.height
    return width, height


def _path(near: Floats, far: Floats, size: int, extent: int, *, level: float, before: int | None) -> list[int]:
    """Along one axis, the crop's edge at each step, for a head that reaches from `near` to `far`."""
    least, most = np.clip(far - size, 0, extent - size), np.clip(near, 0, extent - size)
    ideal = (near + far) / 2 - level * size
    low, path, high = (np.clip(ideal + slack * size, least, most) for slack in (-SLACK, 0, SLACK))

    start = 0
    while start < len(path):
        end, lowest, highest = start, -math.inf, math.inf
        while end < len(path) and max(lowest, low[end]) <= min(highest, high[end]):
            lowest, highest = max(lowest, low[end]), min(highest, high[end])
            end += 1
        # Between short rests the camera would stutter, so it follows the head instead.
        if end - start >= min(SHORTEST_REST_STEPS, len(path)):
            goes_on = start == 0 and before is not None and lowest <= before <= highest
            path[start:end] = before if goes_on else round(np.clip(np.median(path[start:end]), lowest, highest))
        start = end
    return [
        round(edge) for edge in np.clip(smooth(path, sigma=EASING_STEPS), least - 1, most + 1).clip(0, extent - size)
    ]


def _even(length: Fraction, *, most: int) -> int:
    return max(2, 2 * min(round(length / 2), most // 2))
