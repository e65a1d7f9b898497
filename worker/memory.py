"""Keeps a long-lived process as small as its largest job."""

import ctypes
import platform

M_ARENA_MAX = -8


def share_heaps() -> None:
    """glibc gives new threads new heaps, eight for each core, and each keeps what a job has freed in it."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 2)


def give_back_memory() -> None:
    """Between the stages of a job, as the next one's arrays seldom fit the holes that the last one left."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
