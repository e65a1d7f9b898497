"""Rendering a stored result over its clip."""

from collections.abc import Callable, Iterator
from contextlib import closing
from fractions import Fraction
from pathlib import Path

from models.cuts import CutDetector
from models.model import Model
from models.options import Progress, no_progress
from models.result import Localization
from worker.limits import Limits
from worker.media.probe import Media
from worker.pipeline import likelihood_maps
from worker.render.director import direct
from worker.render.frame import Frame
from worker.render.framing import crop_at, largest_crop
from worker.render.options import Rendering, Style
from worker.render.overlay import Overlay
from worker.render.transcode import decode, encode, even_size

LATEST_CUT_SECONDS = 0.06


def render(
    media: Media,
    result: Localization,
    output: Path,
    *,
    style: Style,
    aspect: Fraction,
    model: Model | None,
    limits: Limits,
    progress: Progress = no_progress,
) -> Rendering:
    """Write an MP4 file. Only a reframing uses `aspect`. Only an overlay needs `model`, the one that made `result`."""
    video = result.video

    def write(size: tuple[int, int], change: Callable[[Frame, float], Frame]) -> None:
        with closing(decode(media, video, limits=limits)) as frames:
            changed = (change(frame, time) for frame, time in _timed(frames, media.fps, result, progress))
            encode(changed, size, media, result, output, limits=limits)

    if style == "reframe":
        path, size = direct(result, aspect), largest_crop(video, aspect)
        shown = Frame(*size)
        write(size, lambda frame, time: shown.show(frame, crop_at(path, time)))
    elif model is None:
        raise ValueError("an overlay needs the model")
    else:
        path, size = None, even_size(video)
        with closing(likelihood_maps(media, model, result, limits=limits, progress=progress)) as maps:
            write(size, Overlay(result, maps).draw)
    return Rendering(style=style, width=size[0], height=size[1], crop_path=path)


def _timed(
    frames: Iterator[Frame], fps: float, result: Localization, progress: Progress
) -> Iterator[tuple[Frame, float]]:
    """Each frame with the time of its middle, moved if need be to the right side of a cut.

    Of a fast clip only every second or third frame is analysed, so a result can have a cut a frame or two late.
    """
    shots, shot_start = CutDetector(), 0.0
    for index, frame in enumerate(frames):
        time = (index + 0.5) / fps
        progress(min(time / result.video.duration, 1))
        if shots.is_cut(frame.planes[0]):
            shot_start = next((cut for cut in result.cuts if time < cut < time + LATEST_CUT_SECONDS), shot_start)
        yield frame, max(time, shot_start)
