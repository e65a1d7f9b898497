"""Scoring a result against the truth: the paper's two figures, and five that look closer."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from models.arrays import Flags, Floats, Indices
from models.options import WINDOW_SECONDS
from models.result import Localization, Segment, Window

HOP = WINDOW_SECONDS / 3
MOUTH_RADIUS = 1 / 3
"""In face heights."""
FIGURES = {
    "paper_with_silence": ("paper_right", "intervals"),
    "paper_speaker_only": ("paper_located", "intervals"),
    "speaker": ("speaker", "spoken"),
    "mouth": ("mouth", "spoken"),
    "with_silence": ("right", "intervals"),
    "f1": ("twice_hits", "claimed_and_true"),
    "identity": ("named", "hits"),
}
"""Each figure is one count as a percentage of another."""


@dataclass(frozen=True)
class Truth:
    """A row for each person in each frame."""

    times: Floats
    people: Indices
    speaking: Flags
    places: Floats
    """(rows, 3): the mouth's x and y, and the face's height."""

    def between(self, start: float, end: float) -> Flags:
        return (start <= self.times) & (self.times < end)

    def nearest(self, rows: Flags, x: float, y: float) -> tuple[int, float]:
        """Who in `rows` is nearest to a point, and how near in face heights."""

        def distance(person: int) -> float:
            mouth_x, mouth_y, height = np.median(self.places[rows & (self.people == person)], axis=0)
            return float(np.hypot(mouth_x - x, mouth_y - y) / height)

        person = min(dict.fromkeys(self.people[rows].tolist()), key=distance)
        return person, distance(person)

    def without_silence(self) -> Flags:
        """`speaking`, with each half of a silence given to the nearer speaker."""
        spoken = np.unique(self.times[self.speaking])
        if not len(spoken):
            return self.speaking
        nearest = spoken[np.searchsorted((spoken[1:] + spoken[:-1]) / 2, self.times)]
        heard = set(zip(self.times[self.speaking].tolist(), self.people[self.speaking].tolist(), strict=True))
        return np.array([pair in heard for pair in zip(nearest.tolist(), self.people.tolist(), strict=True)])


@dataclass(frozen=True)
class Verdict:
    """One window, judged on its central third. `counts` has a one for each thing that holds of it."""

    window: Window | None
    counts: Counter[str]


def judge_windows(truth: Truth, result: Localization) -> list[Verdict]:
    centres = np.array([(window.start + window.end) / 2 for window in result.windows])
    always_speaking = truth.without_silence()
    verdicts = []
    for index in range(int((truth.times.max() - WINDOW_SECONDS) / HOP) + 1):
        centre = index * HOP + WINDOW_SECONDS / 2
        rows = truth.between(centre - HOP / 2, centre + HOP / 2)
        if rows.any():
            closest = int(np.abs(centres - centre).argmin())
            window = result.windows[closest] if abs(centres[closest] - centre) <= HOP / 2 else None
            verdicts.append(Verdict(window, _judge(truth, always_speaking, rows, window)))
    return verdicts


def _judge(truth: Truth, always_speaking: Flags, rows: Flags, window: Window | None) -> Counter[str]:
    own = {person: rows & (truth.people == person) for person in np.unique(truth.people[rows]).tolist()}
    speakers = {person for person in own if truth.speaking[own[person]].mean() > 0.5}
    holds = {"intervals": True, "spoken": bool(speakers)}
    if window is None:
        return Counter({name: int(value) for name, value in holds.items()})
    silent_frames = len(np.unique(truth.times[rows])) - len(np.unique(truth.times[rows & truth.speaking]))
    mostly_silent = silent_frames >= max(truth.speaking[mask].sum() for mask in own.values())
    holds |= {
        "right": not speakers and window.state != "speech",
        "paper_right": mostly_silent and window.state != "speech",
    }
    if window.x is not None and window.y is not None:
        person, distance = truth.nearest(rows, window.x, window.y)

        def leads(flags: Flags) -> bool:
            frames = {who: int(flags[mask].sum()) for who, mask in own.items()}
            return frames[person] == max(frames.values()) or flags[own[person]].mean() > 0.5

        holds["paper_located"] = leads(always_speaking)
        holds["paper_right"] |= not mostly_silent and window.state == "speech" and leads(truth.speaking)
        holds["speaker"] = person in speakers and window.state != "offscreen"
        holds["mouth"] = holds["speaker"] and distance <= MOUTH_RADIUS
        holds["right"] |= person in speakers and window.state == "speech"
    return Counter({name: int(value) for name, value in holds.items()})


def _count_frames(truth: Truth, segments: list[Segment]) -> Counter[str]:
    claimed = np.full(len(truth.times), "", object)
    for segment in segments:
        rows = truth.between(segment.start, segment.end)
        if segment.x is not None and segment.y is not None and rows.any():
            claimed[rows & (truth.people == truth.nearest(rows, segment.x, segment.y)[0])] = segment.speaker
    hits = (claimed != "") & truth.speaking
    named = 0
    taken: set[int | str] = set()
    for (person, speaker), frames in Counter(
        zip(truth.people[hits].tolist(), claimed[hits], strict=True)
    ).most_common():
        if taken.isdisjoint((person, speaker)):
            taken |= {person, speaker}
            named += frames
    both = int(np.sum(claimed != "") + truth.speaking.sum())
    return Counter(hits=int(hits.sum()), twice_hits=2 * int(hits.sum()), claimed_and_true=both, named=named)


def count(truth: Truth, result: Localization) -> Counter[str]:
    """Counts that add up over clips, for `figures`."""
    return sum((verdict.counts for verdict in judge_windows(truth, result)), _count_frames(truth, result.segments))


def figures(counts: Counter[str]) -> dict[str, float]:
    return {name: round(100 * counts[part] / max(1, counts[whole]), 1) for name, (part, whole) in FIGURES.items()}
