"""The `lipspot` command."""

import os
import sys

import typer
from pydantic import ValidationError

from models.errors import LipspotError
from service.commands.evaluate import evaluate
from service.commands.localize import localize
from service.commands.render import render
from service.commands.serve import serve, worker
from service.commands.train import train

REFUSED = 2

app = typer.Typer(
    help="Who is speaking in a video, when, and where their mouth is.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in serve, worker, localize, train, render, evaluate:
    app.command()(command)


def main() -> None:
    # Idle BLAS threads spin while NumPy loads, and nothing here is large enough to use them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app()
    except LipspotError as error:
        _refuse(error)
    except ExceptionGroup as group:
        _refuse(*group.exceptions)
    except ValidationError as error:
        if error.title not in ("Limits", "Settings"):
            raise
        first = error.errors()[0]
        _refuse(" ".join([*(f"LIPSPOT_{str(name).upper()}:" for name in first["loc"][:1]), first["msg"]]))
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")


def _refuse(*reasons: object) -> None:
    for reason in reasons:
        print(
            f"lipspot: {reason}", *([f"[{reason.code}]"] if isinstance(reason, LipspotError) else []), file=sys.stderr
        )
    sys.exit(REFUSED)
