"""A source-filter voice: glottal pulses through moving resonances, with hiss for the consonants."""

import numpy as np
from numpy.typing import NDArray

from examples.synthetic.speech import STEPS_A_SECOND, Floats, Utterance

SAMPLE_RATE = 16_000
HOP = SAMPLE_RATE // STEPS_A_SECOND
FFT_SIZE = 512  # room for a slice of two hops to ring out
HERTZ = np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
FIXED_FORMANTS = (3400, 4400, 5500, 6500, 7400)
BANDWIDTHS = (90, 110, 160, 250, 350, 500, 700, 900)


def speak(utterance: Utterance, pitch: float, random: np.random.Generator) -> Floats:
    """The utterance's samples, peaking at 0.5. `pitch` is in hertz."""
    steps = len(utterance.voicing)
    melody = np.interp(np.arange((steps + 1) * HOP) / HOP, np.arange(steps), utterance.melody)
    breath = random.normal(size=len(melody))

    tract = _vocal_tract(utterance.formants * (pitch / 120) ** 0.2)  # higher voices have shorter throats
    vowels = _filtered(_glottal_pulses(pitch * melody) + 0.012 * breath, tract * utterance.voicing[:, None])
    band = np.exp(-0.5 * (HERTZ / utterance.hiss_hertz[:, None] - 1) ** 2 / 0.3**2)
    delay = np.exp(-2j * np.pi * HERTZ * 16 / SAMPLE_RATE)  # keeps the band's ringing from wrapping round
    hiss = _filtered(breath, band * delay * utterance.hiss[:, None])

    sound = vowels / max(vowels.std(), 1e-3) + 1.5 * hiss
    return np.asarray(0.5 * sound / max(np.abs(sound).max(), 1e-3))


def _glottal_pulses(pitch: Floats) -> Floats:
    """The slope of the air flow, which swells slowly and stops fast in each period."""
    oversampling = 4  # a closure that fell on whole samples would make the voice rasp
    phase = np.cumsum(np.repeat(pitch, oversampling)) / (SAMPLE_RATE * oversampling) % 1
    opened = np.minimum(phase / 0.6, 1)
    flow = (opened**2 - opened**3).reshape(-1, oversampling).mean(axis=1)
    slope = np.diff(flow, prepend=0)
    return np.asarray(slope / np.abs(slope).max())


def _vocal_tract(formants: Floats) -> NDArray[np.complex128]:
    """The frequency response at each step of a cascade of two-pole resonators."""
    unit_delay = np.exp(-2j * np.pi * HERTZ / SAMPLE_RATE)
    response = np.ones((len(formants), len(HERTZ)), dtype=np.complex128)
    for centre, bandwidth in zip([*formants.T[:, :, None], *FIXED_FORMANTS], BANDWIDTHS, strict=True):
        radius = np.exp(-np.pi * bandwidth / SAMPLE_RATE)
        feedback = 2 * radius * np.cos(2 * np.pi * centre / SAMPLE_RATE)
        response *= (1 - feedback + radius**2) / (1 - feedback * unit_delay + radius**2 * unit_delay**2)
    return response


def _filtered(source: Floats, responses: NDArray[np.complex128]) -> Floats:
    """Overlap-add, with its own frequency response for each step."""
    slices = np.lib.stride_tricks.sliding_window_view(source, 2 * HOP)[::HOP] * np.hanning(2 * HOP + 1)[:-1]
    rung = np.fft.irfft(np.fft.rfft(slices, FFT_SIZE) * responses)
    sound = np.zeros(len(source) + FFT_SIZE)
    for step, piece in enumerate(rung):
        sound[step * HOP : step * HOP + FFT_SIZE] += piece
    return sound[HOP : len(source)]
