import pytest

from tests.media.forms import CLEAN
from tests.media.scene import write_master


@pytest.fixture(scope="session")
def master(tmp_path_factory):
    return write_master(tmp_path_factory.mktemp("master"))


@pytest.fixture(scope="session")
def clean(master):
    return CLEAN.write(master, master.with_stem("clean"))
