"""Timing a case beside its baseline, interleaved, so that a busy moment weighs on both."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

MEGABYTE = 10**6


@dataclass(frozen=True)
class Timing:
    seconds: float
    baseline: float
    ratio: float


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def interleaved(work: Callable[[], object], baseline: Callable[[], object], *, rounds: int) -> Timing:
    pairs = [(seconds_of(baseline), seconds_of(work)) for _ in range(rounds)]
    floors, owns = zip(*pairs, strict=True)
    return Timing(median(owns), median(floors), median(own / floor for floor, own in pairs))


def run_for_memory(*command: object) -> float:
    """Run a command, and give the peak memory of its largest process in MB."""
    # A fresh interpreter starts it: a child's peak never counts less than its parent's size.
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-S", "-c", measure, *map(str, command)]))
    return peak * (1 if sys.platform == "darwin" else 1024) / MEGABYTE


def report(case: str, timing: Timing, *, video_seconds: float, megabytes: float | None = None) -> None:
    memory = f"{megabytes:.0f}" if megabytes else ""
    cells = f"{timing.ratio:.2f}", f"{timing.seconds:.2f}", f"{timing.baseline:.2f}"
    print("", case, *cells, f"{video_seconds / timing.seconds:.0f}", memory, "", sep=" | ", flush=True)


def report_header() -> None:
    print(f"{os.cpu_count()} cores")
    print("| Case | Ratio | Seconds | Baseline seconds | Times real time | Peak MB |\n|---|---|---|---|---|---|")
