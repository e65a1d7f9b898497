"""Every form of the scene decodes to the same picture and sound, at the same times."""

import numpy as np
import pytest

from tests.media.forms import FORMS
from tests.media.scene import HEIGHT, LIMITS, SECONDS, WIDTH, drawn, frames_of, sound_of, time_heard, time_shown
from worker.media.decode import DAMAGE_WARNING, SAMPLE_RATE
from worker.media.probe import probe

# Some containers start their clock with the sound codec's lead-in, which makes both streams a little later.
LEAD_IN = 0.05


@pytest.mark.parametrize("name", FORMS)
def test_picture_and_sound_keep_their_times_and_places(name, master, tmp_path):
    form = FORMS[name]
    media = probe(form.write(master, tmp_path / "copy"), LIMITS)
    assert media.fps == pytest.approx(form.fps, rel=1e-4)
    assert media.interlaced == form.interlaced
    assert media.width / media.height == pytest.approx(WIDTH / HEIGHT, abs=0.01)
    assert not form.scale or media.width == pytest.approx(WIDTH, abs=1)
    assert form.damaged or media.duration == pytest.approx(SECONDS, abs=0.2)
    assert media.picture_start == pytest.approx(form.picture_from, abs=LEAD_IN)

    warnings = []
    rate = 2 * media.fps if media.interlaced else media.fps
    frames, sound = frames_of(media, rate=rate, warnings=warnings), sound_of(media, warnings=warnings)
    assert warnings == ([DAMAGE_WARNING] if form.damaged else [])
    for seconds in (len(frames) / rate, len(sound) / SAMPLE_RATE):
        assert SECONDS - (0.8 if form.ends_early else 0.1) <= seconds <= SECONDS + 0.1

    moments = np.array([form.sound_from + 0.1, 1.3, len(sound) / SAMPLE_RATE - 0.25])
    heard, likeness = np.transpose([time_heard(sound, moment) for moment in moments])
    assert likeness.min() > 0.9
    assert 0.04 < sound[SAMPLE_RATE:].std() < 0.15
    sound_delay = np.median(moments - heard)
    assert moments - heard == pytest.approx(sound_delay, abs=0.011)
    assert -0.005 < sound_delay < LEAD_IN

    due = (np.arange(len(frames)) / rate - sound_delay).clip(form.picture_from)
    late = (due - [time_shown(frame) for frame in frames])[: -2 if form.damaged else None]
    nearest = 0.5 / rate + 0.011  # The master's own frames are 0.01 s apart.
    assert np.abs(late).max() <= nearest + form.held_seconds
    assert abs(np.median(late)) <= nearest

    still_part = np.s_[100:]
    assert np.abs(frames[len(frames) // 2][still_part] - drawn(0)[still_part].astype(float)).mean() < 3
