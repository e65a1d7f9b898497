"""What the exports call the clip and its speakers."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from models.naming import label, one_line
from models.result import Localization

OFFSCREEN = "offscreen"
# Readers built on pandas take these for a missing value.
MISSING_VALUES = {"", "NA", "NULL", "null", "None", "NaN", "nan", "-NaN", "-nan"}


def speaker_labels(result: Localization, spell: Callable[[str], str] = str) -> dict[str | None, str]:
    """A label for each speaker's id, and for None, the off-screen voice. No two are alike, however they are spelt."""
    labels: dict[str | None, str] = {None: OFFSCREEN}
    for speaker in result.speakers:
        text = spell(label(speaker))
        while text in labels.values():
            text += spell(f" {speaker.id}")
        labels[speaker.id] = text
    return labels


def clip_id(clip_name: str) -> str:
    return one_word(PurePosixPath(clip_name).stem)


def one_word(text: str) -> str:
    """Text for a format that has no quoting: what a reader takes for a separator, quote or comment becomes `_`."""
    word = re.sub(r'[ ",;#/<>]', "_", one_line(text))
    return f"{word}_" if word in MISSING_VALUES else word
