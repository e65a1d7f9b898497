"""Training from clips and their annotations. The command line and the queue both call `train`."""

from collections.abc import Mapping, Sequence
from contextlib import closing

from joblib import Parallel, cpu_count, delayed

from models.annotation import Annotation
from models.degrading import Degradation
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

DEGRADED_COPIES: dict[Recipe, int] = {"default": 0, "paper": 0}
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

    def read_all(tick: Tick) -> list[list[Example]]:
        def read(index: int, annotation: Annotation) -> list[Example]:
            def note(share: float) -> None:
                shares[index] = share
                tick()

            media, copies = clips[annotation.clip], DEGRADED_COPIES[recipe]
            return _examples(
                media, annotation, copies, seed=index, limits=limits, warnings=warnings[index], progress=note
            )

        # OpenCV, NumPy and ffmpeg do the work outside the interpreter's lock.
        parallel = Parallel(n_jobs=min(cpu_count(), MOST_THREADS), backend="threading")
        return list(parallel(delayed(read)(index, annotation) for index, annotation in enumerate(ordered)))

    with in_background(read_all) as reading:
        read = reading.result(meanwhile=lambda: progress(READING_SHARE * sum(shares) / len(shares)))
    return train_model(
        [example for own in read for example in own],
        name=name,
        recipe=recipe,
        warnings=[
            f"{annotation.clip}: {text}" for annotation, own in zip(ordered, warnings, strict=True) for text in own
        ],
        progress=lambda share: progress(READING_SHARE + (1 - READING_SHARE) * share),
    )


def _examples(
    media: Media,
    annotation: Annotation,
    copies: int,
    *,
    seed: int,
    limits: Limits,
    warnings: list[str],
    progress: Progress,
) -> list[Example]:
    view = View(View.for_faces(media).size, View.for_grid(media).rate)
    degradations = [None, *(Degradation([seed, copy]) for copy in range(copies))]
    makers = [ExampleMaker(annotation, one, rate=view.rate, scale=view.size[0] / media.width) for one in degradations]
    try:
        sound, _ = listen(media, limits=limits, warnings=warnings, tick=lambda: progress(0))
        with closing(view.frames(media, limits=limits, warnings=warnings, progress=progress)) as frames:
            for frame in frames:
                for maker in makers:
                    maker.update(frame)
    except LipspotError as error:
        raise LipspotError(error.code, f"{annotation.clip}: {error.detail}") from error
    progress(1)
    return [maker.finish(sound) for maker in makers]
