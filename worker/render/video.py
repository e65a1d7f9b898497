"""Rendering a stored result over its clip."""

from collections.abc import Callable, Iterator
from contextlib import closing
from fractions import Fraction
from pathlib import Path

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
        def changed(frames: Iterator[Frame]) -> Iterator[Frame]:
            for index, frame in enumerate(frames):
                # The middle of the frame, so that a cut whose time was rounded still falls on its own frame.
                time = (index + 0.5) / video.fps
                progress(min(time / video.duration, 1))
                yield change(frame, time)

        with closing(decode(media, video, limits=limits)) as frames:
            encode(changed(frames), size, media, result, output, limits=limits)

    if style == "reframe":
        path, size = direct(result, aspect), largest_crop(video, aspect)
        shown = Frame(*size)
        write(size, lambda frame, time: shown.show(frame, crop_at(path, time)))
    elif model is None:
        raise ValueError("an overlay needs the model")
    else:
        path, size = None, even_size(video)
        with closing(likelihood_maps(media, model, result, limits=limits)) as maps:
            write(size, Overlay(result, maps).draw)
    return Rendering(style=style, width=size[0], height=size[1], crop_path=path)
