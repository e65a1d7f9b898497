"""With no option set, every form of a conversation gives the speakers, times and mouths of the clean file."""

import numpy as np
import pytest

from examples.synthetic import Scene, Talker, Turn
from models.model import shipped_model
from tests.media.forms import CLEAN, FORMS
from tests.media.scene import LIMITS
from worker.media.decode import DAMAGE_WARNING
from worker.media.probe import probe
from worker.pipeline import localize

CONVERSATION = Scene(
    talkers=[
        Talker("left", x=100, y=150, face_height=100),
        Talker("right", x=260, y=150, face_height=100, look=1, pitch=200),
    ],
    turns=[Turn("left", 0.5, 2.3), Turn("right", 2.7, 4.5)],
    seconds=5.6,
    width=352,
    height=264,
    fps=100,
)
SOUND_TRACKS = {"silent first track": [1], "undecodable first track": [1]}


def localized(path):
    return localize(probe(path, LIMITS), shipped_model("default"), model_name="default", limits=LIMITS)


def turns_of(result):
    """Each speaker's first start, last end, and mouth as shares of the picture."""
    turns = {}
    for speaker in result.speakers:
        own = [segment for segment in result.segments if segment.speaker == speaker.id]
        turns[speaker.id] = own[0].start, own[-1].end, speaker.x / result.video.width, speaker.y / result.video.height
    return np.array(list(turns.values()))


@pytest.fixture(scope="module")
def conversation(tmp_path_factory):
    return CONVERSATION.write(tmp_path_factory.mktemp("conversation") / "master.mp4", crf=10)


@pytest.fixture(scope="module")
def expected(conversation):
    turns = turns_of(localized(CLEAN.write(conversation, conversation.with_stem("clean"))))
    assert turns[:, 2] == pytest.approx([100 / 352, 260 / 352], abs=0.03)
    return turns


@pytest.mark.parametrize("name", FORMS)
def test_the_same_speakers_times_and_mouths(name, conversation, expected, tmp_path):
    form = FORMS[name]
    result = localized(form.write(conversation, tmp_path / "copy", CONVERSATION.seconds))
    turns = turns_of(result)
    assert turns.shape == expected.shape
    assert turns[:, :2] == pytest.approx(expected[:, :2], abs=0.12)
    assert turns[:, 2:] == pytest.approx(expected[:, 2:], abs=0.02)
    assert all(segment.speaker for segment in result.segments)
    assert result.audio_tracks == SOUND_TRACKS.get(name, [0])
    assert result.warnings == ([DAMAGE_WARNING] if form.damaged else [])
