"""Telling a voice from music, hum and noise, with Silero VAD."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from models.arrays import Floats
from models.networks import Network, open_network

WEIGHTS = Path(__file__).with_name("silero") / "silero_vad_16k_sequence.onnx"
BLOCK = 512
"""Samples that each probability speaks for."""
CONTEXT = 64
PEAK = 0.5
MOST_GAIN = 300.0


@cache
def load_network() -> Network:
    return open_network(WEIGHTS)


class VoiceDetector:
    """Is played a recording in stretches of whole blocks, and gives the probability of a voice in each block."""

    def __init__(self) -> None:
        self._context: Floats = np.zeros(CONTEXT, np.float32)
        self._state = {"h": np.zeros((1, 1, 128), np.float32), "c": np.zeros((1, 1, 128), np.float32)}
        self._loudest = PEAK / MOST_GAIN

    def __call__(self, samples: Floats) -> Floats:
        # The network is less sure of quiet speech, so every recording is played to it equally loud.
        self._loudest = max(self._loudest, float(np.abs(samples).max()))
        levelled = np.concatenate([self._context, samples * np.float32(PEAK / self._loudest)])
        self._context = levelled[-CONTEXT:]
        blocks = np.ascontiguousarray(sliding_window_view(levelled, CONTEXT + BLOCK)[::BLOCK])
        voice, self._state["h"], self._state["c"] = load_network().run(
            ["speech_probs", "hn", "cn"], {"input": blocks, **self._state}
        )
        return np.ravel(voice)
