"""The one place that opens a user's video in ffmpeg, and that runs and ends ffmpeg.

source = safe_input(media, limits)
video = filters.picture(source, media, size=(640, 360), rate=25, pixels="yuv420p")
output = ffmpeg.output(video, filters.sound(source, [0]), file_url(path), **filters.steady(25))
run(on_players_clock(output, source, media), limits=limits)
"""

import errno
import io
import os
import re
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeAlias, cast

import ffmpeg
import imageio_ffmpeg

from worker.limits import Limits
from worker.media import refusals
from worker.media.probe import Media
from worker.media.safety import reading_options

Stream: TypeAlias = Any
"""A node of ffmpeg-python's graph; that package has no types."""

PIPE_BYTES = 2**20
# Broadcast formats may restart their clock. A shorter jump forward is lost signal, and stays a gap.
LONGEST_GAP_SECONDS = 60
LONGEST_PAUSE_SECONDS = 3600  # In a recording of unknown length.
WATCH_TICKS = 10
EXIT_ON_SIGNAL = (255, 123)  # ffmpeg catches SIGTERM and SIGINT, and leaves with one of these.
CRASHES = (-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGFPE, -signal.SIGILL)
DAMAGE = re.compile(r"\[(error|fatal)\]|corrupt|invalid dropping", re.IGNORECASE)
# Errors that whole files give: about unused metadata, or from the output that throws streams away.
HARMLESS = re.compile(r"^\[null @|APP fields|SEI type|QT chapter track")
OVERSIZE = "exceeds specified max pixel count"


class DecoderKilled(Exception):
    """ffmpeg was ended from outside. The video is not at fault, so the work can be tried again."""


class _Name(str):
    """ffmpeg-python hashes `str(argument)` as UTF-8, which a file's name need not be."""

    def __str__(self) -> str:
        return ascii(self)


def file_url(path: Path) -> str:
    """Name a file so that ffmpeg takes no part of the name for an option or a protocol."""
    return _Name(f"file:{path.absolute()}")


def safe_input(media: Media, limits: Limits, **options: object) -> Stream:
    """The video as an input that can open nothing else. `filters.picture` turns it upright."""
    return ffmpeg.input(
        file_url(media.path),
        format=media.container,
        noautorotate=None,
        display_rotation=0,
        apply_cropping="codec",
        **reading_options(limits, late_streams=media.late_streams),
        **options,
    )


def on_players_clock(output: Stream, source: Stream, media: Media) -> Stream:
    """Make the times in `output` the same whichever of the streams of `source` it uses.

    In MPEG-TS, MPEG-PS and Ogg, ffmpeg finds time zero and mends jumps from the streams in use. So all are put to use.
    """
    if not media.clock_may_jump:
        # A jump by more than the whole video is a damaged time stamp, and ffmpeg then counts on from the last one.
        longest = max(media.duration or LONGEST_PAUSE_SECONDS, LONGEST_GAP_SECONDS)
        return output.global_args("-dts_error_threshold", f"{longest:.0f}")
    # ffmpeg can deadlock on a stream that is both decoded and copied, so only the others are copied.
    _, edges = ffmpeg.dag.topo_sort([output.node])
    used = {selector for readers in edges[source.node].values() for *_, selector in readers}
    wanted = [str(media.picture.stream), *(f"a:{track}" for track in media.audio_tracks)]
    if unused := [source[selector] for selector in wanted if selector not in used]:
        output = ffmpeg.merge_outputs(output, ffmpeg.output(*unused, "-", format="null", codec="copy"))
    return output.global_args("-dts_delta_threshold", str(LONGEST_GAP_SECONDS))


def run(command: Stream, *, limits: Limits, on_time: Callable[[float], None] = lambda _seconds: None) -> None:
    """Run a command that writes files. `on_time` is told the seconds written; what it raises ends ffmpeg."""
    with Ffmpeg(command.global_args("-progress", "pipe:1", "-stats_period", "0.2"), limits=limits) as process:
        process.follow_progress(on_time)
        process.finish()


class Ffmpeg:
    """A running ffmpeg, which ends with the `with` block or with this process, however either ends.

    Read "pipe:1" or, with `feed`, write "pipe:0"; then call `finish`, which raises unless the output is whole.
    Only time spent waiting in these calls counts as a hang, so a slow caller is none.
    """

    def __init__(self, command: Stream, *, limits: Limits, feed: bool = False) -> None:
        self.damaged = False
        self.log: deque[str] = deque(maxlen=20)
        self._limits = limits
        self._failure: Exception | None = None
        self._idle_ticks: int | None = None
        self._closed = threading.Event()
        common = ["-nostdin", "-nostats", "-y", "-loglevel", "level+warning", "-max_error_rate", "1"]
        self._process = subprocess.Popen(
            [imageio_ffmpeg.get_ffmpeg_exe(), *common, *ffmpeg.get_args(command)],
            stdin=subprocess.PIPE if feed else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            env=os.environ | {"AV_LOG_FORCE_NOCOLOR": "1"},
        )
        self.pid = self._process.pid
        _schedule_as_batch(self.pid)
        self._guard = _guard(self.pid)
        self._output = cast(io.FileIO, self._process.stdout)
        self._input = cast(io.FileIO, self._process.stdin)
        _widen(self._input if feed else self._output)
        self._log_reader = threading.Thread(target=self._read_log, daemon=True)
        self._log_reader.start()
        threading.Thread(target=self._watch, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def output_url(self) -> str:
        """The output, for libavformat to read while `waiting`."""
        return f"pipe:{self._output.fileno()}"

    def read_into(self, buffer: memoryview) -> bool:
        """Fill the buffer; False if the output ends first."""
        rest = buffer.cast("B")
        with self.waiting():
            while rest and (count := self._output.readinto(rest)):
                rest = rest[count:]
        return not rest

    def write(self, data: memoryview) -> None:
        rest = data.cast("B")
        try:
            with self.waiting():
                while rest:
                    rest = rest[self._input.write(rest) :]
        except BrokenPipeError:
            self.finish()  # Raises the cause, if ffmpeg left for any but having had enough.

    def follow_progress(self, on_time: Callable[[float], None]) -> None:
        """Read the reports of `-progress pipe:1` to their end. They come during a hang too, with an unchanged time."""
        latest = 0
        with self.waiting():
            for line in self._output:
                if match := re.match(rb"out_time_us=(\d+|N/A)", line):
                    written = int(match[1]) if match[1].isdigit() else 0
                    idle, self._idle_ticks = self._idle_ticks, None
                    on_time(max(written, latest) / 1e6)
                    self._idle_ticks = 0 if written > latest else idle
                    latest = max(written, latest)

    def finish(self) -> None:
        """Wait for ffmpeg's own end, and raise if it failed."""
        if self._input:
            self._input.close()
        with self.waiting():
            self._log_reader.join()
            status = self._process.wait()
        self.close()
        if self._failure:
            raise self._failure
        if status in EXIT_ON_SIGNAL or (status < 0 and status not in CRASHES):
            raise DecoderKilled(f"ffmpeg was ended by a signal (status {status})")
        if status:
            raise refusals.undecodable("video") from RuntimeError(f"ffmpeg status {status}: {''.join(self.log)}")

    def close(self) -> None:
        self._closed.set()
        for process in filter(None, (self._guard, self._process)):
            process.kill()
            process.wait()
            if process.stdin:
                process.stdin.close()
        self._output.close()

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """The caller waits for ffmpeg, so the time counts towards a hang."""
        self._idle_ticks = 0
        try:
            yield
        finally:
            self._idle_ticks = None

    def _watch(self) -> None:
        # Ticks are counted, not time, so that a suspended machine is no hang.
        while not self._closed.wait(self._limits.decoder_timeout_seconds / WATCH_TICKS):
            if (idle := self._idle_ticks) is not None:
                self._idle_ticks = idle + 1
                if idle >= WATCH_TICKS:
                    self._fail(refusals.decoder_timeout(self._limits))

    def _read_log(self) -> None:
        with io.TextIOWrapper(io.BufferedReader(cast(io.FileIO, self._process.stderr)), errors="replace") as log:
            for line in log:
                self.log.append(line)
                self.damaged |= bool(DAMAGE.search(line)) and not HARMLESS.search(line)
                if OVERSIZE in line:
                    self._fail(refusals.too_many_pixels(self._limits))
                elif os.strerror(errno.ENOSPC) in line:
                    self._fail(OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)))

    def _fail(self, failure: Exception) -> None:
        self._failure = self._failure or failure
        self._process.kill()


def _guard(pid: int) -> subprocess.Popen[bytes] | None:
    """A shell that kills `pid` when its input closes, as it does when this process dies, even of SIGKILL."""
    if sys.platform == "win32":
        return None
    return subprocess.Popen(
        ["/bin/sh", "-c", f"read _; kill -9 {pid}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )


def _schedule_as_batch(pid: int) -> None:
    """On Linux, keep ffmpeg's threads from interrupting each other and the analysis at every frame."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(pid, os.SCHED_BATCH, os.sched_param(0))


def _widen(pipe: io.FileIO) -> None:
    """A frame then crosses in one or two system calls, not dozens."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # Past the user's quota of pipe memory, the default size has to do.
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
