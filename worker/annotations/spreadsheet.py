"""Annotations in CSV: a row for each box, or for each stretch of speech."""

import re

from models.annotation import Interval
from worker.annotations.entries import BOX_FIELDS, Entry, Keyframe, interval, name_text, problem, quoted
from worker.annotations.table import Layout, Row, read_rows

OTHER_NAMES = {
    **dict.fromkeys(("file", "filename", "file_name", "video", "clip_name"), "clip"),
    **dict.fromkeys(("t", "seconds", "timestamp"), "time"),
    **{"left": "x", "top": "y", "w": "width", "h": "height", "speaker": "talker", "eyedistance": "eye_distance"},
    **{"start": "speech_start", "end": "speech_end", "speechstart": "speech_start", "speechend": "speech_end"},
}
LAYOUT = Layout(
    texts=("clip", "talker", "speech"),
    numbers=(*BOX_FIELDS, "time", "eye_distance", "speech_start", "speech_end"),
    pixels=BOX_FIELDS,
    required=BOX_FIELDS,
    telling=("clip", *BOX_FIELDS),
    other_names=OTHER_NAMES,
    no_header="this is not JSON, CVAT's XML, or a CSV with the columns clip, x, y, width and height",
    plain_words=("speech",),
)
SPEECH_RANGE = re.compile(r"([\d.,:]+)\s*[-\u2013]\s*([\d.,:]*\d)")
SPEECH_PAIR = re.compile(r"\[\s*([\d.]+)\s*,\s*([\d.]+)\s*\]")


def read_spreadsheet(text: str, file: str) -> list[Entry]:
    entries: dict[tuple[str | None, str | None], Entry] = {}
    clip = talker = None
    for row in read_rows(text, file, LAYOUT):
        # People name the clip and the talker in the first of their rows only, or merge those cells.
        named = name_text(row.cells.get("clip"), "clip", row.where)
        if not named and "clip" in row.cells and not (clip and (row.has("time") or not row.has("x"))):
            raise problem(row.where, "clip is missing")
        talker = name_text(row.cells.get("talker"), "talker", row.where) or (talker if named in (None, clip) else None)
        clip = named or clip
        _add(row, entries.setdefault((clip, talker), Entry(row.where, clip, talker=talker)))
    return list(entries.values())


def _add(row: Row, entry: Entry) -> None:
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


def _speech(row: Row) -> list[Interval] | None:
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
