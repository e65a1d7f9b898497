"""A folder for each process's files in transit, which others clear away if it dies.

A process locks its folder. The kernel frees the lock however the process ends, so a free lock proves a death at once.
"""

import fcntl
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(folder: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold the lock on `folder`. Without `wait`, raises `BlockingIOError` if another holds it."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)


class Scratch:
    """This process's folder under `root`. Its name, `owner`, also names the process in the database."""

    def __init__(self, root: Path) -> None:
        self.owner = f"{os.getpid()}-{secrets.token_hex(6)}"
        self._root = root
        self._own = root / self.owner
        root.mkdir(exist_ok=True)
        with locked(root):  # Or a sweep could find the folder before it is locked.
            self._own.mkdir()
            self._lock = os.open(self._own, os.O_RDONLY)
            fcntl.flock(self._lock, fcntl.LOCK_EX)

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """An empty folder that is removed afterwards."""
        with tempfile.TemporaryDirectory(dir=self._own, ignore_cleanup_errors=True) as name:
            yield Path(name)

    def clear_abandoned(self) -> list[str]:
        """Remove the folders of dead processes, and say whose they were."""
        dead = []
        with locked(self._root):
            for folder in filter(Path.is_dir, self._root.iterdir()):
                with suppress(BlockingIOError, FileNotFoundError), locked(folder, wait=False):
                    shutil.rmtree(folder, ignore_errors=True)
                    dead.append(folder.name)
        return dead

    def close(self) -> None:
        shutil.rmtree(self._own, ignore_errors=True)
        os.close(self._lock)
