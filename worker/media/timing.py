"""Frame rate, duration and frame times, measured where a file's own word cannot be trusted."""

import math

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from worker.limits import Limits
from worker.media.opening import Opening, packets_of

USUAL_RATES = (24000 / 1001, 24, 25, 30000 / 1001, 30, 48, 50, 60000 / 1001, 60, 120)
UNKNOWN_RATE = 25.0
SLOWEST_RATE, FASTEST_RATE = 1.0, 480.0
RATE_TOLERANCE = 0.01
INDEX_SAMPLES = 200
# Writers of these differ on whether the duration counts from zero or from the first packet.
DURATION_MAY_BE_END = ("matroska", "flv", "asf", "nut", "ogg")


def container_name(container: InputContainer) -> str:
    return container.format.name.split(",")[0]


def clock_may_jump(container: InputContainer) -> bool:
    return av.format.Flags.ts_discont in av.format.Flags(container.format.flags)


def frame_rate(container: InputContainer, opening: Opening) -> float:
    """The rate at which frames mostly come. Declared rates are averages over pauses, or mere time bases."""
    stream = opening.stream
    declared = [float(rate) for rate in (stream.guessed_rate, stream.average_rate) if rate]
    steps = _steps(container, opening) * float(stream.time_base or 0)
    steps = np.sort(steps[steps > 0])
    if not len(steps):
        return next((rate for rate in declared if SLOWEST_RATE <= rate <= FASTEST_RATE), UNKNOWN_RATE)
    # The mean near the median: stamps are rounded or jittery, and film on DVD alternates steps of 2 and 3 fields.
    median = steps[len(steps) // 2]
    rate = 1 / float(steps[(steps > 0.55 * median) & (steps < 1.75 * median)].mean())
    if opening.frame.interlaced_frame and _is_near(rate / 2, float(stream.codec_context.framerate or 0)):
        rate /= 2  # Each field is a packet of its own.
    nearest_usual = min(USUAL_RATES, key=lambda usual: abs(usual - rate))
    rate = next((known for known in (*declared[:1], nearest_usual) if _is_near(rate, known)), round(rate, 2))
    return float(min(max(rate, SLOWEST_RATE), FASTEST_RATE))


def duration_of(container: InputContainer, opening: Opening, fps: float, limits: Limits) -> float | None:
    """Seconds from the player's time zero to the end; None if the file does not say, or cannot be right."""
    name = container_name(container)
    measured = opening.seconds_read if opening.is_whole_file and not clock_may_jump(container) else None
    # Matroska has no stream durations: where there are some, libavformat guessed them from the sound's bit rate.
    if not container.duration or container.duration < 0 or (name == "matroska" and opening.stream.duration):
        return measured or None
    duration = container.duration / av.time_base
    start = (container.start_time or 0) / av.time_base
    by_size = max(opening.stamps, default=1) / fps * (container.size or 1) / opening.bytes_read
    if name in DURATION_MAY_BE_END and 0 < start < duration:
        duration = min(duration, duration - start, key=lambda seconds: abs(math.log(seconds / by_size)))
    if clock_may_jump(container) and duration > max(limits.max_seconds, 10 * by_size):
        return None
    return duration


def picture_start(container: InputContainer, opening: Opening) -> float:
    """When the first frame that decodes is shown, on the player's clock."""
    if opening.frame.pts is None or container_name(container) == "avi":  # There, every stream starts at once.
        return 0.0
    seconds = opening.frame.pts * float(opening.stream.time_base or 0) - (container.start_time or 0) / av.time_base
    return max(seconds, 0.0)


def frames_of_delay(container: InputContainer, opening: Opening) -> int:
    """AVI, and MXF that has lost its index, stamp frames in decoding order, so B-frames make the picture late."""
    name = container_name(container)
    lacks_index = name == "mxf" and opening.stamps.get(1) == 0 and bool(opening.frame.pts)
    return opening.stream.codec_context.reorder_depth if name == "avi" or lacks_index else 0


def frame_times(container: InputContainer, stream_index: int, fps: float) -> NDArray[np.float64]:
    """When each stored frame is shown, on the player's clock. Reads the whole file, and decodes nothing."""
    stream = container.streams[stream_index]
    unit, zero = float(stream.time_base or 0), (container.start_time or 0) / av.time_base
    name = container_name(container)
    shown = (packet for packet in packets_of(container, [stream]) if not packet.is_discard)
    stamps: NDArray[np.float64] = np.array([packet.dts if name == "avi" else packet.pts for packet in shown], float)
    if np.isnan(stamps).any() or name == "mxf" or clock_may_jump(container):
        start = 0 if stream.start_time is None else stream.start_time * unit - zero
        return np.asarray(start + np.arange(len(stamps)) / fps)
    return np.sort(stamps) * unit - zero


def _steps(container: InputContainer, opening: Opening) -> NDArray[np.float64]:
    """Ticks from frames to their next. An MP4's index gives them for the whole file, whose start may be untypical."""
    index = opening.stream.index_entries
    if container_name(container) != "mov" or len(index) <= len(opening.stamps):
        return np.asarray(np.diff(sorted(opening.stamps.values())) / np.diff(list(opening.stamps)))
    run = 10
    starts = range(0, len(index) - run, max(run, len(index) * run // INDEX_SAMPLES))
    runs = [[entry.timestamp for entry in index[start : start + run + 1]] for start in starts]
    return np.diff(np.array(runs, float).reshape(-1, run + 1)).ravel()


def _is_near(rate: float, other: float) -> bool:
    return math.isclose(rate, other, rel_tol=RATE_TOLERANCE)
