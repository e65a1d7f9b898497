"""Talkers and their turns, as a clip and as the answers that go with it."""

import csv
import io
import math
import tempfile
import wave
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import imageio_ffmpeg
import numpy as np
from cv2.typing import MatLike

from examples.synthetic import stage
from examples.synthetic.face import EYE_DISTANCE, LOOKS, Head
from examples.synthetic.speech import STEPS_A_SECOND, Floats, Utterance, babble
from examples.synthetic.voice import SAMPLE_RATE, speak

OFFSCREEN_PITCH = 150
ROOM_NOISE = 0.0008
LIPS_LEAD_SECONDS = 0.02  # lips move a little before the sound that they shape


@dataclass(frozen=True)
class Talker:
    name: str
    x: float  # the mouth at time 0, in pixels
    y: float
    face_height: float = 120
    look: int = 0  # one of four
    pitch: float = 120  # hertz
    drift: tuple[float, float] = (0, 0)  # pixels a second


@dataclass(frozen=True)
class Turn:
    who: str | None  # a talker's name, or None for a voice with no face
    start: float
    end: float
    heard: bool = True  # False: the lips move, and there is no sound


@dataclass(frozen=True)
class Scene:
    talkers: Sequence[Talker]
    turns: Sequence[Turn]
    seconds: float
    width: int = 640
    height: int = 360
    fps: float = 25
    seed: int = 0

    def write(self, path: Path, *, crf: int = 20, preset: str = "ultrafast") -> Path:
        """Save the clip as H.264 and AAC."""
        with tempfile.TemporaryDirectory() as folder:
            sound_file = f"{folder}/sound.wav"
            with wave.open(sound_file, "wb") as file:
                file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
                file.writeframes((self.sound() * 32767).astype("<i2").tobytes())
            encoder = imageio_ffmpeg.write_frames(
                str(path),
                (self.width, self.height),
                pix_fmt_in="bgr24",
                fps=self.fps,
                quality=None,
                macro_block_size=1,
                ffmpeg_log_level="error",
                codec="libx264",
                audio_path=sound_file,
                audio_codec="aac",
                output_params=["-crf", str(crf), "-preset", preset, "-b:a", "48k", "-movflags", "+faststart"],
            )
            with closing(encoder):
                next(encoder)
                for frame in self.frames():
                    encoder.send(frame)
        return path

    def frames(self) -> Iterator[MatLike]:
        """BGR pictures; frame k shows time k / fps."""
        random = np.random.default_rng(self.seed)
        room = stage.empty_room(self.width, self.height, random)
        stage.draw_label(room)
        heads = [Head(LOOKS[talker.look], talker.face_height, random) for talker in self.talkers]
        for time in self._frame_times():
            frame = room.copy()
            for talker, head in zip(self.talkers, heads, strict=True):
                mouth = self.mouth(talker.name, time)
                stage.draw_body(frame, LOOKS[talker.look], _drifted(talker, time), talker.face_height)
                stage.draw_head(frame, head.picture(*self.lips(talker.name, time)), mouth, talker.face_height)
            yield frame

    def sound(self) -> Floats:
        """Mono samples at 16 kHz."""
        random = np.random.default_rng(self.seed)
        sound = random.normal(0, ROOM_NOISE, round(self.seconds * SAMPLE_RATE))
        for turn, utterance in self._utterances:
            if turn.heard:
                voice = speak(utterance, OFFSCREEN_PITCH if turn.who is None else self._talker(turn.who).pitch, random)
                during = sound[round(turn.start * SAMPLE_RATE) :][: len(voice)]
                during += voice[: len(during)]
        return np.clip(sound, -1, 1)

    def mouth(self, who: str, time: float) -> tuple[float, float]:
        """Where a talker's mouth is, with the sway of their head."""
        talker = self._talker(who)
        x, y = _drifted(talker, time)
        phase = time + 1.7 * self.talkers.index(talker) + self.seed
        sway_x = 0.016 * math.sin(1.3 * phase) + 0.006 * math.sin(3.1 * phase)
        sway_y = 0.008 * math.sin(1.9 * phase) + 0.003 * math.sin(4.3 * phase)
        return x + sway_x * talker.face_height, y + sway_y * talker.face_height

    def lips(self, who: str, time: float) -> tuple[float, float]:
        """How open (0 to 1) and how spread (-1 to 1) a talker's lips are."""
        for turn, utterance in self._utterances:
            step = round((time + LIPS_LEAD_SECONDS - turn.start) * STEPS_A_SECOND)
            if turn.who == who and 0 <= step < len(utterance.opening):
                return float(utterance.opening[step]), float(utterance.spread[step])
        return 0, 0

    def speech(self, who: str) -> list[tuple[float, float]]:
        """When a talker is heard."""
        return [(turn.start, turn.end) for turn in self.turns if turn.who == who and turn.heard]

    def truth_csv(self) -> str:
        """The text of a `.truth.csv` file, for `lipspot evaluate`."""
        text = io.StringIO()
        table = csv.writer(text, lineterminator="\n")
        table.writerow(["time", "person", "speaking", "mouth_x", "mouth_y", "face_height"])
        for time in self._frame_times():
            for talker in self.talkers:
                speaking = any(start <= time < end for start, end in self.speech(talker.name))
                x, y = self.mouth(talker.name, time)
                table.writerow([f"{time:.3f}", talker.name, int(speaking), *map(round, (x, y, talker.face_height))])
        return text.getvalue()

    def annotation(self, who: str, *, clip: str) -> dict[str, object]:
        """A training annotation for one talker, ready for `json.dumps`. `clip` is the clip's file name."""
        talker = self._talker(who)
        eye_distance = EYE_DISTANCE * talker.face_height
        width, height = round(1.2 * eye_distance), round(0.8 * eye_distance)

        def box(time: float) -> dict[str, float]:
            x, y = _drifted(talker, time)
            return {"x": round(x - width / 2), "y": round(y - height / 2), "width": width, "height": height}

        path = [{"time": time, **box(time)} for time in self._frame_times()[:: math.ceil(self.fps / 5)]]
        return {
            "clip": clip,
            "mouth": path if any(talker.drift) else box(0),
            "eye_distance": round(eye_distance, 1),
            "speech": [list(span) for span in self.speech(who)],
            "talker": who,
        }

    @cached_property
    def _utterances(self) -> list[tuple[Turn, Utterance]]:
        return [
            (turn, babble(turn.end - turn.start, np.random.default_rng([self.seed, number])))
            for number, turn in enumerate(self.turns)
        ]

    def _talker(self, name: str) -> Talker:
        return {talker.name: talker for talker in self.talkers}[name]

    def _frame_times(self) -> list[float]:
        return [frame / self.fps for frame in range(round(self.seconds * self.fps))]


def _drifted(talker: Talker, time: float) -> tuple[float, float]:
    return talker.x + talker.drift[0] * time, talker.y + talker.drift[1] * time
