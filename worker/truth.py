"""Truth files: who speaks in each frame of a clip, and where everyone's mouth is."""

from pathlib import Path

from models.errors import LipspotError
from models.evaluation import Truth
from worker.annotations import is_annotation_file

SUFFIX = ".truth.csv"
COLUMNS = ("time", "person", "speaking", "mouth_x", "mouth_y", "face_height")


def labelled_clips(folder: Path) -> dict[Path, Path]:
    """Each clip in `folder` that has a truth file, and that file."""
    files = sorted(file for file in folder.iterdir() if file.is_file())
    found = {}
    for truth in (file for file in files if file.name.endswith(SUFFIX)):
        stem = truth.name.removesuffix(SUFFIX)
        clips = [file for file in files if stem in (file.stem, file.name) and not is_annotation_file(file)]
        if len(clips) != 1:
            raise LipspotError(
                "bad_truth", f"{truth.name} needs one video named {stem} beside it, and has {len(clips)}."
            )
        found[clips[0]] = truth
    if not found:
        raise LipspotError("bad_truth", f"{folder} has no CLIP{SUFFIX} file.")
    return found


def read_truth(file: Path) -> Truth:
    raise NotImplementedError
