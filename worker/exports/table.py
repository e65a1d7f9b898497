"""CSV for spreadsheets and data frames: a row for each segment."""

import csv
import io
from collections.abc import Iterable

from models.naming import one_line
from models.result import Localization
from worker.exports.labels import speaker_labels

COLUMNS = ("clip", "start", "end", "speaker", "name", "x", "y", "confidence")


def as_csv(result: Localization, clip_name: str) -> str:
    clip, names = text_cell(clip_name), speaker_labels(result, text_cell)
    rows = (
        (clip, f"{s.start:.3f}", f"{s.end:.3f}", s.speaker, names[s.speaker], s.x, s.y, f"{s.confidence:.3f}")
        for s in result.segments
    )
    return csv_text([COLUMNS, *rows])


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def text_cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula. In many countries `;` starts a cell too."""
    return ";".join(
        f"'{part}" if part.lstrip(' "').startswith(("=", "+", "-", "@")) else part for part in one_line(text).split(";")
    )
