"""`lipspot render`: a video that shows a saved result."""

from pathlib import Path
from typing import Annotated

import typer

from models.errors import LipspotError
from service.commands.options import write_whole
from worker.render.options import DEFAULT_ASPECT, Style, parse_aspect


def render(
    clip: Annotated[Path, typer.Argument(help="The video.")],
    result: Annotated[Path, typer.Argument(help="Its result as JSON, from `lipspot localize` or from the service.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The MP4 file to write.")],
    style: Annotated[Style, typer.Option(help="Mark the speaker, or cut to the speaker.")] = "overlay",
    aspect: Annotated[str, typer.Option(help="The shape of a reframed video, as width:height.")] = DEFAULT_ASPECT,
    crop_path: Annotated[Path | None, typer.Option(help="Also write a reframing's crop path here, as JSON.")] = None,
    name: Annotated[list[str] | None, typer.Option(help="Name a speaker, as in S1=Ann. Repeat it for more.")] = None,
    model: Annotated[str | None, typer.Option(help="For an overlay: the model file that made the result.")] = None,
) -> None:
    """Draw a result over its clip, or reframe the clip to follow whoever speaks."""
    from models.model import SHIPPED
    from models.naming import with_names
    from service.progress import progress_bar
    from worker.limits import Limits
    from worker.media.probe import probe
    from worker.model_files import load_model
    from worker.render import video
    from worker.render.result_file import check_belongs, read_result

    shape = parse_aspect(aspect)
    if crop_path and style != "reframe":
        raise LipspotError("bad_option", "Only a reframed video has a crop path. Add --style reframe.")
    if not all("=" in pair for pair in name or []):
        raise LipspotError("bad_option", "--name takes a speaker's id and a name, as in --name S1=Ann.")
    _check_outputs([output, *filter(None, [crop_path])], inputs=[clip, result, *([Path(model)] if model else [])])

    limits = Limits()
    media = probe(clip, limits)
    found = with_names(read_result(result), dict(pair.split("=", 1) for pair in name or []))
    check_belongs(found, media, limits=limits)
    if style == "overlay" and not model and found.model not in SHIPPED:
        raise LipspotError(
            "model_not_found", f"The result was made with the model {found.model!r}. Give its file with --model."
        )
    loaded = load_model(model or found.model, limits) if style == "overlay" else None

    with progress_bar("Rendering") as progress:
        rendering = video.render(
            media, found, output, style=style, aspect=shape, model=loaded, limits=limits, progress=progress
        )
    if crop_path:
        write_whole(crop_path, rendering.model_dump_json() + "\n")


def _check_outputs(outputs: list[Path], *, inputs: list[Path]) -> None:
    """Refuse before the work starts, and never write over a file that the work needs."""
    for index, path in enumerate(outputs):
        others = [*inputs, *outputs[:index]]
        if any(_is_same_file(path, other) for other in others):
            raise LipspotError("bad_output", f"{path} is used twice in this command. Write to another file.")
        if path.exists() and not path.is_file():
            raise LipspotError("bad_output", f"{path} is a folder or a device. Give a file name.")
        if not path.parent.is_dir():
            raise LipspotError("bad_output", f"The folder {path.parent} does not exist. Make it first.")


def _is_same_file(path: Path, other: Path) -> bool:
    return path.samefile(other) if path.exists() and other.exists() else path.resolve() == other.resolve()
