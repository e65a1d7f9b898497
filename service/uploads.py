"""Receives a form with files, within the limits, as a pydantic model.

    class Form(UploadForm):
        video: File

    @router.post("/route", openapi_extra=Form.openapi())
    async def route(upload: UploadDep) -> ...:
        form = await upload.receive(Form)
        media = await upload.probe(form.video)

FastAPI's own forms would copy each file twice, and read it all before any check.
"""

from collections.abc import AsyncIterator
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_origin

import anyio
from fastapi import Depends, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, PlainValidator, ValidationError, WithJsonSchema

from models.errors import LipspotError
from service.dependencies import BackendDep
from service.guard import allow_body
from service.multipart import FormReader, UploadedFile
from worker.limits import Limits
from worker.media import refusals
from worker.media.probe import Media, probe

BATCH_BYTES = 1 << 20
PART_HEADER_BYTES = 1024
STALL_SECONDS = 120


def _require_file(value: object) -> UploadedFile:
    if isinstance(value, UploadedFile):
        return value
    raise ValueError(
        "Send one file here" if isinstance(value, list) else "This must be a file: with curl, put @ before its path"
    )


File = Annotated[
    UploadedFile,
    PlainValidator(_require_file),
    WithJsonSchema({"type": "string", "format": "binary", "contentMediaType": "application/octet-stream"}),
]


class UploadForm(BaseModel):
    # A misspelt option would otherwise give a result for the default one.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @classmethod
    def openapi(cls) -> dict[str, Any]:
        return {
            "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": cls.model_json_schema()}}}
        }

    @classmethod
    def repeats(cls, field: str) -> bool:
        return field in cls.model_fields and get_origin(cls.model_fields[field].annotation) is list

    @classmethod
    def check_size(cls, field: str, file: UploadedFile, limits: Limits) -> None:
        """Called as a file grows. A form refuses here what passes a limit of its own."""


Form = TypeVar("Form", bound=UploadForm)


class Upload:
    """The files are removed when the route returns, unless they have been moved."""

    def __init__(self, request: Request, folder: Path, limits: Limits) -> None:
        self._request = request
        self._folder = folder
        self._limits = limits

    async def receive(self, form: type[Form]) -> Form:
        limits = self._limits
        most_parts = 2 * limits.max_training_clips if any(map(form.repeats, form.model_fields)) else 0
        allow_body(
            self._request, limits.max_upload_bytes + (most_parts + 64) * PART_HEADER_BYTES, refusals.too_large(limits)
        )

        def check(field: str, files: list[UploadedFile]) -> None:
            if field not in form.model_fields:
                known = ", ".join(f"`{name}`" for name in form.model_fields)
                raise LipspotError("invalid_request", f"This form has no field `{field[:80]}`. It has {known}.")
            if len(files) > 1 and not form.repeats(field):
                raise LipspotError("invalid_request", f"`{field}` takes one file. Send a request for each.")
            if len(files) > limits.max_training_clips:
                raise LipspotError(
                    "too_many_files",
                    f"`{field}` has more than {limits.max_training_clips} files. "
                    "Send fewer, or raise LIPSPOT_MAX_TRAINING_CLIPS.",
                )
            if reader.file_bytes > limits.max_upload_bytes:
                raise refusals.too_large(limits)
            form.check_size(field, files[-1], limits)

        with closing(FormReader(self._request.headers.get("content-type", ""), self._folder, check)) as reader:
            async for chunks in self._batches():
                await anyio.to_thread.run_sync(reader.feed, chunks)
            reader.finish()
        return _validate(form, reader)

    async def probe(self, file: UploadedFile) -> Media:
        """Look into a clip, or refuse it."""
        return await anyio.to_thread.run_sync(probe, file.path, self._limits, limiter=self._request.app.state.probes)

    async def _batches(self) -> AsyncIterator[list[bytes]]:
        """Chunks are small, and a trip to another thread for each would cost more than writing it."""
        batch, size = [], 0
        stream = self._request.stream()
        while chunk := await _next_chunk(stream):
            batch.append(chunk)
            size += len(chunk)
            if size >= BATCH_BYTES:
                yield batch
                batch, size = [], 0
        yield batch


async def _next_chunk(stream: AsyncIterator[bytes]) -> bytes:
    """Empty at the end. A client whose network is gone says no goodbye, and its part of a file must not stay."""
    with anyio.move_on_after(STALL_SECONDS):
        return await anext(stream, b"")
    raise LipspotError("upload_stalled", f"No part of the upload came for {STALL_SECONDS} seconds. Send it again.")


def _validate(form: type[Form], reader: FormReader) -> Form:
    values: dict[str, object] = {}
    for field in {**reader.texts, **reader.files}:
        sent = [*reader.texts.get(field, []), *reader.files.get(field, [])]
        values[field] = sent if form.repeats(field) or len(sent) > 1 else sent[0]
    try:
        return form.model_validate(values)
    except ValidationError as error:
        raise RequestValidationError([{**each, "loc": ("body", *each["loc"])} for each in error.errors()]) from None


async def _upload(request: Request, backend: BackendDep) -> AsyncIterator[Upload]:
    with backend.scratch.folder() as folder:
        yield Upload(request, folder, backend.limits)


UploadDep = Annotated[Upload, Depends(_upload, scope="function")]
