"""NIST's Rich Transcription Time Marked format, which diarization tools read: ten fields a turn."""

from models.result import Localization
from worker.exports.labels import clip_id, one_word, speaker_labels


def as_rttm(result: Localization, clip_name: str) -> str:
    clip, labels = clip_id(clip_name), speaker_labels(result, one_word)
    return "".join(
        f"SPEAKER {clip} 1 {turn.start:.3f} {turn.end - turn.start:.3f} <NA> <NA> {labels[turn.speaker]} <NA> <NA>\n"
        for turn in result.segments
    )
