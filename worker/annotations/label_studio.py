"""Label Studio's video rectangles, exported as JSON or JSON-MIN."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from worker.annotations.entries import BOX_FIELDS, Entry, Keyframe, mouths_among, name_text, number, problem

DEFAULT_RATE = 24.0
UPLOAD_PREFIX = re.compile(r"[0-9a-f]{8}-(?=.)")


def is_label_studio(items: list[Any]) -> bool:
    tasks = [item for item in items if isinstance(item, dict) and "mouth" not in item and "clip" not in item]
    return any("data" in task or "annotation_id" in task for task in tasks) or any(
        _brief_regions(item) for item in items if isinstance(item, dict)
    )


def read_label_studio(items: list[Any], file: str) -> list[Entry]:
    tasks = {}
    for count, task in enumerate(_objects(items), 1):
        # JSON-MIN has an item for each annotation of a task, and the last one counts.
        tasks[str(task.get("id", f"number {count}"))[:20], str(task.get("data"))] = task
    entries = []
    for (task_id, _), task in tasks.items():
        place = f"{file}, task {task_id}"
        for count, region in enumerate(_regions(task) if "data" in task else _brief_regions(task), 1):
            where = f"{place}, region {count}"
            clip, *hints = _clip_names(task, place)
            labels = region.get("labels")
            label = str(labels[0]) if isinstance(labels, list) and labels else ""
            keyframes = list(_keyframes(region, where))
            entries.append(Entry(where, clip, keyframes, tuple(hints), in_percent=True, label=label))
    return mouths_among(entries, file)


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _brief_regions(task: dict[str, Any]) -> list[dict[str, Any]]:
    return [region for value in task.values() for region in _objects(value) if "sequence" in region]


def _regions(task: dict[str, Any]) -> list[dict[str, Any]]:
    """Those of the newest annotation that was not skipped, or of the one marked as the ground truth."""
    done = [each for each in _objects(task.get("annotations")) if not each.get("was_cancelled")]
    if not done:
        return []
    best = max(reversed(done), key=lambda each: (bool(each.get("ground_truth")), str(each.get("updated_at", ""))))
    results = [result for result in _objects(best.get("result")) if isinstance(result.get("value"), dict)]
    labels = {
        str(result.get("id")): result["value"].get("labels") for result in results if result.get("type") == "labels"
    }
    rectangles = [result for result in results if result.get("type") == "videorectangle"]
    return [{"labels": labels.get(str(result.get("id"))), **result["value"]} for result in rectangles]


def _clip_names(task: dict[str, Any], where: str) -> list[str]:
    """The video's name, and then as it was before Label Studio put a random prefix to the upload."""
    data = task["data"] if isinstance(task.get("data"), dict) else task
    texts = [value for value in data.values() if isinstance(value, str)]
    named = [value for key, value in data.items() if "video" in key.lower() and isinstance(value, str)]
    address = next(iter([text for text in named + texts if "/" in text] or named or texts), "")
    # Local storage gives the path as the query, and cloud storage signs addresses with one.
    path = unquote(address.partition("?d=")[2] or address.partition("?")[0])
    if not name_text(path, "the video's name", where):
        raise problem(where, "it names no video")
    name = path.rpartition("/")[2]
    return [name if "/upload/" in path else path, name[9:] if UPLOAD_PREFIX.match(name) else name]


def _keyframes(region: dict[str, Any], where: str) -> Iterator[Keyframe]:
    sequence = _objects(region.get("sequence"))
    if not sequence:
        raise problem(where, "it has no keyframes")
    sequence.sort(key=lambda key: number(key.get("frame"), "frame", where))
    frames = [float(key["frame"]) for key in sequence]
    rate = _rate(region, frames[-1], sequence[-1].get("time"), where)
    yield Keyframe(where, (frames[0] - 2) / rate, None)
    for key, frame, following in zip(sequence, frames, [*frames[1:], None], strict=True):
        place = f"{where}, frame {frame:g}"
        x, y, width, height = (number(key.get(name), name, place) for name in BOX_FIELDS)
        yield Keyframe(
            place, (frame - 1) / rate, (x, y, width, height), number(key.get("rotation") or 0, "rotation", place)
        )
        # A keyframe that is not enabled is the last frame of its stretch.
        if key.get("enabled") is False and following != frame + 1:
            yield Keyframe(place, frame / rate, None)


def _rate(region: dict[str, Any], frame: float, time: Any, where: str) -> float:
    """Frames count at the project's rate, not the video's. An export shows it only in its times: frame / rate."""
    for frames, seconds in ((frame, time), (region.get("framesCount"), region.get("duration"))):
        if frames and seconds:
            rate = number(frames, "framesCount", where) / max(number(seconds, "time", where), 1e-9)
            if not 0.1 <= rate <= 1000:
                raise problem(where, "its frame numbers and its times do not fit together")
            return rate
    return DEFAULT_RATE
