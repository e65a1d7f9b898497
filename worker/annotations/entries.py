"""What every reader gives: mouths as their file states them, each part knowing its place for error messages."""

import difflib
import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from models.annotation import Interval
from models.errors import LipspotError

Box = tuple[float, float, float, float]

BOX_FIELDS = ("x", "y", "width", "height")
LARGEST_NUMBER = 1e9
LONGEST_QUOTE = 80
MOUTH_LABEL = re.compile(r"mouth|\blips?\b|\blips?_|_lips?\b", re.IGNORECASE)
OTHER_LABEL = re.compile(r"(face|head|person|body|eye|nose|hand)s?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Keyframe:
    where: str
    at: float | None
    """Seconds, or a frame number; None for a box that never moves."""
    box: Box | None
    """None where the mouth goes out of sight."""
    degrees: float = 0
    """Clockwise, about the box's top left."""
    speaking: bool | None = None


@dataclass
class Entry:
    where: str
    clip: str | None
    keyframes: list[Keyframe] = field(default_factory=list)
    clip_hints: tuple[str, ...] = ()
    """Names that may or may not be the clip's."""
    counts_frames: bool = False
    canvas: tuple[float, float] | None = None
    """The size of the picture that the boxes were drawn on, if the file says."""
    in_percent: bool = False
    eye_distance: float | None = None
    speech: list[Interval] | None = None
    talker: str | None = None
    label: str = ""


def problem(where: str, what: str, *, code: str = "bad_annotation") -> LipspotError:
    # Names can hold anything, even halves of surrogate pairs, which could not be sent on.
    return LipspotError(code, f"{where}: {what}.".encode(errors="replace").decode())


def quoted(value: object) -> str:
    shown = repr(value)
    return shown if len(shown) <= LONGEST_QUOTE else f"{shown[:LONGEST_QUOTE]}..."


def number(value: object, name: str, where: str) -> float:
    if value is None or value == "":
        raise problem(where, f"{name} is missing")
    try:
        result = float(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else math.nan
    except (ValueError, OverflowError):
        result = math.nan
    if not abs(result) < LARGEST_NUMBER:
        raise problem(where, f"{name} is {quoted(value)}, which is not a usable number")
    return result


def name_text(value: object, name: str, where: str) -> str | None:
    """A clip's or a talker's name; None if there is none."""
    if value is None:
        return None
    if not isinstance(value, str | int) or isinstance(value, bool):
        raise problem(where, f"{name} has to be text")
    if re.search("[\ufffd\ud800-\udfff]", str(value)):
        raise problem(where, f"{name} {quoted(value)} has letters that are not UTF-8. Save the file as UTF-8")
    return str(value).strip() or None


def interval(start: float, end: float, where: str) -> Interval:
    if not 0 <= start < end:
        raise problem(where, f"speech from {start:g} to {end:g} s has to start at 0 or later, and end after it starts")
    return start, end


def refuse_misspellings(names: Iterable[str], known: Collection[str], where: str) -> None:
    """Other names are the user's own notes, but a misspelt optional one would be lost without a word."""
    names = list(names)
    missing = [name for name in known if name not in names]
    for name in names:
        if name not in known and (meant := difflib.get_close_matches(name[:40].lower(), missing, 1, 0.8)):
            raise problem(where, f"{quoted(name)} looks like a misspelling of {meant[0]!r}")


def mouths_among(entries: list[Entry], file: str) -> list[Entry]:
    """Labelling tools let people draw other things too. A sole label can be in any language."""
    labels = sorted({entry.label for entry in entries})
    if mouths := {label for label in labels if MOUTH_LABEL.search(label)}:
        return [entry for entry in entries if entry.label in mouths]
    if len(labels) > 1 or any(OTHER_LABEL.fullmatch(label) for label in labels):
        raise problem(file, f"no label says which boxes are mouths: it has {quoted(labels)}. Name that label 'mouth'")
    return entries
