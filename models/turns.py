"""Who holds the floor: a hidden Markov model over one person, two at once, or someone off screen."""

from dataclasses import dataclass

import numpy as np

from models.arrays import STEP_RATE, Flags, Floats
from models.overlap import USUAL_OVERLAP

CHANGES_IN_SPEECH = 0.05
CHANGES_IN_PAUSES = 2.0
"""How often a second the floor is open to anyone, the holder included."""
NEW_VOICE_TRUST = 0.5
"""How often it also is when the voice sounds new."""
NEAR = 2.0
"""Up to how many times as far as the nearest person someone is just as likely to be heard."""
OFFSCREEN_PRIOR = 0.005
OVERLAP_PRIOR = 0.2
"""Against 1 for the people in the picture speaking alone."""
MATCH_IN_OVERLAP = 0.5**0.5
"""What is left of a mouth's correlation with the sound under a second voice that is as loud."""
TWO_VOICES_WEIGHT, TWO_VOICES_DOUBT = 0.05, 0.02
"""Of the overlap detector, whose steps are far from independent."""


@dataclass(frozen=True)
class Hearing:
    """What the sound alone says of each step."""

    speech: Flags
    two_voices: Floats
    new_voice: Floats

    def during(self, start: int, end: int) -> "Hearing":
        return Hearing(self.speech[start:end], self.two_voices[start:end], self.new_voice[start:end])


@dataclass(frozen=True)
class Floor:
    """Probabilities for each step, were a voice heard in it."""

    leading: Floats
    """(steps, people): that the voice, or the main one of two, is this person's."""
    offscreen: Floats
    speaking: Floats
    """(steps, people): that this person speaks, alone or with another."""


def follow_floor(
    synchrony: Floats, motion: Floats, hearing: Hearing, *, face_heights: Floats, mismatch: float
) -> Floor:
    """From (steps, people) log-likelihood ratios. In a pause they are ignored, and the floor lingers.

    `face_heights` is zero where a person is absent. `mismatch` is the scorer's.
    """
    present, speech = face_heights > 0, hearing.speech
    # Sound fades with the square of the distance, so people far behind the nearest are seldom the voice.
    nearness = np.square(np.minimum(1, NEAR * face_heights / face_heights.max(axis=1, keepdims=True).clip(1e-6)))
    steps, people = synchrony.shape
    changes = np.where(speech, CHANGES_IN_SPEECH, CHANGES_IN_PAUSES) / STEP_RATE + NEW_VOICE_TRUST * hearing.new_voice
    # Someone who has left the picture may speak on, off screen, but does not take the floor as a visible person.
    alone = np.column_stack([np.ones(steps), np.exp((synchrony + motion) * (present & speech[:, None]))])
    alone_priors = np.column_stack([np.full(steps, OFFSCREEN_PRIOR), _shared_out(nearness)])
    states = _posteriors(alone, alone_priors, changes)
    leading, offscreen = states[:, 1:] * present, states[:, 0] + (states[:, 1:] * ~present).sum(axis=1)
    first, second = np.nonzero(np.triu(present.T @ present, k=1))
    if not len(first):
        return Floor(leading, offscreen, leading)
    together = present[:, first] & present[:, second]
    # Each of two mouths matches the sound less well, so a step that does not match also counts less against it.
    weaker = MATCH_IN_OVERLAP * (synchrony + (1 - MATCH_IN_OVERLAP) * mismatch)
    heard = TWO_VOICES_WEIGHT * (_log_odds(hearing.two_voices) - _log_odds(np.array(USUAL_OVERLAP)))
    shared = weaker[:, first] + weaker[:, second] + heard[:, None]
    both = np.exp((shared + motion[:, first] + motion[:, second]) * speech[:, None]) * together
    priors = np.column_stack([alone_priors, OVERLAP_PRIOR * _shared_out(nearness[:, first] * nearness[:, second])])
    states = _posteriors(np.column_stack([alone, both]), priors, changes)
    members = np.eye(people)[first] + np.eye(people)[second]
    return Floor(leading, offscreen, (states[:, 1 : 1 + people] + states[:, 1 + people :] @ members) * present)


def _log_odds(probabilities: Floats) -> Floats:
    odds: Floats = np.log((probabilities + TWO_VOICES_DOUBT) / (1 - probabilities + TWO_VOICES_DOUBT))
    return odds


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
