"""Mouth annotations for training, in the forms that people have them."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from models.annotation import Annotation
from models.errors import LipspotError
from worker.annotations.files import is_annotation_file, read_entries
from worker.annotations.matching import match_clips
from worker.annotations.placing import Clip
from worker.limits import Limits
from worker.media.probe import Media

__all__ = ["is_annotation_file", "read_annotations"]


def read_annotations(files: Mapping[str, Path], clips: Mapping[str, Media], limits: Limits) -> list[Annotation]:
    """One annotation for each mouth, in the order of `clips`. The keys are the names that the user knows.

    Raises `LipspotError` with the file and the entry of the first fault, or the clips that have no annotation.
    """
    if max(len(files), len(clips)) > limits.max_training_clips:
        raise LipspotError(
            "too_many_files",
            f"A training takes up to {limits.max_training_clips} clips, and as many annotation files. "
            "Use fewer, or raise LIPSPOT_MAX_TRAINING_CLIPS.",
        )
    entries = [(name, entry) for name, path in files.items() for entry in read_entries(name, path, limits)]
    by_clip = defaultdict(list)
    for (_, entry), clip in zip(entries, match_clips(entries, clips), strict=True):
        by_clip[clip].append(entry)
    return [each for name, media in clips.items() for each in Clip(name, media, limits).annotations(by_clip[name])]
