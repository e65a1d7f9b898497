"""CVAT for video 1.1: tracks of boxes by frame number, from a task, a job or a whole project."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree
from defusedxml.common import DefusedXmlException

from worker.annotations.entries import Entry, Keyframe, mouths_among, name_text, number, problem, quoted

# Boxes drawn one by one, not as a track, are joined when they are at most this many frames apart.
LONGEST_SHAPE_GAP = 30
YES = ("1", "true", "yes")


def read_cvat(xml: bytes, file: str) -> list[Entry]:
    try:
        root = ElementTree.fromstring(xml.lstrip())
    except DefusedXmlException:
        raise problem(file, "XML that declares entities is not accepted") from None
    except (ParseError, LookupError, ValueError) as error:
        raise problem(file, f"the XML is broken: {error}") from None
    if root.tag != "annotations" or (root.find("image") is not None and root.find("track") is None):
        raise problem(file, "this XML has no video tracks. Export it from CVAT as 'CVAT for video 1.1'")

    tasks = dict(_tasks(root, file))
    entries = []
    for track in root.iterfind("track[box]"):
        where = f"{file}, track {track.get('id', '?')[:20]}"
        task_id = track.get("task_id") if len(tasks) > 1 else next(iter(tasks))
        if task_id not in tasks:
            raise problem(where, f"its task {quoted(task_id)} is not listed in the file")
        task, first_frame = tasks[task_id]
        keyframes = [_keyframe(box, first_frame, where) for box in track.iterfind("box")]
        talker = name_text(track.findtext("box/attribute[@name='talker']"), "talker", where)
        entries.append(replace(task, where=where, keyframes=keyframes, talker=talker, label=track.get("label", "")))
    return [_absent_before_start(entry) for entry in _with_shapes_joined(mouths_among(entries, file))]


def _tasks(root: Element, file: str) -> Iterator[tuple[str | None, tuple[Entry, float]]]:
    """For each task's id, what its tracks share, and the number that the export gives to the video's frame 0."""
    meta = root.find("meta")
    tasks = root.findall("meta/project/tasks/task")
    if not tasks:
        yield None, (_task(Element("meta") if meta is None else meta, ".//", file), 0)
    # A project's export numbers the frames on through all the tasks of a subset.
    frames_before: dict[str, float] = defaultdict(float)
    for task in tasks:
        subset = task.findtext("subset", "")
        yield task.findtext("id"), (_task(task, "", file), frames_before[subset])
        step = re.search(r"step\s*=\s*(\d{1,6})", task.findtext("frame_filter", ""))
        start, size = (number(task.findtext(name) or 0, name, file) for name in ("start_frame", "size"))
        frames_before[subset] += start + size * (int(step[1]) if step else 1)


def _task(meta: Element, within: str, file: str) -> Entry:
    size = meta.find(f"{within}original_size")
    canvas = None
    if size is not None:
        canvas = number(size.findtext("width"), "width", file), number(size.findtext("height"), "height", file)
    name = meta.findtext("task/name") or meta.findtext("name")
    source = name_text(meta.findtext(f"{within}source"), "source", file)
    return Entry(file, source, clip_hints=(name,) if name else (), counts_frames=True, canvas=canvas)


def _keyframe(box: Element, first_frame: float, track: str) -> Keyframe:
    frame = number(box.get("frame"), "frame", track)
    where = f"{track}, frame {frame:.0f}"
    if box.get("outside", "").lower() in YES:
        return Keyframe(where, frame - first_frame, None)
    left, top, right, bottom = (number(box.get(name), name, where) for name in ("xtl", "ytl", "xbr", "ybr"))
    speaking = box.findtext("attribute[@name='speaking']")
    return Keyframe(
        where,
        frame - first_frame,
        (left, top, right - left, bottom - top),
        speaking=None if speaking is None else speaking.strip().lower() in YES,
    )


def _frame(keyframe: Keyframe) -> float:
    return keyframe.at or 0


def _with_shapes_joined(entries: list[Entry]) -> Iterator[Entry]:
    """The export turns each lone box into a track of one frame."""
    shapes: dict[tuple[object, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        first, *rest = entry.keyframes
        if first.box and [(_frame(keyframe), keyframe.box) for keyframe in rest] in ([], [(_frame(first) + 1, None)]):
            shapes[entry.clip, entry.clip_hints, entry.label, entry.talker].append(entry)
        else:
            yield entry
    for group in shapes.values():
        group.sort(key=lambda entry: _frame(entry.keyframes[0]))
        keyframes: list[Keyframe] = []
        for entry in group:
            if (
                keyframes
                and not keyframes[-1].box
                and _frame(entry.keyframes[0]) - _frame(keyframes[-1]) < LONGEST_SHAPE_GAP
            ):
                keyframes.pop()
            keyframes += entry.keyframes
        yield replace(group[0], keyframes=keyframes)


def _absent_before_start(entry: Entry) -> Entry:
    first = min(entry.keyframes, key=_frame)
    return replace(entry, keyframes=[Keyframe(first.where, _frame(first) - 1, None), *entry.keyframes])
