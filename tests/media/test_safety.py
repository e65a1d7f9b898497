"""A user's file opens nothing but itself, whatever its name and its content."""

import os
import select
import shutil
import socket
import struct
from dataclasses import replace

import pytest

from models.errors import LipspotError
from tests.media.forms import FORMS
from tests.media.scene import LIMITS, frames_of, sound_of
from worker.media.probe import probe

NAMES = [
    "no extension",
    "-i",
    "concat:a.ts|b.ts",
    "pipe:0",
    "frame%03d.png",
    "100%.jpg",
    "list.m3u8",
    'it\'s [1], "a"; $(b)\\*\n.mp4',
    "встреча 会議.mp4",
    os.fsdecode(b"caf\xe9.mp4"),
]
POINTERS = {
    "hls": "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:3,\n{}\n#EXT-X-ENDLIST\n",
    "concat": "ffconcat version 1.0\nfile '{}'\n",
    "dash": '<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" '
    'type="static"><Period><AdaptationSet mimeType="video/mp4"><Representation id="1"><BaseURL>{}</BaseURL>'
    "</Representation></AdaptationSet></Period></MPD>",
}


@pytest.fixture(scope="module")
def transport_stream(master, tmp_path_factory):
    """The container that is least sure of itself, so that a name would count for most."""
    return FORMS["mpeg-ts"].write(master, tmp_path_factory.mktemp("safety") / "clip")


@pytest.mark.parametrize("name", NAMES, ids=ascii)
def test_any_name_is_only_a_name(name, transport_stream, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(transport_stream, name)
    media = probe((tmp_path / name).relative_to(tmp_path), LIMITS)
    assert len(frames_of(media)) == pytest.approx(65, abs=1)


@pytest.mark.parametrize("suffix", [".mp4", ".m3u8"])
@pytest.mark.parametrize("kind", POINTERS)
def test_a_list_of_other_files_is_not_followed(kind, suffix, transport_stream, tmp_path):
    shutil.copy(transport_stream, tmp_path / "neighbour.ts")
    upload = tmp_path / f"upload{suffix}"
    with socket.create_server(("127.0.0.1", 0)) as server:
        for target in ("neighbour.ts", f"http://127.0.0.1:{server.getsockname()[1]}/clip.ts"):
            upload.write_text(POINTERS[kind].format(target))
            with pytest.raises(LipspotError, match="not a video"):
                probe(upload, LIMITS)
            # The decoder holds by itself too, even if it were told to read the list as one.
            with pytest.raises(LipspotError):
                frames_of(replace(probe(transport_stream, LIMITS), path=upload, container=kind))
        assert not select.select([server], [], [], 0)[0], "something connected"


def box(kind, content):
    return struct.pack(">I4s", 8 + len(content), kind) + content


def pointing_to(data, name):
    """MOV boxes whose data references name another file, as those of a QuickTime reference movie do."""
    if not data:
        return b""
    size, kind = struct.unpack_from(">I4s", data)
    content = data[8:size]
    if kind in (b"moov", b"trak", b"mdia", b"minf", b"dinf"):
        content = pointing_to(content, name)
    elif kind == b"dref":
        path = f"/{name}".encode()
        record = bytes(14 + 28 + 12) + struct.pack("64p16xhh16xhh", name.encode(), 1, 1, 2, len(path)) + path
        content = struct.pack(">II", 0, 1) + box(b"alis", record + struct.pack(">hh", -1, 0))
    return box(kind, content) + pointing_to(data[size:], name)


def test_a_reference_movie_is_not_followed(master, tmp_path):
    neighbour = FORMS["mov with prores"].write(master, tmp_path / "media")
    upload = tmp_path / "upload.mov"
    upload.write_bytes(pointing_to(neighbour.read_bytes(), "media.mov"))
    with pytest.raises(LipspotError):
        probe(upload, LIMITS)
    for read in (frames_of, sound_of):
        with pytest.raises(LipspotError):
            read(replace(probe(neighbour, LIMITS), path=upload))
