"""Whether video that is flagged as interlaced really is, and which field comes first.

Cameras and editors often flag progressive pictures as interlaced, or flag the wrong field order.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Literal

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from worker.media.opening import Opening, packets_of

FieldOrder = Literal["tff", "bff", "auto"]
Luma = NDArray[np.int16]

FLAGGED_ORDERS: dict[int, FieldOrder] = {2: "tff", 3: "bff", 4: "tff", 5: "bff"}  # Keys are libav's AVFieldOrder.
PLACES = (0.5, 0.25, 0.75, 0.1, 0.0)
FRAMES_A_PLACE = 8
PACKETS_A_PLACE = 300
COLUMNS = 360
MOVING_LEVELS = 16
ENOUGH_MOVING_PIXELS = 4000
FEWEST_MOVING_PIXELS = 100
CLEAR_RATIO = 1.4


def field_order(container: InputContainer, opening: Opening) -> FieldOrder | None:
    """None for progressive video. Where motion tells nothing the flags stand; "auto" follows those of each frame."""
    flagged = FLAGGED_ORDERS.get(opening.stream.codec_context.field_order)
    if opening.frame.height < 16 or not (opening.frame.interlaced_frame or flagged):
        return None
    totals = np.zeros(4)
    for place in PLACES:
        frames = list(islice(_frames_at(container, opening, place), FRAMES_A_PLACE))
        totals += sum(map(_combing, frames, frames[1:], frames[2:]))
        if totals[0] >= ENOUGH_MOVING_PIXELS:
            break
    moving, previous, own, following = totals
    if moving >= FEWEST_MOVING_PIXELS:
        if min(previous, following) > CLEAR_RATIO * own:
            return None
        if max(previous, following) > CLEAR_RATIO * min(previous, following):
            return "tff" if following < previous else "bff"
    return "auto" if opening.frame.interlaced_frame else flagged


def _frames_at(container: InputContainer, opening: Opening, place: float) -> Iterator[Luma]:
    size = {"width": min(opening.frame.width, COLUMNS), "height": opening.frame.height}
    with suppress(av.FFmpegError):
        container.seek(int((container.start_time or 0) + place * (container.duration or 0)))
        for packet in islice(packets_of(container, [opening.stream]), PACKETS_A_PLACE):
            for frame in opening.stream.decode(packet):
                yield frame.reformat(format="gray", interpolation="POINT", **size).to_ndarray().astype(np.int16)


def _combing(previous: Luma, frame: Luma, following: Luma) -> NDArray[np.float64]:
    """The count of moving pixels in the bottom field, and how badly they fit between the top lines of each frame.

    A progressive frame's own top lines fit best. In interlaced video, those of one neighbour are as near in time.
    """
    bottom = slice(1, -1, 2)
    moving = np.abs(following[bottom] - previous[bottom]) > MOVING_LEVELS
    lines = 2 * frame[bottom][moving]
    misfits = [np.abs(lines - top[:-2:2][moving] - top[2::2][moving]).sum() for top in (previous, frame, following)]
    return np.array([moving.sum(), *misfits], float)
