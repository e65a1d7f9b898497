"""Who holds the floor: a hidden Markov model over one person, two at once, or someone off screen."""

from dataclasses import dataclass

import numpy as np

from models.arrays import STEP_RATE, Flags, Floats

CHANGES_IN_SPEECH = 0.2
CHANGES_IN_PAUSES = 3.0
"""How often a second the floor is open to anyone, the holder included."""
NEAR = 2.0
"""Up to how many times as far as the nearest person someone is just as likely to be heard."""
OFFSCREEN_PRIOR = 0.005
OVERLAP_PRIOR = 0.2
"""Against 1 for the people in the picture speaking alone."""


@dataclass(frozen=True)
class Floor:
    """Probabilities for each step, were a voice heard in it."""

    leading: Floats
    """(steps, people): that the voice, or the main one of two, is this person's."""
    offscreen: Floats
    speaking: Floats
    """(steps, people): that this person speaks, alone or with another."""


def follow_floor(synchrony: Floats, motion: Floats, *, face_heights: Floats, speech: Flags) -> Floor:
    """From (steps, people) log-likelihood ratios. In a pause they are ignored, and the floor lingers.

    `face_heights` is zero where a person is absent.
    """
    present = face_heights > 0
    # Sound fades with the square of the distance, so people far behind the nearest are seldom the voice.
    nearness = np.square(np.minimum(1, NEAR * face_heights / face_heights.max(axis=1, keepdims=True).clip(1e-6)))
    steps, people = synchrony.shape
    changes = np.where(speech, CHANGES_IN_SPEECH, CHANGES_IN_PAUSES) / STEP_RATE
    # Someone who has left the picture may speak on, off screen, but does not take the floor as a visible person.
    alone = np.column_stack([np.ones(steps), np.exp((synchrony + motion) * (present & speech[:, None]))])
    alone_priors = np.column_stack([np.full(steps, OFFSCREEN_PRIOR), _shared_out(nearness)])
    states = _posteriors(alone, alone_priors, changes)
    leading, offscreen = states[:, 1:] * present, states[:, 0] + (states[:, 1:] * ~present).sum(axis=1)
    first, second = np.nonzero(np.triu(present.T @ present, k=1))
    if not len(first):
        return Floor(leading, offscreen, leading)
    together = present[:, first] & present[:, second]
    # While two speak, each moment of sound follows one mouth or the other. Doubling undoes the cues' weight.
    shared = (np.logaddexp(2 * synchrony[:, first], 2 * synchrony[:, second]) - np.log(2)) / 2
    both = np.exp((shared + motion[:, first] + motion[:, second]) * speech[:, None]) * together
    priors = np.column_stack([alone_priors, OVERLAP_PRIOR * _shared_out(nearness[:, first] * nearness[:, second])])
    states = _posteriors(np.column_stack([alone, both]), priors, changes)
    members = np.eye(people)[first] + np.eye(people)[second]
    return Floor(leading, offscreen, (states[:, 1 : 1 + people] + states[:, 1 + people :] @ members) * present)


def _shared_out(weights: Floats) -> Floats:
    shares: Floats = weights / weights.sum(axis=1, keepdims=True).clip(1)
    return shares


def _posteriors(likelihoods: Floats, priors: Floats, changes: Floats) -> Floats:
    """Forward-backward. A change draws the next state from the step's prior, so a step is one pass over the states."""
    priors = priors / priors.sum(axis=1, keepdims=True)
    changes = np.concatenate([[1 - 1e-9], changes[1:]])[:, None]
    kept, entered = (1 - changes) * likelihoods, changes * priors * likelihoods
    forward, backward = np.empty_like(likelihoods), np.empty_like(likelihoods)
    belief = priors[0]
    for step in range(len(forward)):
        belief = belief * kept[step] + entered[step]
        forward[step] = belief = belief / belief.sum()
    belief = np.ones_like(belief)
    for step in reversed(range(len(backward))):
        backward[step] = belief
        belief = belief * kept[step] / (belief @ entered[step]) + 1
    both = forward * backward
    posteriors: Floats = both / both.sum(axis=1, keepdims=True)
    return posteriors
