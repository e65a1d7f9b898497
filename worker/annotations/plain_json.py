"""lipspot's own JSON: one object for a mouth, or a list of them."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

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

KEYS = ("clip", "mouth", "eye_distance", "speech", "talker")


def json_items(text: str, file: str) -> list[Any]:
    """The items of a list, a lone object, or objects one after the other, as in JSON Lines."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(unique := dict(pairs)) < len(pairs):
            ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
            raise problem(file, f"one object has {quoted(key)} twice")
        return unique

    decoder = json.JSONDecoder(object_pairs_hook=without_repeats)
    items, end = [], 0
    try:
        while (end := _after_space(text, end)) < len(text):
            value, end = decoder.raw_decode(text, end)
            items.extend(value if isinstance(value, list) else [value])
    except json.JSONDecodeError as error:
        raise problem(
            f"{file}, line {error.lineno}", f"the JSON is broken at column {error.colno}: {error.msg}"
        ) from None
    except (RecursionError, ValueError):
        raise problem(file, "the JSON is nested too deeply, or has a number that is too long") from None
    return items


def read_plain_json(items: list[Any], file: str) -> Iterator[Entry]:
    for count, item in enumerate(items, 1):
        where = f"{file}, entry {count}"
        if not isinstance(item, dict):
            raise problem(where, "expected an object with 'clip' and 'mouth'")
        refuse_misspellings(item, KEYS, where)
        eye_distance = item.get("eye_distance")
        yield Entry(
            where,
            clip=name_text(item.get("clip"), "clip", where),
            keyframes=_keyframes(item.get("mouth"), where),
            eye_distance=None if eye_distance is None else number(eye_distance, "eye_distance", where),
            speech=_speech(item.get("speech"), where),
            talker=name_text(item.get("talker"), "talker", where),
        )


def _after_space(text: str, start: int) -> int:
    while start < len(text) and text[start].isspace():
        start += 1
    return start


def _keyframes(mouth: Any, where: str) -> list[Keyframe]:
    if isinstance(mouth, dict):
        return [_keyframe(mouth, where)]
    if not mouth or not isinstance(mouth, list) or not all(isinstance(box, dict) for box in mouth):
        raise problem(
            where, "'mouth' has to be an object with x, y, width and height, or a list of such, each with a time"
        )
    return [_keyframe(box, f"{where}, box {count}") for count, box in enumerate(mouth, 1)]


def _keyframe(box: dict[str, Any], where: str) -> Keyframe:
    if box.get("outside") is True:
        return Keyframe(where, number(box.get("time"), "time", where), None)
    x, y, width, height = (number(box.get(name), name, where) for name in BOX_FIELDS)
    time = None if box.get("time") is None else number(box["time"], "time", where)
    return Keyframe(where, time, (x, y, width, height))


def _speech(pairs: Any, where: str) -> list[Interval] | None:
    if pairs is None:
        return None
    if not isinstance(pairs, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise problem(where, "'speech' has to be a list of [start, end] pairs in seconds, such as [[0.9, 2.1]]")
    return [interval(number(start, "speech", where), number(end, "speech", where), where) for start, end in pairs]
