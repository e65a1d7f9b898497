"""Stored files, in a folder or a bucket. Each appears whole or not at all."""

import errno
import os
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

import obstore.store
from obstore.store import LocalStore, ObjectStore

from models.errors import LipspotError
from models.options import Progress, no_progress
from worker.scratch import Scratch

CHUNK_BYTES = 1 << 20
PART_BYTES = 8 << 20
PARTS_AT_ONCE = 3  # Bounds the memory that one upload to a bucket takes.


class Storage:
    """Keys are paths such as `jobs/ID/result.json`; no user's text is ever part of one.

    In a folder, large files are moved in and read in place.
    """

    def __init__(self, url: str, scratch: Scratch) -> None:
        self._store = _open(url)
        self._scratch = scratch
        self._folder = self._store.prefix if isinstance(self._store, LocalStore) else None

    def move_in(self, key: str, file: Path) -> None:
        """Store `file`, which is gone afterwards."""
        if self._folder is None or not _rename(file, self._folder / key):
            self._store.put(key, file, chunk_size=PART_BYTES, max_concurrency=PARTS_AT_ONCE)
            file.unlink()

    def write(self, key: str, content: bytes) -> None:
        with self._scratch.folder() as folder:
            (folder / "content").write_bytes(content)
            self.move_in(key, folder / "content")

    def read(self, key: str) -> bytes:
        with _expected_to_exist():
            return bytes(self._store.get(key).bytes())

    def size(self, key: str) -> int:
        with _expected_to_exist():
            return self._store.head(key)["size"]

    async def stream(self, key: str, start: int, stop: int) -> AsyncIterator[bytes]:
        # A request for each part: a paused player would outlast the time limit of a single one.
        for offset in range(start, stop, CHUNK_BYTES):
            yield bytes(await self._store.get_range_async(key, start=offset, end=min(offset + CHUNK_BYTES, stop)))

    @contextmanager
    def local_file(self, key: str, progress: Progress = no_progress) -> Iterator[Path]:
        """The file on this machine's disk, to be read only."""
        size = self.size(key)
        if self._folder is not None:
            yield self._folder / key
            return
        with self._scratch.folder() as folder:
            with (folder / "copy").open("wb") as copy:
                for offset in range(0, size, PART_BYTES):
                    progress(offset / size)
                    copy.write(self._store.get_range(key, start=offset, end=min(offset + PART_BYTES, size)))
            yield folder / "copy"

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._store.delete(key)

    def delete_folder(self, prefix: str) -> None:
        if self._folder is not None:
            with suppress(FileNotFoundError):
                shutil.rmtree(self._folder / prefix)
            return
        for batch in self._store.list(prefix):
            self._store.delete([entry["path"] for entry in batch])

    async def check(self) -> None:
        """Raise unless a file can be written."""
        await self._store.put_async("ready", b"ready\n")


@contextmanager
def _expected_to_exist() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise LipspotError(
            "file_missing",
            "A file of this job is not in the storage. Unless it has just been deleted, "
            "check that all servers and workers share one data folder or LIPSPOT_STORAGE_URL.",
        ) from None


def _open(url: str) -> ObjectStore:
    try:
        if url.startswith("file:"):
            return LocalStore.from_url(url, mkdir=True)
        return obstore.store.from_url(
            url,
            # Plain HTTP is used only where the endpoint that the operator set says so.
            client_options={"allow_http": True, "timeout": timedelta(minutes=2)},
            retry_config={"max_retries": 6, "retry_timeout": timedelta(seconds=20)},
        )
    except (ValueError, obstore.exceptions.BaseError):
        raise LipspotError(
            "bad_setting", "LIPSPOT_STORAGE_URL must be like s3://bucket/prefix, or file:///folder that is writable."
        ) from None


def _rename(file: Path, target: Path) -> bool:
    """Move `file` so that it outlasts a power cut. False if `target` is on another file system."""
    target.parent.mkdir(parents=True, exist_ok=True)
    _flush(file)
    try:
        file.replace(target)
    except OSError as error:
        if error.errno == errno.EXDEV:
            return False
        raise
    _flush(target.parent)
    return True


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
