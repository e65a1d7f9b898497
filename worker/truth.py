"""Truth files: who speaks in each frame of a clip, and where everyone's mouth is."""

import unicodedata
from pathlib import Path

import numpy as np

from models.errors import LipspotError
from models.evaluation import Truth
from worker.annotations import is_annotation_file
from worker.annotations.entries import problem
from worker.annotations.files import decoded
from worker.annotations.table import Layout, Row, read_rows

SUFFIX = ".truth.csv"
COLUMNS = "time", "person", "speaking", "x", "y", "face_height"
LAYOUT = Layout(
    texts=("person",),
    numbers=("time", "speaking", "x", "y", "face_height"),
    pixels=("x", "y", "face_height"),
    required=COLUMNS,
    telling=COLUMNS,
    other_names={},
    no_header="this is not a CSV with the columns time, person, speaking, mouth_x, mouth_y and face_height",
)
LATEST_SECONDS = 1e6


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
    try:
        rows = list(read_rows(decoded(file.read_bytes()), file.name, LAYOUT))
        if not rows:
            raise problem(file.name, "there are no rows")
        numbers = np.array([_numbers(row) for row in rows])
    except LipspotError as error:
        raise LipspotError("bad_truth", error.detail) from None
    labels = [unicodedata.normalize("NFKC", row.cells["person"]).casefold() for row in rows]
    people = np.unique(labels, return_inverse=True)[1]
    return Truth(times=numbers[:, 0], people=people, speaking=numbers[:, 1] == 1, places=numbers[:, 2:])


def _numbers(row: Row) -> list[float]:
    time, speaking, _, _, face_height = numbers = [row.number(column) for column in LAYOUT.numbers]
    if not (row.cells["person"] and 0 <= time <= LATEST_SECONDS and speaking in (0, 1) and face_height > 0):
        raise problem(row.where, "it needs a person, time in seconds, speaking as 0 or 1, and a face_height above 0")
    return numbers
