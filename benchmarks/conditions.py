"""What real footage does to a localizer, each on scenes with known answers. Figures are percent unless named."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.cast import Cast
from benchmarks.composing import (
    BACKDROP,
    FPS,
    Take,
    ffmpeg,
    localized,
    one_after_another,
    side_by_side,
    sound_of,
    truth_of,
)
from benchmarks.noises import NOISES, room_noise
from models.arrays import Floats, runs, smooth
from models.evaluation import count, figures
from models.model import Model
from models.result import Localization, State
from models.sound import SAMPLE_RATE

Figures = dict[str, float]


def _percent(flags: Iterable[object]) -> float:
    return round(100 * float(np.mean([bool(flag) for flag in flags])), 1)


def _share(state: State, takes: Iterable[Take], model: Model) -> float:
    """Of all windows for silence; else of those in which a voice is heard."""
    states = [window.state for take in takes for window in take.localized(model).windows]
    return _percent(own == state for own in states if state == "silence" or own != "silence")


def _scored(takes: Iterable[Take], model: Model) -> Figures:
    return figures(sum((count(take.truth(), take.localized(model)) for take in takes), Counter()))


def _pairs(cast: Cast) -> list[tuple[Take, Take]]:
    """Pairs of talkers that no test set has."""
    return list(zip(cast.talkers, cast.talkers[5:] + cast.talkers[:5], strict=True))


def _decoys(cast: Cast) -> Iterator[Take]:
    return (side_by_side([heard, other.muted()]) for heard, other in _pairs(cast))


def _voices_at_once(result: Localization) -> list[int]:
    """For each frame in which someone visible speaks."""
    times = np.arange(0, result.video.duration, 1 / FPS)
    counts = [sum(s.start <= time < s.end for s in result.segments if s.speaker) for time in times]
    return [voices for voices in counts if voices]


def not_speech(cast: Cast, model: Model) -> Figures:
    return {
        f"{name} is silence": _share(
            "silence", (take.sounding(noise(take.seconds, seed)) for seed, take in enumerate(cast.orators)), model
        )
        for name, noise in NOISES.items()
    }


def poor_sound(cast: Cast, model: Model) -> Figures:
    def noisy(sound: Floats) -> Floats:
        noise = room_noise(len(sound) / SAMPLE_RATE, 0)
        powers = smooth(np.square(sound), sigma=160)
        speech_power = powers[powers > powers.max() / 1000].mean()
        return np.asarray(sound + noise * np.sqrt(speech_power / 10) / noise.std())

    def speaker(clips: Sequence[Path], change: Callable[[Floats], Floats]) -> float:
        counts = Counter[str]()
        with tempfile.TemporaryDirectory() as folder:
            for clip in clips:
                copy, raw = Path(folder, "copy.mkv"), ("-f", "f32le", "-ar", SAMPLE_RATE, "-i", "-")
                streams = "-map", "0:v", "-map", "1:a", "-c:v", "copy", "-c:a", "pcm_s16le"
                ffmpeg("-i", clip, *raw, *streams, copy, feed=change(sound_of(clip)).astype("<f4").tobytes())
                counts += count(truth_of(clip), localized(copy, model))
        return figures(counts)["speaker"]

    changes: dict[str, Callable[[Floats], Floats]] = {
        "as it is": np.asarray,
        "10 dB over noise": noisy,
        "35 dB quieter": lambda x: x * 10 ** (-35 / 20),
    }
    return {
        f"{name}, {how}: speaker": speaker(cast.clips(name), change)
        for name in ("scenes", "decoys", "turns")
        for how, change in changes.items()
    }


def narrators(cast: Cast, model: Model) -> Figures:
    voice = one_after_another(cast.talkers[:3]).sound
    posters = [take.frozen(10) for take in cast.talkers[3:9]]
    rooms = [replace(poster, frames=np.tile(poster.frames[:, :48, :48], (1, 6, 6))) for poster in posters]
    pictures = {"a listener": cast.listeners, "a poster": posters, "an empty room": rooms}
    return {
        f"narrator over {name}: offscreen": _share("offscreen", (take.sounding(voice) for take in takes), model)
        for name, takes in pictures.items()
    }


def wrong_mouths(cast: Cast, model: Model) -> Figures:
    def pieces(takes: Sequence[Take], seconds: int) -> Iterator[Take]:
        return (take.during(start, start + seconds) for take in takes for start in range(0, 16 - seconds, 5))

    dubbed = [take.sounding(other.sound) for take in cast.orators for other in cast.orators if other is not take]
    dubbed += [take.sounding(one_after_another(cast.talkers[4 * i :]).sound) for i, take in enumerate(cast.orators)]
    return {
        f"{name} lone mouth, {seconds} s: offscreen": _share("offscreen", pieces(takes, seconds), model)
        for name, takes in {"wrong": dubbed, "right": cast.orators}.items()
        for seconds in (3, 5, 10, 15)
    }


def overlap(cast: Cast, model: Model) -> Figures:
    def both(takes: Iterable[Take]) -> float:
        return _percent(voices > 1 for take in takes for voices in _voices_at_once(take.localized(model)))

    two = [side_by_side(pair) for pair in _pairs(cast)]
    long = [side_by_side([cast.orators[index - 1], take]) for index, take in enumerate(cast.orators)]
    brief = [side_by_side([cast.studio_talkers[index - 4], take]) for index, take in enumerate(cast.studio_talkers)]
    return {
        "two voices, a sentence: time with two segments": both(brief),
        "two voices, 5 s: time with two segments": both(two),
        "two voices, 15 s: time with two segments": both(long),
        "one voice, two moving mouths: time with two segments": both(_decoys(cast)),
    }


def turns(cast: Cast, model: Model) -> Figures:
    errors, whole = [], []
    for clip in cast.clips("turns"):
        truth, segments = truth_of(clip), localized(clip, model).segments
        whole.append(len(segments) == 2)
        for person in np.unique(truth.people):
            own = truth.people == person
            start, end = truth.times[own][np.array(runs(truth.speaking[own])[0])]
            found = min(segments, key=lambda segment: abs(segment.start - start))
            errors += [abs(found.start - start), abs(found.end - end)]
    kept = []
    for talker, other in _pairs(cast):
        first, rest, reply = talker.during(0, 2), talker.during(2, 4), other.during(1, 2)
        left = one_after_another([first, rest.frozen(1.4), rest])
        right = one_after_another([reply.frozen(2.2), reply, other.during(2, 3).frozen(2.2)])
        segments = side_by_side([left, right]).localized(model).segments
        kept.append(
            any((s.x or 0) > talker.frames.shape[2] and min(s.end, 3.2) - max(s.start, 2.2) > 0.5 for s in segments)
        )
    return {
        "boundaries within 0.2 s": _percent(error <= 0.2001 for error in errors),
        "scenes with one segment a turn": _percent(whole),
        "one-second replies kept": _percent(kept),
    }


def movement(cast: Cast, model: Model) -> Figures:
    shake = 25 * smooth(np.random.default_rng(0).standard_normal((200, 2)), sigma=2)

    def hidden(take: Take) -> Take:
        frames = take.frames.copy()
        frames[2 * FPS : round(2.6 * FPS), 30:270, 30:260] = BACKDROP // 2
        return replace(take, frames=frames)

    def sized(take: Take, face: int, size: tuple[int, int]) -> Take:
        scale = face / np.mean([rows[:, 3].mean() for rows in take.people.values()])
        return take.filmed(size, scale, lambda _: (size[0] / 2 - 288 * scale, size[1] / 2 - 144 * scale))

    def crowd(index: int) -> Take:
        others = [take.muted() for take in (cast.talkers * 2)[index + 1 : index + 8]]
        return side_by_side([*others[: index % 8], cast.talkers[index], *others[index % 8 :]], columns=4)

    scenes: dict[str, Iterable[Take]] = {
        "still camera": _decoys(cast),
        "walking": (t.filmed((1120, 360), 1, lambda s: (90 * s, 36 + 6 * np.sin(11 * s))) for t in _decoys(cast)),
        "hand-held": (t.filmed((640, 360), 1, lambda s: (32 + shake[round(s * FPS)]).tolist()) for t in _decoys(cast)),
        "faces of 24 px in 720p": (sized(take, 24, (1280, 720)) for take in _decoys(cast)),
        "a face that fills the frame": (t.portrait(0, face=680, size=(1280, 720)) for t in cast.talkers[::2]),
        "8 moving mouths": map(crowd, range(len(cast.talkers))),
        "hidden for 0.6 s": map(hidden, _decoys(cast)),
    }
    scored = {name: _scored(takes, model) for name, takes in scenes.items()}
    return {f"{name}: {figure}": own[figure] for name, own in scored.items() for figure in ("mouth", "identity")}


def cuts(cast: Cast, model: Model) -> Figures:
    def speakers(shots: Sequence[Take]) -> tuple[list[str | None], bool]:
        result = one_after_another(shots).localized(model)
        edges = np.cumsum([0] + [shot.seconds for shot in shots])
        inside = [[s for s in result.segments if a < (s.start + s.end) / 2 < b] for a, b in pairwise(edges)]
        crossed = any(s.speaker and s.start + 0.05 < edge < s.end - 0.05 for s in result.segments for edge in edges)
        return [max(own, key=lambda s: s.end - s.start).speaker if own else None for own in inside], crossed

    people = [*cast.orators, *cast.talkers[::2]]
    found = [
        speakers([take.during(start * take.seconds, start * take.seconds + 2) for start in (0, 0.5) for take in pair])
        for pair in zip(people, people[3:] + people[:3], strict=True)
    ]
    named = [(ids[i], ids[j], (j - i) % 2 == 0) for ids, _ in found for i in range(4) for j in range(i + 1, 4)]
    return {
        "the same id when a camera returns": _percent(a == b for a, b, same in named if same and a and b),
        "another id for another person in that place": _percent(a != b for a, b, same in named if not same and a and b),
        "shots with a speaker": _percent(name for ids, _ in found for name in ids),
        "scenes with no segment across a cut": _percent(not crossed for _, crossed in found),
    }


def offsets(cast: Cast, model: Model) -> Figures:
    def near(found: float | None, expected: float) -> bool:
        return found is not None and abs(found - expected) <= 1 / FPS + 1e-6

    takes = [take.during(0, 11) for take in cast.orators]
    # The clips' own offsets are not known, so each is first brought to where the localizer finds none.
    takes = [take.delayed(-(take.localized(model).av_offset or 0)) for take in takes]
    delays = -0.4, -0.27, -0.1, 0.06, 0.2, 0.33, 0.4
    whole = [near(take.delayed(delay).localized(model).av_offset, delay) for take in takes for delay in delays]
    tiles = []
    for index, (first, second) in enumerate([(-0.2, 0.2), (0.3, 0), (0.1, -0.35)]):
        left, right = takes[index - 1].delayed(first), takes[index].delayed(second)
        call = side_by_side([one_after_another([left, left.muted()]), one_after_another([right.muted(), right])])
        found = {speaker.x > 288: speaker.av_offset for speaker in call.localized(model).speakers}
        tiles += [near(found.get(False), first), near(found.get(True), second)]
    return {"offsets to 0.4 s found within a frame": _percent(whole), "tiles' own offsets found": _percent(tiles)}


CONDITIONS = not_speech, poor_sound, narrators, wrong_mouths, overlap, turns, movement, cuts, offsets
