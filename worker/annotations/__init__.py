"""Mouth annotations for training, in the forms that people have them."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from models.annotation import Annotation
from worker.limits import Limits
from worker.media.probe import Media


def is_annotation_file(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(64).lstrip()[:1] in (b"{", b"[")


def read_annotations(files: Mapping[str, Path], clips: Mapping[str, Media], limits: Limits) -> list[Annotation]:
    found = []
    for path in files.values():
        data = json.loads(path.read_bytes())
        for entry in data if isinstance(data, list) else [data]:
            boxes = entry["mouth"] if isinstance(entry["mouth"], list) else [entry["mouth"]]
            found.append(
                Annotation(
                    next(name for name in clips if Path(name).name == entry["clip"]),
                    np.array([box.get("time", 0) for box in boxes], float),
                    np.array([[box[key] for key in ("x", "y", "width", "height")] for box in boxes], float),
                    entry.get("eye_distance"),
                    tuple(map(tuple, entry["speech"])) if "speech" in entry else None,
                    entry.get("talker"),
                )
            )
    return found
