"""Using the cores well: work in the background that can be stopped, and no thread pools beside it."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Generic, TypeVar

import cv2
from threadpoolctl import threadpool_limits

T = TypeVar("T")
Tick = Callable[[], None]
"""Called often by long work. What it raises stops the work."""


@cache
def use_one_thread() -> None:
    """The arrays are small, so the libraries' pools would only spin on cores that ffmpeg and other workers need."""
    cv2.setNumThreads(1)
    threadpool_limits(1)


@dataclass(frozen=True)
class Background(Generic[T]):
    _future: Future[T]

    def raise_if_failed(self) -> None:
        if self._future.done():
            self._future.result()

    def result(self, *, meanwhile: Tick) -> T:
        while wait([self._future], timeout=0.1).not_done:
            meanwhile()
        return self._future.result()


@contextmanager
def in_background(work: Callable[[Tick], T]) -> Iterator[Background[T]]:
    """Run `work` in a thread. Leaving the block stops it at its next tick, and waits for that."""
    stopped = threading.Event()

    def tick() -> None:
        if stopped.is_set():
            raise CancelledError

    with ThreadPoolExecutor(1) as pool:
        try:
            yield Background(pool.submit(work, tick))
        finally:
            stopped.set()
