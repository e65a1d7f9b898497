"""CSV as spreadsheets save it: a row for each box, or for each stretch of speech."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from models.annotation import Interval
from worker.annotations.entries import (
    BOX_FIELDS,
    Entry,
    Keyframe,
    interval,
    name_text,
    number,
    problem,
    quoted,
    refuse_misspellings,
)

DELIMITERS = ",;\t|"
HEADER_WITHIN_ROWS = 30
NUMBER_COLUMNS = (*BOX_FIELDS, "time", "eye_distance", "speech_start", "speech_end")
COLUMNS = ("clip", "talker", "speech", *NUMBER_COLUMNS)
OTHER_NAMES = {
    **dict.fromkeys(("file", "filename", "file_name", "video", "clip_name"), "clip"),
    **dict.fromkeys(("t", "seconds", "timestamp"), "time"),
    **{"left": "x", "top": "y", "w": "width", "h": "height", "speaker": "talker", "eyedistance": "eye_distance"},
    **{"start": "speech_start", "end": "speech_end", "speechstart": "speech_start", "speechend": "speech_end"},
}
NO_VALUE = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")
# 1,234 and 1.234: a thousand or so in one country, and a little over one in the next.
EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
CLOCK_TIME = re.compile(r"(?:(\d{1,2}):)?(\d{1,2}):(\d{2}(?:[.,]\d+)?)")
SPEECH_RANGE = re.compile(r"([\d.,:]+)\s*[-\u2013]\s*([\d.,:]*\d)")
SPEECH_PAIR = re.compile(r"\[\s*([\d.]+)\s*,\s*([\d.]+)\s*\]")


@dataclass(frozen=True)
class _Row:
    where: str
    cells: dict[str, str]
    decimal_marks: frozenset[str]
    """Those that the file is seen to use."""

    def has(self, column: str) -> bool:
        return self.cells.get(column, "").lower() not in NO_VALUE

    def number(self, column: str, text: str | None = None) -> float:
        text = self.cells.get(column, "") if text is None else text
        if column not in BOX_FIELDS and (clock := CLOCK_TIME.fullmatch(text)):
            return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
        bare = re.sub(r"(?<=\d)[\s'\u2019](?=\d{3})|(?<=\d)\s*(px|s)$|^'", "", text).replace("\u2212", "-")
        if EITHER_WAY.fullmatch(bare) and self.decimal_marks != {bare[-4]}:
            raise problem(self.where, f"{column} {quoted(text)} can be read two ways. Leave out thousands separators")
        if re.fullmatch(r"\d{1,3}(,\d{3})+\.\d+|\d{1,3}(\.\d{3})+,\d+", bare):
            bare = re.sub(r"[.,](?=.*[.,])", "", bare)
        return number(bare.replace(",", ".") if re.fullmatch(r"[\d.,eE+-]+", bare) else text, column, self.where)


def read_spreadsheet(text: str, file: str) -> list[Entry]:
    entries: dict[tuple[str | None, str | None], Entry] = {}
    clip = talker = None
    for row in _rows(text, file):
        # People name the clip and the talker in the first of their rows only, or merge those cells.
        named = name_text(row.cells.get("clip"), "clip", row.where)
        if not named and "clip" in row.cells and not (clip and (row.has("time") or not row.has("x"))):
            raise problem(row.where, "clip is missing")
        talker = name_text(row.cells.get("talker"), "talker", row.where) or (talker if named in (None, clip) else None)
        clip = named or clip
        _add(row, entries.setdefault((clip, talker), Entry(row.where, clip, talker=talker)))
    return list(entries.values())


def _add(row: _Row, entry: Entry) -> None:
    time = row.number("time") if row.has("time") else None
    if any(map(row.has, BOX_FIELDS)):
        x, y, width, height = map(row.number, BOX_FIELDS)
        entry.keyframes.append(Keyframe(row.where, time, (x, y, width, height)))
    elif time is not None:
        entry.keyframes.append(Keyframe(row.where, time, None))
    if row.has("eye_distance"):
        # Where it is given box by box, the first stands for the clip.
        distance = row.number("eye_distance")
        entry.eye_distance = distance if entry.eye_distance is None else entry.eye_distance
    if (speech := _speech(row)) is not None:
        entry.speech = entry.speech or []
        entry.speech += speech


def _speech(row: _Row) -> list[Interval] | None:
    if row.has("speech_start") or row.has("speech_end"):
        return [interval(row.number("speech_start"), row.number("speech_end"), row.where)]
    if not row.has("speech"):
        return None
    text = row.cells["speech"]
    pattern = SPEECH_PAIR if text.startswith("[") else SPEECH_RANGE
    if len(text) > 5000 or pattern.sub("", text).strip("[],; \n"):
        raise problem(row.where, f"speech {quoted(text)} has to be ranges of seconds, such as 0.9-2.1; 3-4.5")
    pairs = pattern.findall(text)
    return [
        interval(row.number("speech", start.lstrip(",")), row.number("speech", end), row.where) for start, end in pairs
    ]


def _rows(text: str, file: str) -> Iterator[_Row]:
    delimiter, header_row, columns = _find_header(text, file)
    rows = []
    try:
        for count, cells in islice(enumerate(_split(text, delimiter, strict=True), 1), header_row, None):
            where = f"{file}, row {count}"
            if any(cells[len(columns) :]):
                raise problem(where, "it has more cells than the header. Put numbers with a decimal comma in quotes")
            padded = zip(columns, cells + [""] * len(columns), strict=False)
            named = {column: cell for column, cell in padded if column in COLUMNS}
            is_header_again = _is_header(list(map(_column, named.values())))
            if any(named.values()) and not is_header_again and not _is_comment(cells):
                rows.append((where, named))
    except csv.Error as error:
        raise problem(f"{file}, row {header_row + len(rows) + 1} or later", f"the CSV is broken: {error}") from None
    marks = _decimal_marks([cells for _, cells in rows], delimiter)
    return (_Row(where, cells, marks) for where, cells in rows)


def _split(text: str, delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    return ([cell.strip().strip("\ufeff\u200b\x1a") for cell in cells] for cells in reader)


def _find_header(text: str, file: str) -> tuple[str, int, list[str]]:
    """The delimiter, the header's row number and its columns. A title may stand above it."""
    for delimiter in DELIMITERS:
        for count, cells in enumerate(islice(_split(text[: csv.field_size_limit()], delimiter), HEADER_WITHIN_ROWS), 1):
            if _is_header(columns := list(map(_column, cells))):
                where = f"{file}, row {count}"
                refuse_misspellings(columns, [name for name in COLUMNS if name != "speech"], where)
                if missing := [name for name in BOX_FIELDS if name not in columns]:
                    raise problem(where, f"the header has no column {missing[0]!r}")
                if repeated := [name for name in COLUMNS if columns.count(name) > 1]:
                    raise problem(where, f"the header has two columns for {repeated[0]!r}")
                return delimiter, count, columns
    raise problem(
        file,
        "this is not JSON, CVAT's XML, or a CSV with the columns clip, x, y, width and height",
    )


def _column(heading: str) -> str:
    """'Mouth X (px)' is x."""
    words = re.findall(r"[^\W_]+", re.sub(r"[(\[].*|[ _](px|s|sec)$", "", heading[:100].lower()))
    name = "_".join(words).removeprefix("mouth_")
    return OTHER_NAMES.get(name, name)


def _is_header(columns: list[str]) -> bool:
    return len(set(columns) & {"clip", *BOX_FIELDS}) >= 3


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not any(cells[1:])


def _decimal_marks(rows: list[dict[str, str]], delimiter: str) -> frozenset[str]:
    """From the numbers that can be read only one way; without any, semicolons go with decimal commas."""
    cells = [row[column] for row in rows for column in NUMBER_COLUMNS if column in row]
    sure = {match[1] for cell in cells if (match := re.search(r"([.,])\d+$", cell)) and not EITHER_WAY.fullmatch(cell)}
    return frozenset(sure or ("," if delimiter == ";" else "."))
