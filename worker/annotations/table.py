"""CSV as people and spreadsheets save it: any usual delimiter, heading and way of writing numbers."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from worker.annotations.entries import number, problem, quoted, refuse_misspellings

DELIMITERS = ",;\t|"
HEADER_WITHIN_ROWS = 30
NO_VALUE = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")
# 1,234 and 1.234: a thousand or so in one country, and a little over one in the next.
EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
CLOCK_TIME = re.compile(r"(?:(\d{1,2}):)?(\d{1,2}):(\d{2}(?:[.,]\d+)?)")


@dataclass(frozen=True)
class Layout:
    """The columns of one kind of table."""

    texts: tuple[str, ...]
    numbers: tuple[str, ...]
    pixels: tuple[str, ...]
    """The numbers that can't be times."""
    required: tuple[str, ...]
    telling: tuple[str, ...]
    """A row with three of these is the header."""
    other_names: Mapping[str, str]
    no_header: str
    plain_words: tuple[str, ...] = ()
    """Columns that a similar heading is no misspelling of."""

    @property
    def columns(self) -> tuple[str, ...]:
        return self.texts + self.numbers

    def column(self, heading: str) -> str:
        """'Mouth X (px)' is x."""
        words = re.findall(r"[^\W_]+", re.sub(r"[(\[].*|[ _](px|s|sec)$", "", heading[:100].lower()))
        name = "_".join(words).removeprefix("mouth_")
        return self.other_names.get(name, name)

    def is_header(self, columns: list[str]) -> bool:
        return len(set(columns) & set(self.telling)) >= 3


@dataclass(frozen=True)
class Row:
    layout: Layout
    where: str
    cells: dict[str, str]
    decimal_marks: frozenset[str]
    """Those that the file is seen to use."""

    def has(self, column: str) -> bool:
        return self.cells.get(column, "").lower() not in NO_VALUE

    def number(self, column: str, text: str | None = None) -> float:
        text = self.cells.get(column, "") if text is None else text
        if column not in self.layout.pixels and (clock := CLOCK_TIME.fullmatch(text)):
            return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
        bare = re.sub(r"(?<=\d)[\s'\u2019](?=\d{3})|(?<=\d)\s*(px|s)$|^'", "", text).replace("\u2212", "-")
        if EITHER_WAY.fullmatch(bare) and self.decimal_marks != {bare[-4]}:
            raise problem(self.where, f"{column} {quoted(text)} can be read two ways. Leave out thousands separators")
        if re.fullmatch(r"\d{1,3}(,\d{3})+\.\d+|\d{1,3}(\.\d{3})+,\d+", bare):
            bare = re.sub(r"[.,](?=.*[.,])", "", bare)
        return number(bare.replace(",", ".") if re.fullmatch(r"[\d.,eE+-]+", bare) else text, column, self.where)


def read_rows(text: str, file: str, layout: Layout) -> Iterator[Row]:
    delimiter, header_row, columns = _find_header(text, file, layout)
    rows = []
    try:
        for count, cells in islice(enumerate(_split(text, delimiter, strict=True), 1), header_row, None):
            where = f"{file}, row {count}"
            if any(cells[len(columns) :]):
                raise problem(where, "it has more cells than the header. Put numbers with a decimal comma in quotes")
            padded = zip(columns, cells + [""] * len(columns), strict=False)
            named = {column: cell for column, cell in padded if column in layout.columns}
            is_header_again = layout.is_header(list(map(layout.column, named.values())))
            if any(named.values()) and not is_header_again and not _is_comment(cells):
                rows.append((where, named))
    except csv.Error as error:
        raise problem(f"{file}, row {header_row + len(rows) + 1} or later", f"the CSV is broken: {error}") from None
    marks = _decimal_marks([cells for _, cells in rows], delimiter, layout)
    return (Row(layout, where, cells, marks) for where, cells in rows)


def _split(text: str, delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    return ([cell.strip().strip("\ufeff\u200b\x1a") for cell in cells] for cells in reader)


def _find_header(text: str, file: str, layout: Layout) -> tuple[str, int, list[str]]:
    """The delimiter, the header's row number and its columns. A title may stand above it."""
    for delimiter in DELIMITERS:
        for count, cells in enumerate(islice(_split(text[: csv.field_size_limit()], delimiter), HEADER_WITHIN_ROWS), 1):
            if layout.is_header(columns := list(map(layout.column, cells))):
                where = f"{file}, row {count}"
                refuse_misspellings(columns, [name for name in layout.columns if name not in layout.plain_words], where)
                if missing := [name for name in layout.required if name not in columns]:
                    raise problem(where, f"the header has no column {missing[0]!r}")
                if repeated := [name for name in layout.columns if columns.count(name) > 1]:
                    raise problem(where, f"the header has two columns for {repeated[0]!r}")
                return delimiter, count, columns
    raise problem(file, layout.no_header)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not any(cells[1:])


def _decimal_marks(rows: list[dict[str, str]], delimiter: str, layout: Layout) -> frozenset[str]:
    """From the numbers that can be read only one way; without any, semicolons go with decimal commas."""
    cells = [row[column] for row in rows for column in layout.numbers if column in row]
    sure = {match[1] for cell in cells if (match := re.search(r"([.,])\d+$", cell)) and not EITHER_WAY.fullmatch(cell)}
    return frozenset(sure or ("," if delimiter == ";" else "."))
