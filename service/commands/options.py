"""Options and habits that several commands share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from models.errors import LipspotError
from models.options import Search

ModelOption = Annotated[str, typer.Option(metavar="NAME|FILE", help="default, paper, or a model file.")]
SearchOption = Annotated[Search, typer.Option(help="Look around detected faces, or over the whole frame.")]


def readable(path: Path) -> str:
    """A file's name as text, even if its bytes are not UTF-8."""
    return path.name.encode(errors="replace").decode()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Say which file a refusal is about."""
    try:
        yield
    except LipspotError as error:
        raise LipspotError(error.code, f"{readable(path)}: {error.detail}") from error


def write_whole(path: Path, text: str) -> None:
    """Never leave half a file."""
    unfinished = path.with_name(f".lipspot-{os.getpid()}.tmp")
    try:
        unfinished.write_text(text, encoding="utf-8", newline="")
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
