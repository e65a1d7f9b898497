"""A small scene whose every frame and sound tells its own time: a square glides along, and the sound never repeats."""

import subprocess
import wave
from contextlib import closing

import imageio_ffmpeg
import numpy as np

from worker.limits import Limits
from worker.media.decode import SAMPLE_RATE, read_frames, read_sound

LIMITS = Limits(decoder_timeout_seconds=30)
WIDTH, HEIGHT, SECONDS, MASTER_RATE = 320, 240, 2.6, 100
SPEED, LEFT, TOP, SIDE = 100, 10, 40, 24


def ffmpeg(*arguments, stdin=None):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout


def drawn(time):
    """Luma in video range: the square above, and steps of grey in one lower corner."""
    frame = np.full((HEIGHT, WIDTH), 40, np.uint8)
    frame[140:220, 20:180] = np.repeat([20, 70, 120, 170], 40)
    left = LEFT + round(SPEED * time)
    frame[TOP : TOP + SIDE, left : left + SIDE] = 190
    return frame


def voiced():
    spectrum = np.fft.rfft(np.random.default_rng(0).normal(size=round(SECONDS * SAMPLE_RATE)))
    hertz = np.arange(len(spectrum)) / SECONDS
    samples = np.fft.irfft(spectrum * ((hertz > 200) & (hertz < 1500)))
    return 0.1 * samples / samples.std()


def write_master(folder):
    """Lossless and at a high rate, so that copies at any rate can be made from it."""
    with wave.open(str(folder / "sound.wav"), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((voiced() * 32767).astype("<i2").tobytes())
    no_colour = bytes([128]) * (WIDTH * HEIGHT // 2)
    frames = b"".join(drawn(n / MASTER_RATE).tobytes() + no_colour for n in range(round(SECONDS * MASTER_RATE)))
    raw = f"-f rawvideo -pix_fmt yuv420p -s {WIDTH}x{HEIGHT} -r {MASTER_RATE} -i -"
    lossless = "-c:v libx264 -preset ultrafast -qp 0 -c:a pcm_s16le -ar 48000"
    ffmpeg(*raw.split(), "-i", folder / "sound.wav", *lossless.split(), folder / "master.mov", stdin=frames)
    return folder / "master.mov"


def frames_of(media, *, rate=None, warnings=None, limits=LIMITS, color=False):
    warnings = [] if warnings is None else warnings
    options = {"size": (WIDTH, HEIGHT), "rate": rate or media.fps, "color": color}
    with closing(read_frames(media, limits=limits, warnings=warnings, **options)) as frames:
        return np.array([frame.copy() for frame in frames])


def sound_of(media, *, tracks=None, warnings=None, limits=LIMITS):
    warnings = [] if warnings is None else warnings
    return np.concatenate(list(read_sound(media, tracks or media.audio_tracks, limits=limits, warnings=warnings)))


def time_shown(frame):
    """Read the time off the square's place; NaN without a square."""
    weights = (frame[TOP + 4 : TOP + SIDE - 4].mean(axis=0) - 80).clip(0)
    centre = weights @ np.arange(WIDTH) / weights.sum() if weights.any() else np.nan
    return (centre - (SIDE - 1) / 2 - LEFT) / SPEED


def time_heard(sound, time):
    """The scene's time that is heard at `time`, and how alike the two sounds are, from 0 to 1."""
    piece = sound[round(time * SAMPLE_RATE) :][: SAMPLE_RATE // 10]
    scene = voiced()
    match = np.abs(np.correlate(scene, piece))
    best = match.argmax()
    return best / SAMPLE_RATE, match[best] / np.linalg.norm(piece) / np.linalg.norm(scene[best : best + len(piece)])
