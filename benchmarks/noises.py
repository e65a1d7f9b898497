"""Sounds that are not speech, as loud as speech."""

import numpy as np

from models.arrays import Floats
from models.sound import SAMPLE_RATE

NOTE_SECONDS = 0.25
PENTATONIC = np.array([0, 2, 4, 7, 9, 12, 14, 16])


def _times(seconds: float) -> Floats:
    return np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE


def _levelled(sound: Floats) -> Floats:
    return np.asarray(0.05 * sound / sound.std())


def room_noise(seconds: float, seed: int) -> Floats:
    """Pink noise above 80 Hz."""
    white = np.random.default_rng(seed).standard_normal(len(_times(seconds)))
    hertz = np.fft.rfftfreq(len(white), 1 / SAMPLE_RATE)
    return _levelled(np.fft.irfft(np.fft.rfft(white) * (hertz > 80) / np.sqrt(hertz + 1), len(white)))


def hum(seconds: float, seed: int) -> Floats:
    mains = (50, 60)[seed % 2]
    return _levelled(np.sum([np.sin(2 * np.pi * mains * k * _times(seconds)) / k for k in range(1, 12)], axis=0))


def music(seconds: float, seed: int) -> Floats:
    """A plucked tune at the pace of syllables, over chords and a drum."""
    random, times = np.random.default_rng(seed), _times(seconds)

    def part(lowest: float, length: float, decay: float) -> Floats:
        notes = lowest * 2 ** (random.choice(PENTATONIC, int(seconds / length) + 1) / 12)
        phase, since = 2 * np.pi * notes[(times / length).astype(int)] * times, times % length
        return np.asarray(np.sum([np.sin(k * phase) * np.exp(-decay * k * since) / k for k in range(1, 7)], axis=0))

    drum = random.standard_normal(len(times)) * np.exp(-40 * (times % (2 * NOTE_SECONDS)))
    return _levelled(part(262, NOTE_SECONDS, 4) + 0.6 * part(131, 1, 0.7) + 0.6 * part(65, 2, 0.4) + 0.5 * drum)


NOISES = {"music": music, "hum": hum, "room noise": room_noise}
