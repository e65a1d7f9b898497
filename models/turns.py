"""Who holds the floor: a hidden Markov model over one person, two at once, or someone off screen."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from models.arrays import STEP_RATE, Flags, Floats

CHANGES_IN_SPEECH = 0.1
CHANGES_IN_PAUSES = 1.0
"""How often the floor changes hands, a second."""
OFFSCREEN_PRIOR = 0.05
OVERLAP_PRIOR = 0.1
"""Against 1 for the people in the picture speaking alone."""
MIX = 0.5


@dataclass(frozen=True)
class Floor:
    """Probabilities for each step, were a voice heard in it."""

    speaking: Floats
    """(steps, people), alone or not."""
    alone: Floats
    offscreen: Floats


def follow_floor(synchrony: Floats, motion: Floats, *, present: Flags, speech: Flags) -> Floor:
    """From (steps, people) log-likelihood ratios. In a pause they are ignored, and the floor lingers."""
    steps, people = synchrony.shape
    first, second = np.array(list(combinations(range(people), 2)), int).reshape(-1, 2).T
    # While two speak, each moment of sound follows one mouth or the other.
    shared = MIX * (np.logaddexp(synchrony[:, first] / MIX, synchrony[:, second] / MIX) - np.log(2))
    ratios = np.column_stack([np.zeros(steps), synchrony + motion, shared + motion[:, first] + motion[:, second]])
    possible = np.column_stack([np.ones(steps, bool), present, present[:, first] & present[:, second]])
    likelihoods = np.exp(ratios * speech[:, None]) * possible
    crowd = max(1.0, present.sum(axis=1).mean())
    prior = np.concatenate(
        [[OFFSCREEN_PRIOR], np.full(people, 1 / crowd), np.full(len(first), 2 * OVERLAP_PRIOR / crowd**2)]
    )
    changes = np.where(speech, CHANGES_IN_SPEECH, CHANGES_IN_PAUSES) / STEP_RATE
    states = _posteriors(likelihoods, prior / prior.sum(), changes)
    alone = states[:, 1 : 1 + people]
    members = np.eye(people)[first] + np.eye(people)[second]
    return Floor(alone + states[:, 1 + people :] @ members, alone, states[:, 0])


def _posteriors(likelihoods: Floats, prior: Floats, changes: Floats) -> Floats:
    """Forward-backward. A change draws the next state from the prior, so a step costs one pass over the states."""
    forward, backward = np.empty_like(likelihoods), np.empty_like(likelihoods)
    belief, rates = prior, changes.tolist()
    for step, change in enumerate(rates):
        belief = ((1 - change) * belief + change * prior) * likelihoods[step]
        forward[step] = belief = belief / belief.sum()
    belief = np.ones_like(prior)
    for step in reversed(range(len(rates))):
        backward[step] = belief
        belief = belief * likelihoods[step]
        belief = (1 - rates[step]) / (belief @ prior) * belief + rates[step]
    both = forward * backward
    posteriors: Floats = both / both.sum(axis=1, keepdims=True)
    return posteriors
