"""Likelihood maps over the whole picture, made as the frames flow by. Only one map for each third of a window stays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from models import offsets
from models.arrays import STEP_RATE, Floats, Image, log_sum
from models.cuts import CutDetector
from models.grid import GridFeatures
from models.offsets import OFFSETS, Offset
from models.scorer import Heard, Scorer, Seen
from models.steps import step_at, to_steps

PIECE_STEPS = 75
MARGIN_STEPS = 10
"""Steps on either side of a piece that its smoothed features draw on."""
OPENING_SPEECH_STEPS = 10 * STEP_RATE
OPENING_STEPS = 20 * STEP_RATE
"""Pieces wait for the offset until there was this much speech, or this much picture."""
BUSIEST_POINTS = 300
"""The offset is looked for at the points that move most."""


@dataclass(frozen=True)
class Block:
    """Steps that no cut and no edge of a window divides."""

    start: int
    end: int
    shot: int
    ratios: Floats
    """(rows, columns): the summed log-likelihood ratio of the best scale."""


@dataclass(frozen=True)
class _Piece:
    start: int
    shot: int
    seen: Seen


class GridMapper:
    """Makes the blocks of one video. After that, `cuts`, `frames` and `offset` tell of all of it.

    The sound is taken to be `offset_rows` late; with None that is estimated.
    """

    def __init__(self, scorer: Scorer, heard: Heard, *, rate: float, window: float, offset_rows: int | None) -> None:
        self._scorer, self._heard, self._rate, self._hop = scorer, heard, rate, window / 3
        self._offset_rows = offset_rows
        self._support = np.zeros(len(OFFSETS))
        self._shots = CutDetector()
        self.frames = 0

    @property
    def cuts(self) -> list[int]:
        return self._shots.cuts

    @property
    def offset(self) -> Offset | None:
        return offsets.estimate([self._support])[1][0] if self._offset_rows is None else None

    def blocks(self, frames: Iterable[Image], *, shape: tuple[int, int]) -> Iterator[Block]:
        unfinished: Block | None = None
        for piece in self._after_the_opening(self._pieces(frames, shape)):
            for block in self._sums(piece):
                if (
                    unfinished
                    and unfinished.shot == block.shot
                    and self._third(unfinished.start) == self._third(block.start)
                ):
                    block = Block(unfinished.start, block.end, block.shot, unfinished.ratios + block.ratios)
                elif unfinished:
                    yield _best_scale(unfinished)
                unfinished = block
        if unfinished:
            yield _best_scale(unfinished)

    def _third(self, step: int) -> int:
        return int((step + 0.5) / STEP_RATE / self._hop)

    def _pieces(self, frames: Iterable[Image], shape: tuple[int, int]) -> Iterator[_Piece]:
        describe = GridFeatures(shape)
        changes: list[Floats] = []
        first_frame = done = 0
        for index, frame in enumerate(frames):
            self.frames = index + 1
            change = describe(frame)
            if self._shots.is_cut(frame):
                changes.append(np.zeros_like(change))
                yield self._piece(changes, first_frame, done, step_at(index / self._rate), len(self.cuts) - 1)
                changes, first_frame, done = [], index, step_at(index / self._rate)
            elif index:
                changes.append(change)
            if step_at(index / self._rate) >= done + PIECE_STEPS + MARGIN_STEPS:
                yield self._piece(changes, first_frame, done, done + PIECE_STEPS, len(self.cuts))
                done += PIECE_STEPS
                spent = int((done - MARGIN_STEPS) / STEP_RATE * self._rate) - first_frame
                changes, first_frame = changes[spent:], first_frame + spent
        changes.append(np.zeros_like(change))
        yield self._piece(changes, first_frame, done, step_at(self.frames / self._rate), len(self.cuts))

    def _piece(self, changes: list[Floats], first_frame: int, start: int, end: int, shot: int) -> _Piece:
        first, steps = to_steps(np.array(changes), first_frame=first_frame, rate=self._rate)
        seen, own = self._scorer.see(steps), slice(start - first, end - first)
        return _Piece(start, shot, Seen(seen.bins[own], seen.motion[own].astype(np.float16)))

    def _after_the_opening(self, pieces: Iterable[_Piece]) -> Iterator[_Piece]:
        waiting: list[_Piece] = []
        spoken = 0
        for piece in pieces:
            if not len(piece.seen.bins):
                continue
            waiting.append(piece)
            if self._offset_rows is None:
                spoken += self._look_for_offset(piece)
            held = sum(len(one.seen.bins) for one in waiting)
            if self._offset_rows is not None or spoken >= OPENING_SPEECH_STEPS or held >= OPENING_STEPS:
                while waiting:
                    yield waiting.pop(0)
        yield from waiting

    def _look_for_offset(self, piece: _Piece) -> int:
        """Add the piece's support for each offset, and count its steps of speech."""
        count, pairs = piece.seen.bins.shape[:2]
        steps = piece.start + np.arange(count)
        sounding = self._heard.sounding(steps)
        motion = piece.seen.motion.reshape(count, -1)[sounding].sum(axis=0, dtype=np.float32)
        busiest = np.argsort(-motion, kind="stable")[:BUSIEST_POINTS]
        bins = piece.seen.bins.reshape(count, pairs, -1)[:, :, busiest]
        sums = self._scorer.synchrony_at(self._heard.at(steps, OFFSETS), bins).sum(axis=1) + motion[busiest]
        self._support += np.logaddexp(log_sum(sums) - np.log(len(busiest)), 0)
        return int(sounding.sum())

    def _sums(self, piece: _Piece) -> Iterator[Block]:
        offset = self.offset
        rows = offset.rows if offset else self._offset_rows or 0
        steps = piece.start + np.arange(len(piece.seen.bins))
        ratios = self._scorer.synchrony_at(self._heard.at(steps, np.array([rows])), piece.seen.bins)[0]
        ratios += piece.seen.motion
        ratios[~self._heard.sounding(steps, offset=rows)] = 0
        thirds = np.array([self._third(step) for step in steps.tolist()])
        for third in np.unique(thirds):
            start, end = np.searchsorted(thirds, [third, third + 1]).tolist()
            yield Block(piece.start + start, piece.start + end, piece.shot, ratios[start:end].sum(axis=0))


def _best_scale(block: Block) -> Block:
    return Block(block.start, block.end, block.shot, block.ratios.max(axis=0).clip(-6e4, 6e4).astype(np.float16))


def window_maps(
    blocks: Iterable[Block], spans: Iterable[tuple[int, int]], *, shape: tuple[int, int]
) -> Iterator[Floats]:
    """The sum of the blocks in each span of steps. Both are in order, and blocks are read only as they are needed."""
    coming = iter(blocks)
    held: list[Block] = []
    for start, end in spans:
        while (not held or held[-1].end < end) and (block := next(coming, None)):
            held.append(block)
        held = [block for block in held if block.end > start]
        inside = [block.ratios for block in held if start <= (block.start + block.end) // 2 < end]
        yield sum(inside, start=np.zeros(shape, np.float32))
