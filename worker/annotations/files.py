"""Tell an annotation file's format from its content, and hand it to its reader."""

import json
import re
import zipfile
import zlib
from pathlib import Path

from models.errors import LipspotError
from worker.annotations.cvat import read_cvat
from worker.annotations.entries import Entry, problem
from worker.annotations.label_studio import is_label_studio, read_label_studio
from worker.annotations.plain_json import json_items, read_plain_json
from worker.annotations.spreadsheet import read_spreadsheet
from worker.limits import Limits

ZIP_SIGNATURE = b"PK\x03\x04"
HEAD_BYTES = 2048
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19\uffff]")
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


def is_annotation_file(path: Path) -> bool:
    """Whether a file is text or a zip, as annotations are and videos are not."""
    try:
        head = _head(path) if path.is_file() else b""
    except OSError:
        return False
    is_text = head[:1] not in (b"", b"\0") and not CONTROL_CHARACTER.search(decoded(head))
    return is_text or head.startswith(ZIP_SIGNATURE)


def read_entries(name: str, path: Path, limits: Limits) -> list[Entry]:
    if _head(path).startswith(ZIP_SIGNATURE):
        entries = [entry for member, xml in _unzip(name, path, limits).items() for entry in read_cvat(xml, member)]
    elif path.stat().st_size > limits.max_annotation_bytes:
        raise _too_large(name, limits)
    else:
        entries = _read_text(name, path.read_bytes())
    if not entries:
        raise problem(name, "it has no mouth boxes")
    return entries


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def decoded(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")


def _read_text(name: str, data: bytes) -> list[Entry]:
    text = decoded(data)
    start = text.lstrip()[:1]
    if not start:
        raise problem(name, "the file is empty")
    if start == "<":
        return read_cvat(data, name)
    if start in "{[":
        items = json_items(text, name)
        return read_label_studio(items, name) if is_label_studio(items) else list(read_plain_json(items, name))
    return read_spreadsheet(text, name)


def _unzip(name: str, path: Path, limits: Limits) -> dict[str, bytes]:
    """The XML files of a CVAT export, by the names that errors give them. Its images may be of any size."""
    try:
        with zipfile.ZipFile(path) as archive:
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                raise problem(name, "this is an office document. Save the sheet as CSV UTF-8")
            members = [each for each in archive.infolist() if re.search(r"(^|/)[^./][^/]*\.xml$", each.filename)]
            if not members:
                raise problem(name, "the zip holds no XML. Export it from CVAT as 'CVAT for video 1.1'")
            if sum(member.file_size for member in members) > limits.max_annotation_bytes:
                raise _too_large(name, limits)
            if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
                raise problem(name, "the zip is packed in an unusual way. Unzip it, and give the XML")
            # Reading a set amount, since a zip may understate its sizes.
            return {
                name if len(members) == 1 else f"{name}, {member.filename}": archive.open(member).read(
                    member.file_size + 1
                )
                for member in members
            }
    except ZIP_ERRORS:
        raise problem(name, "the zip is damaged, or locked with a password") from None


def _too_large(name: str, limits: Limits) -> LipspotError:
    limit = f"the limit of {limits.max_annotation_bytes:,} bytes"
    return problem(name, f"it is over {limit}. Split it, or raise LIPSPOT_MAX_ANNOTATION_BYTES", code="too_large")
