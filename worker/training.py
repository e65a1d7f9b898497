"""Training from clips and their annotations. The command line and the queue both call `train`."""

from collections.abc import Mapping, Sequence
from contextlib import closing

from joblib import Parallel, cpu_count, delayed

from models.annotation import Annotation
from models.errors import LipspotError
from models.examples import Example, ExampleMaker
from models.model import Model
from models.options import Progress, Recipe, no_progress
from models.result import TrainingReport
from models.training import train_model
from worker.limits import Limits
from worker.media.probe import Media
from worker.picture import View
from worker.sound import listen
from worker.threads import Tick, in_background, use_one_thread

MOST_THREADS = 4
READING_SHARE = 0.9


def train(
    clips: Mapping[str, Media],
    annotations: Sequence[Annotation],
    *,
    name: str,
    recipe: Recipe,
    limits: Limits,
    progress: Progress = no_progress,
) -> tuple[Model, TrainingReport]:
    """The same clips and annotations give the same model, in whatever order they come."""
    use_one_thread()
    ordered = sorted(annotations, key=lambda annotation: annotation.clip)
    shares = [0.0] * len(ordered)
    warnings: list[list[str]] = [[] for _ in ordered]

    def read_all(tick: Tick) -> list[Example]:
        def read(index: int, annotation: Annotation) -> Example:
            def note(share: float) -> None:
                shares[index] = share
                tick()

            return _example(
                clips[annotation.clip], annotation, recipe, limits=limits, warnings=warnings[index], progress=note
            )

        # OpenCV, NumPy and ffmpeg do the work outside the interpreter's lock.
        parallel = Parallel(n_jobs=min(cpu_count(), MOST_THREADS), backend="threading")
        return list(parallel(delayed(read)(index, annotation) for index, annotation in enumerate(ordered)))

    with in_background(read_all) as reading:
        examples = reading.result(meanwhile=lambda: progress(READING_SHARE * sum(shares) / len(shares)))
    return train_model(
        examples,
        name=name,
        recipe=recipe,
        warnings=[f"{one.clip}: {text}" for one, own in zip(ordered, warnings, strict=True) for text in own],
        progress=lambda share: progress(READING_SHARE + (1 - READING_SHARE) * share),
    )


def _example(
    media: Media, annotation: Annotation, recipe: Recipe, *, limits: Limits, warnings: list[str], progress: Progress
) -> Example:
    view = View(View.for_faces(media).size, View.for_grid(media).rate)
    maker = ExampleMaker(annotation, recipe=recipe, rate=view.rate, scale=view.size[0] / media.width)
    try:
        sound, _ = listen(media, limits=limits, warnings=warnings, tick=lambda: progress(0))
        with closing(view.frames(media, limits=limits, warnings=warnings, progress=progress)) as frames:
            for frame in frames:
                maker.update(frame)
    except LipspotError as error:
        raise LipspotError(error.code, f"{annotation.clip}: {error.detail}") from error
    progress(1)
    return maker.finish(sound)
