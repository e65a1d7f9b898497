import json

import pytest

from models.errors import LipspotError
from tests.media.forms import CLEAN
from tests.media.scene import LIMITS, write_master
from worker.annotations import read_annotations
from worker.media.probe import probe


@pytest.fixture(scope="session")
def master(tmp_path_factory):
    return write_master(tmp_path_factory.mktemp("annotated"))


@pytest.fixture(scope="session")
def media(master):
    return probe(CLEAN.write(master, master.with_stem("talk")), LIMITS)


@pytest.fixture(scope="session")
def read(media, tmp_path_factory):
    """Read one file's content, as bytes, text or JSON data, for clips of the given names."""
    path = tmp_path_factory.mktemp("annotations") / "upload"

    def read(content, *, name="boxes", clips=("talk.mp4",), media=media, limits=LIMITS):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_annotations({name: path}, dict.fromkeys(clips, media), limits)

    return read


@pytest.fixture(scope="session")
def refusal(read):
    def refusal(content, code="bad_annotation", **options):
        with pytest.raises(LipspotError) as caught:
            read(content, **options)
        assert caught.value.code == code
        return caught.value.detail

    return refusal
