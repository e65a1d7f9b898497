"""Whether a recording broke off, for the containers in which ffmpeg takes a sudden end for a proper one."""

from pathlib import Path
from typing import BinaryIO

PACKET_BYTES = {"mpegts": (188, 192, 204), "dv": (120_000, 144_000)}
FLV_TAG_HEADER_BYTES = 11


def broke_off(path: Path, container: str) -> bool:
    size = path.stat().st_size
    if container in PACKET_BYTES:
        return all(size % packet for packet in PACKET_BYTES[container])
    with path.open("rb") as file:
        if container == "flv":
            # Each tag is followed by its own length, which its header gives too.
            length = _number(file, size - 4, 4)
            return length > size - 4 or _number(file, size - 3 - length, 3) != length - FLV_TAG_HEADER_BYTES
        if container == "mxf":
            # The header says where the footer is, after a 16-byte key, a BER length and 24 bytes of other fields.
            length_bytes = max(_number(file, 16, 1) - 127, 1)
            return _number(file, 16 + length_bytes + 24, 8) >= size
    return False


def _number(file: BinaryIO, offset: int, size: int) -> int:
    file.seek(offset)
    return int.from_bytes(file.read(size))
