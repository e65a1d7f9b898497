"""The choices that a caller makes. Light to import, for the command line's sake."""

from collections.abc import Callable
from typing import Literal

Search = Literal["auto", "frame"]
Recipe = Literal["default", "paper"]

WINDOW_SECONDS = 2.0
SHORTEST_WINDOW_SECONDS = 0.5
LONGEST_WINDOW_SECONDS = 30.0

Progress = Callable[[float], None]
"""Told the share of the work that is done, 0 to 1, many times a second. What it raises stops the work."""


def no_progress(_share: float) -> None:
    """The `Progress` of a caller that does not watch."""
