"""Which clip an annotation means. Names gain and lose folders, case and punctuation on their way through tools."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import takewhile

from worker.annotations.entries import Entry, problem, quoted

NAMES_LISTED = 5
CVAT_DOWNLOAD = re.compile(r"task_(.+?)(?:_annotations|_dataset)?[-_]\d{4}_\d\d_\d\d.*")


def match_clips(entries: Sequence[tuple[str, Entry]], clips: Collection[str]) -> list[str]:
    """The clip of each (file's name, entry). Every entry needs a clip, and every clip an entry."""
    finder = _Finder(clips)
    found = [finder.clip_of(file, entry) for file, entry in entries]
    spare = [clip for clip in clips if clip not in found]
    lost = [(file, entry) for (file, entry), clip in zip(entries, found, strict=True) if clip is None]
    # One export that does not name its video, and one clip left over, belong together.
    if len(spare) == 1 and len({(file, entry.clip_hints) for file, entry in lost}) == 1 and not lost[0][1].clip:
        found, spare, lost = [clip or spare[0] for clip in found], [], [each for each in lost if each[1].clip]
    if lost:
        entry = lost[0][1]
        raise problem(entry.where, _why_unmatched(entry, spare or list(clips)))
    if spare:
        others = f", nor for {_listed(spare[1:])}" if spare[1:] else ""
        raise problem(spare[0], f"there is no annotation for this clip{others}", code="missing_annotation")
    matched = [clip for clip in found if clip is not None]
    _refuse_namesakes([entry for _, entry in entries], matched)
    return matched


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", unicodedata.normalize("NFC", name.strip())) if part != "."] or [""]


def _stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def _tidied(name: str) -> str:
    """As web tools store an upload: underscores for spaces, and no other punctuation."""
    return re.sub(r"[^-\w.]", "", name.casefold().replace(" ", "_"))


def _shared_start(parts: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, parts, other)))


def _shared_ending(parts: list[str], other: list[str]) -> int:
    return _shared_start(parts[::-1], other[::-1])


class _Finder:
    def __init__(self, clips: Collection[str]) -> None:
        # From the strictest likeness to the loosest: how to spell the wanted name, and the clips by such spellings.
        self._tables: list[tuple[Callable[[str], str], dict[str, list[str]]]] = []
        for spell, shorten in ((str, str), (str.casefold, str), (_tidied, str), (str, _stem), (_tidied, _stem)):
            table = defaultdict(list)
            for clip in clips:
                table[spell(shorten(_parts(clip)[-1]))].append(clip)
            self._tables.append((spell, table))

    def clip_of(self, file: str, entry: Entry) -> str | None:
        *folders, file_name = _parts(file)
        names = [entry.clip, *entry.clip_hints] if entry.clip else [*entry.clip_hints, _stem(file_name), *folders[-1:]]
        if not entry.clip and (download := CVAT_DOWNLOAD.fullmatch(file_name)):
            names.append(download[1])
        for name in names:
            parts = _parts(name)
            for spell, table in self._tables:
                if candidates := table.get(spell(parts[-1])):
                    return _nearest(candidates, parts, folders, entry)
        return None


def _nearest(candidates: list[str], parts: list[str], file_folders: list[str], entry: Entry) -> str:
    """Of clips with one name, the one in the folders that the entry names, or else nearest to the annotation file."""

    def nearness(clip: str) -> tuple[int, bool, int]:
        folders = _parts(clip)[:-1]
        beside = folders == file_folders + parts[:-1]
        return _shared_ending(folders, parts[:-1]), beside, _shared_start(folders, file_folders)

    best = max(map(nearness, candidates))
    nearest = [clip for clip in candidates if nearness(clip) == best]
    if len(nearest) > 1:
        raise problem(
            entry.where, f"{quoted('/'.join(parts))} could be any of {_listed(nearest)}. Give them different names"
        )
    return nearest[0]


def _refuse_namesakes(entries: list[Entry], clips: list[str]) -> None:
    """day1/talk.mp4 and day2/talk.mp4 are not both the one talk.mp4 that was given."""
    seen: dict[str, list[str]] = {}
    for entry, clip in zip(entries, clips, strict=True):
        if folders := _parts(entry.clip or "")[:-1]:
            earlier = seen.setdefault(clip, folders)
            if not _shared_ending(folders, earlier):
                raise problem(
                    entry.where, f"{quoted(entry.clip)} is one of two clips of that name, but only one was given"
                )


def _why_unmatched(entry: Entry, clips: list[str]) -> str:
    if not entry.clip:
        return "it does not say which clip it is for. Name the clip in it, or name the file after the clip"
    by_name = {_parts(clip)[-1]: clip for clip in clips}
    close = difflib.get_close_matches(_parts(entry.clip)[-1][:200], by_name, 1)
    hint = f"; the nearest is {quoted(by_name[close[0]])}" if close else ""
    return f"the clip {quoted(entry.clip)} is not among those given{hint}"


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMES_LISTED} more" if len(names) > NAMES_LISTED else ""
    return ", ".join(map(quoted, names[:NAMES_LISTED])) + more
