"""`lipspot localize`: results with no server."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from models.errors import LipspotError
from models.options import WINDOW_SECONDS
from service.commands.options import ModelOption, SearchOption, naming, readable, write_whole
from worker.exports.formats import SUFFIXES, Format, export


def localize(
    clips: Annotated[list[Path], typer.Argument(metavar="CLIP...", help="The videos.")],
    output_dir: Annotated[Path | None, typer.Option(help="Write a file for each clip here, named after it.")] = None,
    model: ModelOption = "default",
    search: SearchOption = "auto",
    format: Annotated[Format, typer.Option(help="The form of the result.")] = "json",
    audio_track: Annotated[int | None, typer.Option(help="From 0. By default, those with speech.")] = None,
    window: Annotated[float, typer.Option(help="The length of a window, in seconds.")] = WINDOW_SECONDS,
) -> None:
    """Find who speaks, when and where. Prints one clip's result, or writes one file for each."""
    from service.progress import progress_bar
    from worker import pipeline
    from worker.limits import Limits
    from worker.media.probe import probe
    from worker.model_files import load_model

    if len(clips) > 1 and output_dir is None:
        raise LipspotError("bad_option", "Several clips need --output-dir.")
    outputs = _outputs(clips, output_dir, SUFFIXES[format]) if output_dir else {}
    limits = Limits()
    loaded = load_model(model, limits)
    failures = []
    for clip in clips:
        try:
            with naming(clip), progress_bar(readable(clip)) as progress:
                result = pipeline.localize(
                    probe(clip, limits),
                    loaded,
                    model_name=readable(Path(model)),
                    search=search,
                    audio_track=audio_track,
                    window=window,
                    limits=limits,
                    progress=progress,
                )
        except LipspotError as error:
            failures.append(error)  # One bad clip must not cost a batch the rest.
            continue
        for warning in result.warnings:
            print(f"{readable(clip)}: {warning}", file=sys.stderr)
        text = export(result, format, clip_name=readable(clip))
        if output_dir:
            write_whole(outputs[clip], text)
        else:
            sys.stdout.buffer.write(text.encode())
    if failures:
        raise ExceptionGroup("Some clips were refused", failures)


def _outputs(clips: list[Path], folder: Path, suffix: str) -> dict[Path, Path]:
    outputs = {clip: folder / f"{clip.stem}{suffix}" for clip in clips}
    written_for: dict[Path, Path] = {}
    for clip, output in outputs.items():
        if (other := written_for.setdefault(output, clip)) != clip or output.resolve() == clip.resolve():
            detail = f"The result for {clip} would replace {'it' if other == clip else f'that for {other}'}."
            raise LipspotError("bad_output", f"{detail} Use another --output-dir for it.")
    folder.mkdir(parents=True, exist_ok=True)
    return outputs
