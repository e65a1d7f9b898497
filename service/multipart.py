"""Reads a multipart body as it arrives. Each file is written once, to a path of our own, and never held in memory."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from models.errors import LipspotError

LONGEST_FIELD_BYTES = 4096
MOST_FIELDS = 64
LONGEST_FILE_NAME = 255


@dataclass
class UploadedFile:
    name: str
    """The sender's name for it, without folders. Only ever used as text."""
    path: Path
    size: int = 0


class FormReader:
    """`check` is called as a file starts and grows, with its field and that field's files so far, and may refuse."""

    def __init__(self, content_type: str, folder: Path, check: Callable[[str, list[UploadedFile]], None]) -> None:
        kind, parameters = parse_options_header(content_type)
        if kind.lower() != b"multipart/form-data" or not parameters.get(b"boundary"):
            raise LipspotError("not_multipart", "Send a multipart form, as `curl -F video=@meeting.mp4` does.")
        self.files: dict[str, list[UploadedFile]] = {}
        self.texts: dict[str, list[str]] = {}
        self.file_bytes = 0
        self._folder = folder
        self._check = check
        self._file_count = self._text_count = 0
        self._header_name = self._header_value = self._disposition = self._text = b""
        self._field = ""
        self._file: BinaryIO | None = None
        self._complete = False
        try:
            self._parser = MultipartParser(
                parameters[b"boundary"],
                {
                    "on_header_field": self._on_header_name,
                    "on_header_value": self._on_header_value,
                    "on_header_end": self._on_header_end,
                    "on_headers_finished": self._on_part_start,
                    "on_part_data": self._on_part_data,
                    "on_part_end": self._on_part_end,
                    "on_end": self._on_end,
                },
            )
        except FormParserError:
            raise _malformed() from None

    def feed(self, chunks: list[bytes]) -> None:
        try:
            for chunk in chunks:
                self._parser.write(chunk)
        except FormParserError:
            raise _malformed() from None

    def finish(self) -> None:
        if not self._complete:
            raise _malformed()

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()

    def _on_header_name(self, data: bytes, start: int, end: int) -> None:
        self._header_name += data[start:end]

    def _on_header_value(self, data: bytes, start: int, end: int) -> None:
        self._header_value += data[start:end]

    def _on_header_end(self) -> None:
        if self._header_name.lower() == b"content-disposition":
            self._disposition = self._header_value
        self._header_name = self._header_value = b""

    def _on_part_start(self) -> None:
        _, parameters = parse_options_header(self._disposition)
        self._disposition = self._text = b""
        if b"name" not in parameters:
            raise _malformed()
        self._field = parameters[b"name"].decode(errors="replace")
        if b"filename" in parameters:
            self._file_count += 1
            file = UploadedFile(_plain_name(parameters[b"filename"]), self._folder / str(self._file_count))
            self.files.setdefault(self._field, []).append(file)
            self._check(self._field, self.files[self._field])
            self._file = file.path.open("wb")

    def _on_part_data(self, data: bytes, start: int, end: int) -> None:
        if self._file:
            self.file_bytes += end - start
            self.files[self._field][-1].size += end - start
            self._check(self._field, self.files[self._field])
            self._file.write(memoryview(data)[start:end])
            return
        self._text += data[start:end]
        if len(self._text) > LONGEST_FIELD_BYTES:
            raise LipspotError(
                "invalid_request",
                f"`{self._field[:80]}` is too long for a text field. If it is a file, give it a name.",
            )

    def _on_part_end(self) -> None:
        if self._file:
            self.close()
            return
        self._text_count += 1
        if self._text_count > MOST_FIELDS:
            raise LipspotError("invalid_request", f"The form has more than {MOST_FIELDS} text fields.")
        if self._text:  # A browser sends a field that was left blank.
            self.texts.setdefault(self._field, []).append(self._text.decode(errors="replace"))

    def _on_end(self) -> None:
        self._complete = True


def _plain_name(sent: bytes) -> str:
    # Browsers and curl send a quotation mark as %22.
    name = sent.decode(errors="replace").replace("%22", '"').replace("\\", "/").rpartition("/")[2]
    return (
        "".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in name)[-LONGEST_FILE_NAME:]
        or "clip"
    )


def _malformed() -> LipspotError:
    return LipspotError("bad_upload", "The multipart body is malformed or cut short. Send it again.")
