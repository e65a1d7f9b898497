"""`lipspot train`: a model file from clips and their annotations."""

from pathlib import Path
from typing import Annotated

import typer

from models.errors import LipspotError
from models.options import Recipe
from service.commands.options import naming, readable, write_whole


def train(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Clips and annotation files, in any order.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    recipe: Annotated[Recipe, typer.Option(help="The default method, or the paper's.")] = "default",
    force: Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")] = False,
) -> None:
    """Train a model, and print its figures on held-out clips."""
    from service.progress import progress_bar
    from worker import training
    from worker.annotations import is_annotation_file, read_annotations
    from worker.limits import Limits
    from worker.media.probe import probe

    if output.exists() and not force:
        raise LipspotError("model_exists", f"{output} exists. Choose another --output, or replace it with --force.")
    if not output.parent.is_dir():
        raise LipspotError("bad_output", f"The folder {output.parent} does not exist. Make it first.")
    limits = Limits()
    clips, annotation_files = {}, {}
    for file in files:
        name = str(file).encode(errors="replace").decode()
        with naming(file):
            if is_annotation_file(file):
                annotation_files[name] = file
            else:
                clips[name] = probe(file, limits)
    annotations = read_annotations(annotation_files, clips, limits)
    with progress_bar("Training") as progress:
        model, report = training.train(
            clips, annotations, name=readable(output), recipe=recipe, limits=limits, progress=progress
        )
    write_whole(output, model.to_json())
    print(report.model_dump_json(indent=2))
