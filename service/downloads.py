"""Replies that are files."""

import re
from pathlib import PurePosixPath
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from models.errors import LipspotError
from service.problems import HttpError
from worker.storage import Storage

LONGEST_STEM = 100


def stem(file_name: str | None) -> str:
    return PurePosixPath(file_name or "").stem[:LONGEST_STEM] or "clip"


def attachment(file_name: str) -> dict[str, str]:
    """Headers that make a browser save the reply, and never run it."""
    plain = re.sub(r"[^A-Za-z0-9._-]", "_", file_name)
    exact = "" if plain == file_name else f"; filename*=UTF-8''{quote(file_name, safe='')}"
    return {
        "Content-Disposition": f'attachment; filename="{plain}"{exact}',
        "Content-Security-Policy": "sandbox",
        "Cache-Control": "private, no-cache",
    }


def stored_video(request: Request, storage: Storage, key: str, *, file_name: str, media_type: str) -> Response:
    """The whole file, or the part that a `Range` header asks for."""
    size = storage.size(key)
    part = _wanted_part(request.headers.get("range", ""), size)
    start, stop = part or (0, size)
    headers = attachment(file_name) | {"Accept-Ranges": "bytes", "Content-Length": str(stop - start)}
    if part:
        headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    return StreamingResponse(storage.stream(key, start, stop), 206 if part else 200, headers, media_type)


def _wanted_part(header: str, size: int) -> tuple[int, int] | None:
    """Start and stop. RFC 9110 lets a server ignore a header that is invalid or asks for several parts."""
    match = re.fullmatch(r"bytes=([0-9]{0,20})-([0-9]{0,20})", header.strip(), re.IGNORECASE)
    first, last = match.groups() if match else ("", "")
    if not (first or last) or (first and last and int(last) < int(first)):
        return None
    start = int(first) if first else max(size - int(last), 0)
    if start >= size:
        cause = LipspotError("bad_range", f"The range starts past the end of the file, which has {size} bytes.")
        raise HttpError(416, cause, {"Content-Range": f"bytes */{size}"})
    return start, min(int(last) + 1, size) if first and last else size
