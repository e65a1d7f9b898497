"""The clips that speed is measured on, made from the test footage."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from benchmarks.composing import ffmpeg

SECONDS = 100


class Clips:
    """Each is made when first asked for. Looping copies the packets, so the source's own encoding is what is timed."""

    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.folder = data, folder

    def looped(self, source: Path, seconds: int = SECONDS) -> Path:
        return self._made(
            f"{source.stem}-{seconds}",
            lambda to: ffmpeg("-stream_loop", -1, "-i", source, "-c", "copy", "-t", seconds, to),
        )

    def extra(self, name: str) -> Path:
        return self.data / "extra" / f"{name}.mp4"

    def scene(self, name: str) -> Path:
        """18 s of a conversation in 720p, from after its picture has started."""
        return self._made(name, lambda to: ffmpeg("-ss", 2, "-i", self.data / f"scenes/{name}.mp4", "-t", 18, to))

    @cached_property
    def four_k(self) -> Path:
        options = "-t", 10, "-vf", "scale=3840:2160", "-preset", "veryfast", "-b:v", "20M"
        return self._made("4k", lambda to: ffmpeg("-i", self.extra("four-way-split"), *options, to))

    @cached_property
    def eight_faces(self) -> Path:
        """1080p: two rows of four people on a sofa."""
        rows = "crop=1280:360:0:40,split[a][b];[b]hflip[c];[a][c]vstack,scale=1920:1080"
        options = "-t", 16, "-vf", rows, "-preset", "veryfast", "-b:v", "4M"
        return self._made("eight", lambda to: ffmpeg("-i", self.data / "scenes/012.mp4", *options, to))

    @cached_property
    def short(self) -> Path:
        return self._made("short", lambda to: ffmpeg("-i", self.extra("four-way-split"), "-t", 3, to))

    def _made(self, name: str, make: Callable[[Path], None]) -> Path:
        file = self.folder / f"{name}.mp4"
        if not file.exists():
            make(file)
        return file
