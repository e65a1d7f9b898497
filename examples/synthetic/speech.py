"""Babble: random syllables, as the movements that both a voice and a mouth follow."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

STEPS_A_SECOND = 200


class Phone(NamedTuple):
    seconds: float
    formants: tuple[float, float, float]
    voicing: float
    opening: float
    spread: float = 0.0
    hiss: float = 0.0
    hiss_hertz: float = 3000.0


VOWELS = [
    Phone(0.150, (750, 1150, 2500), 1.0, opening=1.0),  # father
    Phone(0.140, (680, 1700, 2450), 1.0, opening=0.9, spread=0.5),  # cat
    Phone(0.110, (550, 1820, 2500), 0.9, opening=0.7, spread=0.5),  # bed
    Phone(0.100, (620, 1200, 2450), 0.9, opening=0.75),  # cup
    Phone(0.130, (540, 880, 2450), 0.9, opening=0.6, spread=-0.6),  # law
    Phone(0.085, (410, 1980, 2600), 0.7, opening=0.45, spread=0.6),  # sit
    Phone(0.110, (300, 2250, 2950), 0.6, opening=0.35, spread=1.0),  # see
    Phone(0.110, (330, 950, 2300), 0.6, opening=0.25, spread=-1.0),  # too
]
B = Phone(0.070, (200, 850, 2200), 0.08, opening=0.0)
M = Phone(0.080, (250, 1000, 2200), 0.3, opening=0.0)
N = Phone(0.065, (260, 1550, 2600), 0.3, opening=0.2)
S = Phone(0.100, (300, 1600, 2600), 0.0, opening=0.15, spread=0.5, hiss=0.2, hiss_hertz=5800)
F = Phone(0.090, (300, 1050, 2200), 0.0, opening=0.03, hiss=0.05, hiss_hertz=4500)
L = Phone(0.060, (340, 1100, 2800), 0.45, opening=0.3)
W = Phone(0.075, (290, 650, 2200), 0.35, opening=0.05, spread=-1.0)
P = (
    Phone(0.065, (250, 850, 2200), 0.0, opening=0.0),
    Phone(0.030, (400, 1000, 2250), 0.0, opening=0.2, hiss=0.12, hiss_hertz=1400),
)
T = (
    Phone(0.045, (250, 1750, 2650), 0.0, opening=0.15),
    Phone(0.035, (350, 1750, 2650), 0.0, opening=0.25, hiss=0.18, hiss_hertz=4200),
)
CONSONANTS = [(B,), (B,), (M,), (M,), (N,), (S,), (F,), (L,), (W,), P, P, T]
REST = Phone(0.060, (450, 1400, 2450), 0.0, opening=0.0)


@dataclass(frozen=True)
class Utterance:
    """One value each for every step from the utterance's start."""

    formants: Floats  # (steps, 3), in hertz
    melody: Floats  # times the talker's pitch
    voicing: Floats
    hiss: Floats
    hiss_hertz: Floats
    opening: Floats  # 0 is shut, 1 is wide open
    spread: Floats  # -1 is rounded, 1 is spread


def babble(seconds: float, random: np.random.Generator) -> Utterance:
    """Four to five syllables a second, of uneven length and stress."""
    steps = max(round(seconds * STEPS_A_SECOND), 1)
    phones: list[Phone] = []
    accents: list[float] = []
    while len(phones) < steps:
        stress, pace = random.uniform(0.65, 1.0), random.uniform(0.75, 1.35)
        accent = 0.5 * (stress - 0.8) + random.normal(0, 0.04)
        for phone in _syllable(stress, random):
            length = round(phone.seconds * pace * STEPS_A_SECOND)
            phones += [phone] * length
            accents += [accent] * length
    phones = phones[:steps]
    time = np.arange(steps) / STEPS_A_SECOND
    from_ends = np.minimum(time, time[::-1])
    falling = 0.1 - 0.2 * (time % 2.3) / 2.3  # pitch sinks through each phrase

    def follow(values: list[float], sluggishness: float) -> Floats:
        return _smooth(np.array(values), sluggishness)

    return Utterance(
        formants=np.stack([follow([phone.formants[k] for phone in phones], 0.016) for k in range(3)], axis=1),
        melody=np.exp(_smooth(np.array(accents[:steps]) + falling, 0.05) + random.normal(0, 0.006, steps)),
        voicing=follow([phone.voicing for phone in phones], 0.009) * np.minimum(from_ends / 0.03, 1),
        hiss=follow([phone.hiss for phone in phones], 0.006),
        hiss_hertz=np.array([phone.hiss_hertz for phone in phones]),
        opening=follow([phone.opening for phone in phones], 0.026) * np.minimum(from_ends / 0.08, 1),
        spread=follow([phone.spread for phone in phones], 0.04) * np.minimum(from_ends / 0.08, 1),
    )


def _syllable(stress: float, random: np.random.Generator) -> list[Phone]:
    onset, coda = (CONSONANTS[k] for k in random.integers(len(CONSONANTS), size=2))
    vowels = [VOWELS[k] for k in random.integers(len(VOWELS), size=2)]
    if random.random() < 0.25:
        vowels = [vowel._replace(seconds=vowel.seconds * 0.75) for vowel in vowels]  # a diphthong
    else:
        vowels = vowels[:1]
    stressed = [vowel._replace(voicing=vowel.voicing * stress, opening=vowel.opening * stress) for vowel in vowels]
    ending = random.random()
    return [*onset, *stressed, *(coda if ending < 0.15 else [REST] if ending < 0.22 else [])]


def _smooth(values: Floats, sigma_seconds: float) -> Floats:
    sigma = sigma_seconds * STEPS_A_SECOND
    reach = int(3 * sigma) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    return np.asarray(np.convolve(np.pad(values, reach, mode="edge"), kernel / kernel.sum(), mode="valid"))
