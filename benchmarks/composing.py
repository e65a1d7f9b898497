"""Composing scenes with known answers out of clips of real people."""

import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import imageio_ffmpeg
import numpy as np

from models.arrays import Floats, Image
from models.evaluation import Truth
from models.model import Model
from models.options import Search
from models.result import Localization
from models.sound import SAMPLE_RATE
from worker.limits import Limits
from worker.media.decode import read_frames, read_sound
from worker.media.probe import probe
from worker.pipeline import localize
from worker.truth import SUFFIX, read_truth

FPS = 25
SAMPLES_A_FRAME = SAMPLE_RATE // FPS
BACKDROP = 110


def ffmpeg(*arguments: object, feed: bytes | None = None) -> None:
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *map(str, arguments)]
    subprocess.run(command, input=feed or b"", check=True)


def localized(file: Path, model: Model, search: Search = "auto") -> Localization:
    return localize(probe(file, Limits()), model, model_name=model.recipe, search=search, limits=Limits())


def truth_of(file: Path) -> Truth:
    return read_truth(file.with_suffix(SUFFIX))


def sound_of(file: Path) -> Floats:
    return np.concatenate(list(read_sound(probe(file, Limits()), [0], limits=Limits(), warnings=[])))


@dataclass(frozen=True)
class Take:
    """Grey frames, their sound, and for each person (frames, 4): speaking, the mouth's x and y, the face's height."""

    frames: Image
    sound: Floats
    people: dict[str, Floats]

    @classmethod
    def of(cls, file: Path) -> "Take":
        """The part of a clip that its truth file covers."""
        media, truth = probe(file, Limits()), truth_of(file)
        size = media.width, media.height
        frames = np.array([f.copy() for f in read_frames(media, size=size, rate=FPS, limits=Limits(), warnings=[])])
        times = np.arange(len(frames)) / FPS
        table = np.column_stack([truth.speaking, truth.places])
        people = {
            f"{file.stem}:{person}": np.column_stack(
                [np.interp(times, truth.times[own], column) for column in table[own].T]
            )
            for person in np.unique(truth.people)
            for own in [truth.people == person]
        }
        return cls(frames, np.zeros(0), people).sounding(sound_of(file)).during(truth.times[0], truth.times[-1])

    @property
    def seconds(self) -> float:
        return len(self.frames) / FPS

    def during(self, start: float, end: float) -> "Take":
        first, last = round(start * FPS), round(end * FPS)
        people = {name: rows[first:last] for name, rows in self.people.items()}
        return Take(self.frames[first:last], self.sound[first * SAMPLES_A_FRAME : last * SAMPLES_A_FRAME], people)

    def sounding(self, sound: Floats) -> "Take":
        samples = len(self.frames) * SAMPLES_A_FRAME
        return replace(self, sound=np.pad(sound, (0, max(0, samples - len(sound))))[:samples])

    def muted(self) -> "Take":
        people = {name: rows * [0, 1, 1, 1] for name, rows in self.people.items()}
        return Take(self.frames, np.zeros_like(self.sound), people)

    def delayed(self, seconds: float) -> "Take":
        """With the sound that much later."""
        samples = round(seconds * SAMPLE_RATE)
        return self.sounding(np.pad(self.sound, (max(0, samples), 0))[max(0, -samples) :])

    def frozen(self, seconds: float) -> "Take":
        """The first frame, held."""
        count = round(seconds * FPS)
        people = {name: rows[:1].repeat(count, axis=0) for name, rows in self.people.items()}
        return Take(self.frames[:1].repeat(count, axis=0), np.zeros(count * SAMPLES_A_FRAME), people).muted()

    def filmed(self, size: tuple[int, int], scale: float, shift: Callable[[float], Sequence[float]]) -> "Take":
        """Scaled, and moved by `shift(time)` on a plain backdrop. People out of the picture are left out."""
        shifts = np.array([shift(index / FPS) for index in range(len(self.frames))], float)
        frames = [
            cv2.warpAffine(
                cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA),
                np.array([[1, 0, x], [0, 1, y]]),
                size,
                borderValue=[BACKDROP],
            )
            for frame, (x, y) in zip(self.frames, shifts, strict=True)
        ]
        moved = {
            name: rows * [1, scale, scale, scale] + np.pad(shifts, ((0, 0), (1, 1)))
            for name, rows in self.people.items()
        }
        people = {name: rows for name, rows in moved.items() if 0 < np.median(rows[:, 1]) < size[0]}
        return Take(np.array(frames), self.sound, people)

    def portrait(self, x: float, *, face: float = 110, size: tuple[int, int] = (288, 288)) -> "Take":
        """Only the person nearest to `x`, with a face of that height, and the sound at a standard level."""
        name, rows = min(self.people.items(), key=lambda item: abs(np.median(item[1][:, 1]) - x))
        _, mouth_x, mouth_y, height = np.median(rows, axis=0).tolist()
        scale = face / height
        shift = size[0] / 2 - mouth_x * scale, size[1] / 2 + face / 4 - mouth_y * scale
        alone = Take(self.frames, self.sound * 0.05 / self.sound.std(), {name: rows})
        return alone.filmed(size, scale, lambda _: shift)

    def truth(self) -> Truth:
        rows = np.concatenate(list(self.people.values()))
        people, frames = np.divmod(np.arange(len(rows)), len(self.frames))
        seen = rows[:, 3] > 0
        return Truth(frames[seen] / FPS, people[seen], rows[seen, 0] > 0.5, rows[seen, 1:])

    def localized(self, model: Model) -> Localization:
        with tempfile.TemporaryDirectory() as folder:
            sound, clip = Path(folder, "sound"), Path(folder, "clip.mp4")
            self.sound.astype("<f4").tofile(sound)
            size = "x".join(map(str, self.frames.shape[:0:-1]))
            ffmpeg(
                *("-f", "rawvideo", "-pix_fmt", "gray", "-color_range", "tv", "-s", size, "-r", FPS, "-i", "-"),
                *("-f", "f32le", "-ar", SAMPLE_RATE, "-i", sound),
                *("-pix_fmt", "yuv420p", "-preset", "superfast", "-crf", 20, "-threads", 2, clip),
                feed=self.frames.tobytes(),
            )
            return localized(clip, model)


def side_by_side(takes: Sequence[Take], *, columns: int = 2) -> Take:
    """Tiles of one size, for as long as the shortest lasts, with all their sounds."""
    takes = [take.during(0, min(take.seconds for take in takes)) for take in takes]
    height, width = takes[0].frames.shape[1:]
    frames = np.block([[[take.frames for take in takes[row : row + columns]] for row in range(0, len(takes), columns)]])
    people = {
        name: rows + np.array([0, index % columns * width, index // columns * height, 0])
        for index, take in enumerate(takes)
        for name, rows in take.people.items()
    }
    return Take(frames, np.sum([take.sound for take in takes], axis=0), people)


def one_after_another(takes: Sequence[Take]) -> Take:
    names = dict.fromkeys(name for take in takes for name in take.people)
    people = {
        name: np.concatenate([take.people.get(name, np.zeros((len(take.frames), 4))) for take in takes])
        for name in names
    }
    return Take(np.concatenate([take.frames for take in takes]), np.concatenate([take.sound for take in takes]), people)
