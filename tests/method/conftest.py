import pytest

from benchmarks.composing import localized
from models.model import shipped_model


@pytest.fixture
def localize(tmp_path):
    """The result for a drawn scene."""

    def run(scene, *, model="default", search="auto"):
        return localized(scene.write(tmp_path / "scene.mp4"), shipped_model(model), search)

    return run
