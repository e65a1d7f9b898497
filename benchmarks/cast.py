"""The real people that composed scenes are made of."""

from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.composing import Take


class Cast:
    """Portraits cut from the test sets in `data`, each with its own voice."""

    def __init__(self, data: Path) -> None:
        self.data = data

    def clips(self, name: str) -> list[Path]:
        return sorted((self.data / name).glob("*.mp4"))

    @cached_property
    def talkers(self) -> list[Take]:
        """From talks and interviews, 4 to 6 s each."""
        return [_heard_half(Take.of(clip)) for clip in self.clips("decoys") if clip.name.startswith("wild")]

    @cached_property
    def studio_talkers(self) -> list[Take]:
        """From GRID, a sentence of under 2.5 s each."""
        return [_heard_half(Take.of(clip)) for clip in self.clips("decoys") if not clip.name.startswith("wild")]

    @cached_property
    def orators(self) -> list[Take]:
        """From conversations, 15 s each, in which they speak nearly throughout."""
        return [
            self._scene(name).during(start, start + 15).portrait(x)
            for name, x, start in [("021", 430, 0), ("023", 620, 0), ("068", 390, 4)]
        ]

    @cached_property
    def listeners(self) -> list[Take]:
        """From conversations, 12 s each, in which they nod, smile and look around."""
        places = [("012", 210), ("012", 795), ("021", 815), ("023", 290)]
        return [self._scene(name).during(0, 12).portrait(x).muted() for name, x in places]

    def _scene(self, name: str) -> Take:
        return Take.of(self.data / "scenes" / f"{name}.mp4")


def _heard_half(take: Take) -> Take:
    height, width = np.array(take.frames.shape[1:]).tolist()
    right = max(take.people.values(), key=lambda rows: rows[:, 0].sum())[0, 1] > width / 2
    half = take.filmed((width // 2, height), 1, lambda _: (-(width // 2) * right, 0))
    return half.sounding(half.sound * 0.05 / half.sound.std())
