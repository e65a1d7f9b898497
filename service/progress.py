"""A progress bar on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from models.options import Progress, no_progress


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """It shows only on a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import console, progress

    columns = progress.TextColumn("{task.description}", markup=False), *progress.Progress.get_default_columns()[1:]
    with progress.Progress(*columns, console=console.Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(label, total=1)
        yield lambda share: bar.update(task, completed=share)
        bar.update(task, completed=1)
