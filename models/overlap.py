"""Hearing two voices at once, and one voice giving way to another, with pyannote's segmentation network."""

import numpy as np

from models.arrays import Floats, smooth
from models.networks import Network

FRAME, FIRST_FRAME = 270, 495
"""In samples: how far apart the network's frames are, and the middle of the first."""
LEAST_SAMPLES = 16000
LEVEL = 0.1
MEMBERS = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)
"""Which of three voices each of the network's classes has. Its first class, silence, is left out."""
VOICE_SIGMA, MEMORY_SIGMA = 1.5, 12
"""In steps. The memory of a voice is faint, and only carries it over a pause."""
USUAL_OVERLAP, USUAL_CHANGE = 0.2, 0.012
"""What is assumed of a step that the network did not hear."""


def hear_voices(network: Network | None, samples: Floats, *, step: int) -> Floats:
    """(steps, 2), for steps of `step` samples: how likely a voice is to be two, and to be a new one.

    The network tells voices apart only within what it is played at once, which should be up to 10 s.
    """
    steps = len(samples) // step
    if network is None:
        return np.tile(np.array([USUAL_OVERLAP, USUAL_CHANGE], np.float32), (steps, 1))
    levelled = np.pad(samples * (LEVEL / (samples.std() + 1e-6)), (0, max(0, LEAST_SAMPLES - len(samples))))
    frames = np.exp(network.run(None, {"input_values": levelled[None, None]})[0][0, :, 1:])
    middles, frame_middles = (np.arange(steps) + 0.5) * step, FIRST_FRAME + FRAME * np.arange(len(frames))
    classes = np.column_stack([np.interp(middles, frame_middles, own) for own in frames.T])
    two = classes[:, 3:].sum(axis=1) / (classes.sum(axis=1) + 1e-3)
    voices = classes @ MEMBERS
    shares = smooth(voices, sigma=VOICE_SIGMA) + 0.02 * smooth(voices, sigma=MEMORY_SIGMA)
    shares /= shares.sum(axis=1, keepdims=True) + 1e-6
    return np.column_stack([two, np.abs(np.gradient(shares, axis=0)).sum(axis=1) / 2]).astype(np.float32)
