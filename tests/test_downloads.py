"""Where the detectors' weights come from."""

import hashlib
from dataclasses import replace

import pytest

from models.errors import LipspotError
from worker import faces, overlap


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The file that stands for the published one. It is missing until a test writes it."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    published = {"url": (tmp_path / "published").as_uri(), "sha256": hashlib.sha256(b"weights").hexdigest()}
    for detector in faces, overlap:
        monkeypatch.delenv(detector.WEIGHTS.variable, raising=False)
        monkeypatch.setattr(detector, "WEIGHTS", replace(detector.WEIGHTS, **published))
    return tmp_path / "published"


def has_yuface(monkeypatch, installed):
    monkeypatch.setattr(faces.importlib.util, "find_spec", lambda _name: installed or None)


def test_the_file_is_fetched_once(hub):
    hub.write_bytes(b"weights")
    first = faces.face_model_file()
    hub.unlink()
    assert faces.face_model_file() == first and first.read_bytes() == b"weights"


def test_a_file_with_another_checksum_is_not_used(hub, monkeypatch):
    hub.write_bytes(b"something else")
    has_yuface(monkeypatch, False)
    with pytest.raises(LipspotError, match="set LIPSPOT_FACE_MODEL"):
        faces.face_model_file()


def test_with_yuface_a_hub_that_failed_is_not_asked_at_every_start(hub, monkeypatch):
    has_yuface(monkeypatch, True)
    assert faces.face_model_file() is None
    hub.write_bytes(b"weights")
    assert faces.face_model_file() is None


def test_without_yuface_the_hub_is_asked_again(hub, monkeypatch):
    has_yuface(monkeypatch, False)
    with pytest.raises(LipspotError):
        faces.face_model_file()
    hub.write_bytes(b"weights")
    assert faces.face_model_file().read_bytes() == b"weights"


def test_a_missing_overlap_detector_is_logged_with_where_to_get_it(hub, caplog):
    assert overlap.overlap_detector.__wrapped__() is None
    assert f"download {hub.as_uri()} and set LIPSPOT_OVERLAP_MODEL" in caplog.text
