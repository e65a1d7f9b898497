"""Every error reply, as `application/problem+json` (RFC 9457) with a `code`."""

import json
import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from models.errors import LipspotError
from worker.jobs.faults import DATABASE_ERRORS, STORAGE_ERRORS, explain

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
RETRY_SECONDS = 5
MOST_COMPLAINTS = 5

# Any other code is a fault in what was sent: 422.
STATUSES = {
    "bad_upload": 400,
    "unauthorized": 401,
    "foreign_host": 403,
    "foreign_origin": 403,
    "job_not_found": 404,
    "model_not_found": 404,
    "upload_stalled": 408,
    "job_finished": 409,
    "model_exists": 409,
    "model_is_shipped": 409,
    "no_result": 409,
    "wrong_kind": 409,
    "file_missing": 410,
    "video_expired": 410,
    "too_large": 413,
    "too_many_files": 413,
    "not_multipart": 415,
    "queue_full": 429,
    "internal_error": 500,
    "database_unavailable": 503,
    "not_ready": 503,
    "storage_unavailable": 503,
    "disk_full": 507,
}
HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": str(RETRY_SECONDS)},
    503: {"Retry-After": str(RETRY_SECONDS)},
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str = Field(examples=["Unprocessable Entity"])
    status: int = Field(examples=[422])
    code: str = Field(description="Stable; for programs.", examples=["no_audio"])
    detail: str = Field(description="The cause and the cure.", examples=["The video has no sound track."])


PROBLEM_RESPONSES: dict[int | str, dict[str, Any]] = {
    statuses: {"description": description, "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
    for statuses, description in {"4XX": "The request is refused.", "5XX": "The server can't do it now."}.items()
}


class HttpError(HTTPException):
    """An error with a status or headers of its own. FastAPI also lets this kind through while it reads a body."""

    def __init__(self, status: int, cause: LipspotError, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status, cause.detail, headers)
        self.code = cause.code


def problem(error: LipspotError, status: int | None = None, headers: Mapping[str, str] | None = None) -> Response:
    status = status or STATUSES.get(error.code, 422)
    body = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "code": error.code,
        "detail": error.detail,
    }
    # json.dumps escapes what UTF-8 can't hold, such as half of a surrogate pair quoted from the request.
    return Response(json.dumps(body), status, {**HEADERS.get(status, {}), **(headers or {})}, MEDIA_TYPE)


def answer_errors(app: FastAPI) -> None:
    expected = (LipspotError, HTTPException, RequestValidationError, ClientDisconnect, OSError)
    for kind in (*expected, *DATABASE_ERRORS, *STORAGE_ERRORS, Exception):
        app.add_exception_handler(kind, _answer)


async def _answer(request: Request, error: Exception) -> Response:
    match error:
        case LipspotError():
            return problem(error)
        case HttpError():
            return problem(LipspotError(error.code, error.detail), error.status_code, error.headers)
        case HTTPException():
            code = HTTPStatus(error.status_code).name.lower()
            return problem(LipspotError(code, f"{error.detail}. See /docs."), error.status_code, error.headers)
        case RequestValidationError():
            complaints = [_complaint(each) for each in error.errors()[:MOST_COMPLAINTS]]
            return problem(LipspotError("invalid_request", " ".join(complaints)))
        case ClientDisconnect():
            return problem(LipspotError("bad_upload", "The connection closed before the upload was complete."))
    cause = explain(error)
    log.error("%s %r: %s: %r", request.method, request.url.path, cause.code, error)
    return problem(cause)


def _complaint(error: Mapping[str, Any]) -> str:
    if isinstance(error.get("input"), bytes):
        return "Send JSON, with the header `Content-Type: application/json`."
    field = ".".join(str(part)[:80] for part in error["loc"][1:]) or error["loc"][0]
    return f"`{field}`: {error['msg'].removeprefix('Value error, ').rstrip('.')}."
