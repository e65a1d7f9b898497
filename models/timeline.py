"""What a search found, step by step. Windows, segments and tracks are all read from it."""

from dataclasses import dataclass

from models.arrays import Flags, Floats
from models.offsets import Offset


@dataclass(frozen=True, eq=False)
class Presence:
    """One person through consecutive steps of one shot. Every array has a row for each."""

    person: int
    first_step: int
    places: Floats
    """(steps, 2) for the mouth, or (steps, 6) with the face's box after it."""
    leading: Floats
    """The probability that a voice in this step, or the main one of two, is theirs."""
    speaking: Floats
    """The probability that they speak in this step, alone or not, if anyone does."""

    @property
    def end_step(self) -> int:
        return self.first_step + len(self.places)

    def during(self, start: int, end: int) -> slice:
        """The rows for steps `start` to `end`."""
        return slice(max(0, start - self.first_step), max(0, end - self.first_step))


@dataclass(frozen=True)
class Peak:
    """A peak of one window's likelihood map."""

    person: int
    x: float
    y: float
    log_likelihood: float
    probability: float
    """That this person speaks in the window's central third, if anyone does."""


@dataclass(frozen=True)
class Timeline:
    seconds: float
    cuts: list[float]
    speech: Flags
    """For each step, whether a voice is heard."""
    offscreen: Floats
    """For each step, the probability that a voice in it matches no visible mouth."""
    presences: list[Presence]
    peaks: list[list[Peak]]
    """For each window, the best first."""
    offset: Offset | None
    own_offsets: dict[int, Offset]
    silence_by_majority: bool
    """Whether a pause within a turn can make a window silent, as in the paper."""
