"""Every export format, behind one function."""

from typing import Literal

from models.result import Localization
from worker.exports.ava import as_ava
from worker.exports.otio import as_otio
from worker.exports.rttm import as_rttm
from worker.exports.table import as_csv
from worker.exports.vtt import as_vtt

Format = Literal["json", "rttm", "vtt", "csv", "ava", "otio"]

MEDIA_TYPES: dict[Format, str] = {
    "json": "application/json",
    "rttm": "text/plain",
    "vtt": "text/vtt",
    "csv": "text/csv",
    "ava": "text/csv",
    "otio": "application/json",
}
SUFFIXES: dict[Format, str] = {
    "json": ".json",
    "rttm": ".rttm",
    "vtt": ".vtt",
    "csv": ".csv",
    "ava": ".ava.csv",
    "otio": ".otio",
}


def export(result: Localization, format: Format, *, clip_name: str) -> str:
    """The text of the file, to be saved as UTF-8. `clip_name` is the clip's file name, with its suffix."""
    if format == "json":
        return result.model_dump_json() + "\n"
    writers = {"rttm": as_rttm, "vtt": as_vtt, "csv": as_csv, "ava": as_ava, "otio": as_otio}
    return writers[format](result, clip_name)
