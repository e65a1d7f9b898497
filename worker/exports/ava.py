"""The CSV of the AVA-ActiveSpeaker data set: a row for each face in each frame, with no header."""

import math
from collections.abc import Iterator

from models.result import Localization
from models.trail import trails
from worker.exports.labels import clip_id, one_word, speaker_labels
from worker.exports.table import csv_text, text_cell


def as_ava(result: Localization, clip_name: str) -> str:
    return csv_text(_rows(result, text_cell(clip_id(clip_name))))


def _rows(result: Localization, clip: str) -> Iterator[tuple[str, ...]]:
    video, labels = result.video, speaker_labels(result, one_word)
    for speaker, trail in trails(result).items():
        for frame in range(math.ceil(round(video.duration * video.fps, 3))):
            time = round(frame / video.fps, 3)
            if place := trail.at(time):
                face = place.face
                corners = (face.left, face.top, face.right, face.bottom)
                shares = (edge / size for edge, size in zip(corners, (video.width, video.height) * 2, strict=True))
                box = (f"{min(max(share, 0), 1):.4f}" for share in shares)
                state = "SPEAKING_AUDIBLE" if trail.speaks(time) else "NOT_SPEAKING"
                yield clip, f"{time:.3f}", *box, state, f"{clip}:{labels[speaker]}"
