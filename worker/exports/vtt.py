"""WebVTT: a cue for each segment, which shows the speaker's name in that speaker's voice tag."""

import html

from models.naming import one_line
from models.result import Localization
from worker.exports.labels import speaker_labels


def as_vtt(result: Localization, clip_name: str) -> str:
    labels = speaker_labels(result, _escaped)
    blocks = ["WEBVTT", f"NOTE Speakers of {_escaped(clip_name)}, by lipspot's model {_escaped(result.model)}"]
    for turn in sorted(result.segments, key=lambda turn: turn.start):
        name = labels[turn.speaker]
        blocks.append(f"{_timestamp(turn.start)} --> {_timestamp(turn.end)}\n<v {name}>{name}</v>")
    return "\n\n".join(blocks) + "\n"


def _escaped(text: str) -> str:
    """With `>` escaped, no name can hold the `-->` that starts a cue."""
    return html.escape(one_line(text), quote=False)


def _timestamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
