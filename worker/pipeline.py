"""Localizing one video. The command line and the queue both call `localize`."""

from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass

from models import voice
from models.arrays import Floats
from models.errors import LipspotError
from models.face_search import search_faces
from models.frame_search import search_frame, shape_for
from models.grid_maps import GridMapper, window_maps
from models.model import Model
from models.options import (
    LONGEST_WINDOW_SECONDS,
    SHORTEST_WINDOW_SECONDS,
    WINDOW_SECONDS,
    Progress,
    Search,
    no_progress,
)
from models.result import Localization, Video
from models.sound import ROW_RATE
from models.steps import step_at
from models.summary import summarise
from models.timeline import Timeline
from models.tracking import FaceTracker
from models.windowing import window_span
from worker.faces import face_detector
from worker.limits import Limits
from worker.media.probe import Media
from worker.memory import give_back_memory
from worker.overlap import overlap_detector
from worker.picture import View
from worker.sound import listen
from worker.threads import in_background, use_one_thread

NO_FACE_WARNING = "No face was found. For masks, puppets or cartoons, use search=frame."


@dataclass(frozen=True)
class _Request:
    media: Media
    model: Model
    audio_track: int | None
    window: float
    limits: Limits
    progress: Progress
    warnings: list[str]


def localize(
    media: Media,
    model: Model,
    *,
    model_name: str,
    search: Search = "auto",
    audio_track: int | None = None,
    window: float = WINDOW_SECONDS,
    limits: Limits,
    progress: Progress = no_progress,
) -> Localization:
    """Who speaks in `media`, when and where. `window` is in seconds."""
    if not SHORTEST_WINDOW_SECONDS <= window <= LONGEST_WINDOW_SECONDS:
        detail = f"The window must be {SHORTEST_WINDOW_SECONDS:g} to {LONGEST_WINDOW_SECONDS:g} seconds long."
        raise LipspotError("bad_window", detail)
    use_one_thread()
    request = _Request(media, model, audio_track, window, limits, progress, warnings=[])
    view = View.for_faces(media) if search == "auto" else View.for_grid(media)
    timeline, tracks = (_around_faces if search == "auto" else _over_the_frame)(request, view)
    give_back_memory()
    video = Video(width=media.width, height=media.height, duration=round(timeline.seconds, 3), fps=round(media.fps, 3))
    return summarise(
        timeline,
        video=video,
        analysed=view.size,
        window=window,
        model=model_name,
        search=search,
        audio_tracks=tracks,
        warnings=request.warnings,
    )


def likelihood_maps(
    media: Media, model: Model, result: Localization, *, limits: Limits, progress: Progress = no_progress
) -> Generator[Floats, None, None]:
    """The grid's map of log-likelihood ratios for each of the result's windows. Its cells tile the picture."""
    use_one_thread()
    chosen = result.audio_tracks[0] if len(result.audio_tracks) == 1 else None
    sound, _ = listen(media, audio_track=chosen, limits=limits, warnings=[], tick=lambda: progress(0))
    view, scorer = View.for_grid(media), model.on_grid
    first = result.windows[0]
    window = 3 * result.windows[-1].start / (len(result.windows) - 1) if result.windows[1:] else first.end
    offset_rows = round((result.av_offset or 0) * ROW_RATE)
    mapper = GridMapper(scorer, scorer.hear(sound), rate=view.rate, window=window, offset_rows=offset_rows)
    cuts = [step_at(cut) for cut in result.cuts]
    spans = (
        window_span(i, window=window, seconds=result.video.duration, cuts=cuts) for i in range(len(result.windows))
    )
    shape = shape_for(scorer, view.size)
    with closing(view.frames(media, limits=limits, warnings=[], progress=no_progress)) as frames:
        yield from window_maps(mapper.blocks(frames, shape=shape), (span.steps for span in spans), shape=shape)


def warm_up() -> None:
    """Load the detectors, so that the first job is as quick as the rest."""
    use_one_thread()
    voice.load_network()
    for load in face_detector, overlap_detector:
        with suppress(LipspotError):  # The jobs that need it will say what is missing.
            load()


def _around_faces(request: _Request, view: View) -> tuple[Timeline, list[int]]:
    media, limits, warnings = request.media, request.limits, request.warnings
    tracker = FaceTracker(face_detector(), rate=view.rate)
    with (
        in_background(
            lambda tick: listen(
                media,
                audio_track=request.audio_track,
                overlap_detector=overlap_detector(),
                limits=limits,
                warnings=warnings,
                tick=tick,
            )
        ) as hearing,
        closing(view.frames(media, limits=limits, warnings=warnings, progress=request.progress)) as frames,
    ):
        for frame in frames:
            tracker.update(frame)
            hearing.raise_if_failed()
        sound, tracks = hearing.result(meanwhile=lambda: request.progress(0.99))
    sightings = tracker.finish()
    if not sightings:
        warnings.append(NO_FACE_WARNING)
    give_back_memory()
    timeline = search_faces(
        request.model.at_faces,
        sound,
        sightings,
        cuts=tracker.cuts,
        frames=tracker.frames,
        rate=view.rate,
        window=request.window,
        picture_start=media.picture_start,
    )
    return timeline, tracks


def _over_the_frame(request: _Request, view: View) -> tuple[Timeline, list[int]]:
    media, limits, warnings = request.media, request.limits, request.warnings
    sound, tracks = listen(
        media, audio_track=request.audio_track, limits=limits, warnings=warnings, tick=lambda: request.progress(0)
    )
    with closing(view.frames(media, limits=limits, warnings=warnings, progress=request.progress)) as frames:
        scorer = request.model.on_grid
        return search_frame(scorer, sound, frames, size=view.size, rate=view.rate, window=request.window), tracks
