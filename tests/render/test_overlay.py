import itertools

import numpy as np
import pytest

from models.naming import with_names
from models.trail import trails
from tests.exports.results import result_of
from worker.render.contours import isocontours
from worker.render.frame import Frame
from worker.render.lettering import legible
from worker.render.overlay import Overlay

RESULT = result_of([("S1", 0, 3), (None, 5, 7), ("S2", 8, 10)])
YS, XS = (np.mgrid[:36, :64] + 0.5) * 20
GREY = 110


def hill(x, y, height=50):
    return (height * np.exp(-((XS - x) ** 2 + (YS - y) ** 2) / 40**2)).astype(np.float32)


def marks(result, time, likelihood=0 * XS):
    frame = Frame(1280, 720)
    frame.bytes.fill(GREY)
    return Overlay(result, itertools.repeat(likelihood)).draw(frame, time).planes[0] != GREY


def test_contours_ring_the_peak_ever_closer():
    rings = [ring for [ring] in isocontours(hill(610, 250), RESULT.video, faces=None)]
    assert all(ring.mean(axis=0) == pytest.approx((610, 250), abs=1) for ring in rings)
    assert (np.diff([np.ptp(ring[:, 0]) for ring in rings]) < 0).all()


def test_with_faces_a_higher_peak_elsewhere_is_left_out():
    face = trails(RESULT)["S1"].at(1).face
    rings = [ring for [ring] in isocontours(hill(300, 300) + hill(700, 600, 500), RESULT.video, faces=[face])]
    assert all(ring.mean(axis=0) == pytest.approx((300, 300), abs=8) for ring in rings)


def test_faint_evidence_gets_no_contours():
    assert not any(isocontours(hill(610, 250, height=0.5), RESULT.video, faces=None))


def test_the_cross_is_shown_in_speech_only():
    assert marks(RESULT, 1)[300, 292:309].all()
    assert not marks(RESULT, 4, hill(300, 300))[250:330, 250:350].any()


def test_a_window_is_not_drawn_over_another_shot():
    assert not marks(RESULT.model_copy(update={"cuts": [1.1]}), 1.2)[300, 292:309].any()


def test_an_offscreen_voice_gets_a_caption():
    assert marks(RESULT, 6)[620:].any() and not marks(RESULT, 4)[620:].any()


@pytest.mark.parametrize("name", ["Zoë Łukasz", "Дмитрий", "田中", "שרה", "%{x}\\", "\u200b", "W" * 100])
def test_any_name_is_drawn_inside_the_picture(name):
    at_the_edge = result_of([("S1", 0, 1)], places={"S1": (1275, 715)})
    rows, columns = np.nonzero(marks(with_names(at_the_edge, {"S1": name}), 5))
    assert np.ptp(rows) >= 30 and 20 < np.ptp(columns) < 700


def test_letters_that_the_font_lacks_are_not_drawn_as_question_marks():
    assert legible("Zoë Nguyễn? 🎤") == "Zoë Nguyen?"
    assert np.array_equal(marks(with_names(RESULT, {"S1": "田中"}), 1), marks(RESULT, 1))
