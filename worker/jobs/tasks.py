"""The work of each kind of job. A task only reads; its caller stores what it makes."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel

from models.model import Model
from models.options import Progress
from worker.annotations import read_annotations
from worker.jobs.backend import Backend
from worker.jobs.job import Job, LocalizeOptions, Preview, PreviewOptions, RenderOptions, TrainOptions
from worker.media.probe import Media
from worker.pipeline import localize
from worker.render.options import parse_aspect

_parse_model = lru_cache(maxsize=4)(Model.from_json)


@dataclass(frozen=True)
class Outcome:
    result: BaseModel
    video_seconds: float | None
    video: Path | None = None
    model: tuple[str, Model] | None = None


@dataclass(frozen=True)
class Task:
    backend: Backend
    job: Job
    folder: Path
    progress: Progress

    def run(self) -> Outcome:
        with ExitStack() as inputs:
            match self.job.options:
                case LocalizeOptions() as options:
                    return self._localize(options, self._clip(inputs, self.job))
                case TrainOptions() as options:
                    return self._train(options, inputs)
                case RenderOptions() as options:
                    source = self._source()
                    return self._render(options, source, self._clip(inputs, source))
                case PreviewOptions():
                    return self._preview(self._clip(inputs, self._source()))

    def _localize(self, options: LocalizeOptions, media: Media) -> Outcome:
        result = localize(
            media,
            self._model(self.job),
            model_name=options.model,
            search=options.search,
            audio_track=options.audio_track,
            window=options.window,
            limits=self.backend.limits,
            progress=self.progress,
        )
        return Outcome(result, result.video.duration)

    def _train(self, options: TrainOptions, inputs: ExitStack) -> Outcome:
        from worker.training import train  # Brings in scikit-learn, which most workers never need.

        self.backend.models.require_free(options.name)
        clips = {name: self._clip(inputs, self.job, number) for number, name in enumerate(options.clips)}
        files = {
            name: inputs.enter_context(self.backend.storage.local_file(self.job.files.annotation(number)))
            for number, name in enumerate(options.annotations)
        }
        limits = self.backend.limits
        annotations = read_annotations(files, clips, limits)
        model, report = train(
            clips, annotations, name=options.name, recipe=options.recipe, limits=limits, progress=self.progress
        )
        return Outcome(report, self.job.video_seconds, model=(options.name, model))

    def _render(self, options: RenderOptions, source: Job, media: Media) -> Outcome:
        from worker.render.video import render

        output = self.folder / "output.mp4"
        rendering = render(
            media,
            self.backend.localization(source, options.names),
            output,
            style=options.style,
            aspect=parse_aspect(options.aspect),
            model=self._model(source),
            limits=self.backend.limits,
            progress=self.progress,
        )
        return Outcome(rendering, self.job.video_seconds, video=output)

    def _preview(self, media: Media) -> Outcome:
        from worker.preview import transcode

        output = self.folder / "output.mp4"
        transcode(media, output, limits=self.backend.limits, progress=self.progress)
        return Outcome(Preview(bytes=output.stat().st_size), self.job.video_seconds, video=output)

    def _source(self) -> Job:
        assert self.job.source_job is not None
        return self.backend.jobs.get(self.job.source_job)

    def _model(self, job: Job) -> Model:
        return _parse_model(self.backend.storage.read(job.files.model))

    def _clip(self, inputs: ExitStack, job: Job, number: int = 0) -> Media:
        # Fetching is not counted as progress, but it can be stopped.
        return inputs.enter_context(self.backend.clip(job, number, lambda _share: self.progress(0.0)))
