"""Truth files: who speaks in each frame of a clip, and where everyone's mouth is."""

import csv
from pathlib import Path

import numpy as np

from models.errors import LipspotError
from models.evaluation import Truth
from worker.annotations import is_annotation_file

SUFFIX = ".truth.csv"
COLUMNS = ("time", "person", "speaking", "mouth_x", "mouth_y", "face_height")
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
    with file.open(encoding="utf-8-sig", errors="replace", newline="") as text:
        table = csv.DictReader(text)
        try:
            if missing := [column for column in COLUMNS if column not in (table.fieldnames or [])]:
                raise ValueError(f"the header lacks {', '.join(missing)}")
            rows = [_row(row) for row in table if any(row.values())]
            if not rows:
                raise ValueError("there are no rows")
        except (ValueError, csv.Error) as error:
            detail = f"{file.name}, line {table.line_num}: {error}. The columns are {','.join(COLUMNS)}, with commas."
            raise LipspotError("bad_truth", detail) from None
    names = np.unique([name for name, _ in rows], return_inverse=True)[1]
    numbers = np.array([values for _, values in rows])
    return Truth(times=numbers[:, 0], people=names, speaking=numbers[:, 1] == 1, places=numbers[:, 2:])


def _row(row: dict[str, str]) -> tuple[str, list[float]]:
    if None in row or None in row.values():
        raise ValueError("the row and the header differ in length")
    time, speaking, *place = values = [float(row[column]) for column in COLUMNS if column != "person"]
    if not (np.isfinite(values).all() and 0 <= time <= LATEST_SECONDS and speaking in (0, 1) and place[2] > 0):
        raise ValueError("time must be in seconds, speaking 0 or 1, and face_height above 0")
    return row["person"].strip(), values
