"""What a caller asks of a rendering, and what it gives back. Light to import."""

import re
from fractions import Fraction
from typing import Literal

from pydantic import Field

from models.errors import LipspotError
from models.result import Frozen

Style = Literal["overlay", "reframe"]

DEFAULT_ASPECT = "9:16"
LONGEST_ASPECT = 10

_NUMBER = r"\s*([0-9]{1,5}(?:\.[0-9]{1,5})?)\s*"


def parse_aspect(text: str) -> Fraction:
    """Width over height, from `9:16`, `2.39:1`, `4/5`, `1080x1920` or `1.5`."""
    if match := re.fullmatch(f"{_NUMBER}(?:[:/xX]{_NUMBER})?", text):
        width, height = Fraction(match[1]), Fraction(match[2] or 1)
        if 0 < max(width, height) <= LONGEST_ASPECT * min(width, height):
            return width / height
    raise LipspotError(
        "bad_aspect",
        f"The aspect {text[:40]!r} is not a width and a height from 1:{LONGEST_ASPECT} to {LONGEST_ASPECT}:1. "
        f"Write it like {DEFAULT_ASPECT}.",
    )


class Crop(Frozen):
    """The part of the clip's picture that is shown at one time. `x`, `y` is its top left."""

    time: float
    x: int
    y: int
    width: int
    height: int


class Shot(Frozen):
    start: float
    end: float
    speaker: str | None = Field(description="Null when no speaker is in the picture, which is then shown whole.")
    crops: list[Crop] = Field(description="The crop moves evenly from each to the next, and stays at the last.")


class Rendering(Frozen):
    format_version: Literal[1] = 1
    style: Style
    width: int
    height: int
    crop_path: list[Shot] | None = Field(description="Shots that follow each other with no gap; null for an overlay.")
