import pytest

from models.model import shipped_model
from tests.service.fixtures import any_api, api, bucket, clip, cluster, gate, open_api, postgres  # noqa: F401
from worker.limits import Limits
from worker.media.probe import probe
from worker.pipeline import localize


@pytest.fixture(scope="session")
def expected(clip):  # noqa: F811
    """The clip's result with no queue and no fault."""
    result = localize(probe(clip, Limits()), shipped_model("default"), model_name="default", limits=Limits())
    return result.model_dump(mode="json")
