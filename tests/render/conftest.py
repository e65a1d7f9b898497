import pytest

from examples.synthetic.clips import CONVERSATION
from tests.exports.results import result_of
from tests.needs import ROOT
from worker.limits import Limits
from worker.media.probe import probe


@pytest.fixture(scope="session")
def clip():
    return probe(ROOT / "examples" / "conversation.mp4", Limits())


@pytest.fixture(scope="session")
def result():
    """The right answer for `clip`, so that these tests do not depend on how well a model finds it."""
    turns = [("S1", *CONVERSATION.speech("left")[0]), ("S2", *CONVERSATION.speech("right")[0])]
    places = {"S1": lambda time: CONVERSATION.mouth("left", time), "S2": lambda time: CONVERSATION.mouth("right", time)}
    return result_of(turns, seconds=8, places=places, size=(640, 360), face_height=125)
