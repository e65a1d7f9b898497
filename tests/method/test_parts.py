"""Properties of the method's parts."""

from itertools import pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models import grid, lips, offsets
from models.arrays import STEP_RATE, runs
from models.canonical import Moments, canonical_pairs, held_out_share
from models.flow import denoised, flow
from models.mixture import Mixture
from models.model import shipped_model
from models.result import Video
from models.sound import SAMPLE_RATE, analyse
from models.steps import step_count, to_steps
from models.summary import summarise
from models.timeline import Peak, Presence, Timeline
from models.turns import Hearing, follow_floor
from models.windowing import window_spans

seeds = st.integers(0, 2**32 - 1)


def texture(size):
    noise = np.random.default_rng(0).uniform(0, 255, (size, size)).astype(np.float32)
    return cv2.normalize(cv2.GaussianBlur(noise, (0, 0), 2), None, 30, 220, cv2.NORM_MINMAX)


def moved(image, *, upper, lower):
    """With each half moved down by so many pixels."""
    rows, columns = np.mgrid[: len(image), : len(image)].astype(np.float32)
    shift = np.where(rows < len(image) / 2, upper, lower).astype(np.float32)
    return cv2.remap(image, columns, rows - shift, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT).astype(np.uint8)


@pytest.mark.parametrize(("upper", "lower"), [(-0.3, 0.5), (0.3, -0.5), (0.5, 0.5)])
def test_the_flow_difference_is_positive_when_a_mouth_opens_and_ignores_a_nod(upper, lower):
    patch, picture = texture(lips.PATCH), texture(132)
    at_face = lips.describe(np.array([moved(patch, upper=0, lower=0), moved(patch, upper=upper, lower=lower)]))
    on_grid = grid.describe(*(denoised(moved(picture, upper=a, lower=b)) for a, b in [(0, 0), (upper, lower)]))
    assert at_face[0, 1] * lips.PIXELS_PER_FACE == pytest.approx(lower - upper, abs=0.15)
    assert on_grid[1][16, 16] * grid.FACE_HEIGHT == pytest.approx(lower - upper, abs=0.15)


def test_a_plain_backdrop_that_flickers_has_no_flow():
    right, down = flow(*(denoised(np.full((40, 40), grey, np.uint8)) for grey in (100, 104)), pool=lambda x: x)
    assert np.abs([right, down]).max() < 1e-3


@given(seeds, st.floats(8, 120), st.integers(0, 500), st.integers(30, 200))
def test_steps_keep_the_motion_of_any_frame_rate(seed, rate, first_frame, frames):
    changes = np.zeros((frames + 20, 2), np.float32)
    changes[10:-10] = np.random.default_rng(seed).normal(size=(frames, 2))
    first, steps = to_steps(changes, first_frame=first_frame, rate=rate)
    assert first / STEP_RATE == pytest.approx(first_frame / rate, abs=0.021)
    assert steps.sum(axis=0) == pytest.approx(changes.sum(axis=0), abs=1e-3)


@given(st.floats(0.04, 60), st.floats(0.5, 30), st.sets(st.integers(1, 1500), max_size=8))
def test_no_window_draws_on_two_shots(seconds, window, cuts):
    cuts = sorted(cut for cut in cuts if cut < step_count(seconds))
    spans = window_spans(window=window, seconds=seconds, cuts=cuts)
    assert spans[0].start == 0
    assert 0 <= seconds - spans[-1].end < window / 3
    for span in spans:
        assert span.steps[0] <= span.central[0] < span.central[1] <= span.steps[1] <= step_count(seconds)
        assert not any(span.steps[0] < cut < span.steps[1] for cut in cuts)


@given(st.lists(st.booleans()))
def test_runs_cover_exactly_the_true_values(flags):
    covered = [index for start, end in runs(np.array(flags, bool)) for index in range(start, end)]
    assert covered == [index for index, flag in enumerate(flags) if flag]


@given(seeds, st.integers(1, 5), st.floats(0.01, 30))
def test_the_floor_is_a_probability_and_never_an_absent_persons(seed, people, strength):
    random = np.random.default_rng(seed)
    synchrony, motion = strength * random.uniform(-1, 1, (2, 80, people))
    present = random.random((80, people)) < 0.8
    hearing = Hearing(random.random(80) < 0.7, *random.random((2, 80)))
    heights = present * random.uniform(20, 300, people)
    floor = follow_floor(synchrony, motion, hearing, face_heights=heights, mismatch=0.1)
    assert floor.leading.sum(axis=1) + floor.offscreen == pytest.approx(np.ones(80))
    assert (floor.speaking >= 0).all() and (floor.speaking <= 1 + 1e-9).all()
    assert not floor.speaking[~present].any()


def speech(steps, *, two_voices=0.0, new_voice=0.0):
    return Hearing(np.ones(steps, bool), np.zeros(steps) + two_voices, np.zeros(steps) + new_voice)


@pytest.mark.parametrize(("two_voices", "motion", "speaks"), [(1, 0, True), (0, 0, False), (1, -0.4, False)])
def test_a_second_speaker_needs_a_second_voice_and_a_moving_mouth(two_voices, motion, speaks):
    synchrony, motions = np.tile([0.1, -0.03], (75, 1)), np.tile([0, motion], (75, 1))
    hearing = speech(75, two_voices=two_voices)
    floor = follow_floor(synchrony, motions, hearing, face_heights=np.ones((75, 2)), mismatch=0.1)
    assert (floor.speaking[37] > 0.5).tolist() == [True, speaks]


def test_where_the_lips_leave_it_open_the_floor_changes_with_the_voice():
    synchrony = np.repeat([[0.3, -0.3], [0, 0], [-0.3, 0.3]], 40, axis=0)
    hearing = speech(120, new_voice=np.arange(120) == 47)
    floor = follow_floor(synchrony, 0 * synchrony, hearing, face_heights=np.ones((120, 2)), mismatch=0.1)
    assert floor.leading.argmax(axis=1).tolist() == [0] * 47 + [1] * 73


def test_a_window_inside_a_segment_goes_to_a_speaker_though_someone_else_peaks():
    sure = np.ones(50, np.float32)
    talker = Presence(0, 0, np.full((50, 2), 10.0), sure, sure)
    peaks = [Peak(1, 90, 10, 3.0, 0.3), Peak(0, 10, 10, 1.0, 0.7)]
    timeline = Timeline(2.0, [], sure > 0, 0 * sure, [talker], [peaks], None, {}, silence_by_majority=False)
    video = Video(width=100, height=100, duration=2, fps=25)
    options = {"model": "default", "search": "auto", "audio_tracks": [0], "warnings": []}
    [window] = summarise(timeline, video=video, analysed=(100, 100), window=2, **options).windows
    assert (window.state, window.speaker, window.x) == ("speech", "S1", 10)


def test_only_the_pair_that_is_really_correlated_holds_up():
    random = np.random.default_rng(0)
    folds = [Moments() for _ in range(4)]
    for fold in folds:
        rows = random.standard_normal((300, 40))
        rows[:, -1] += rows[:, 3]
        fold.add(rows, weight=1)
    audio, visual = canonical_pairs(sum(folds, Moments()), visual_inputs=10, pairs=2)
    assert (np.abs(audio[:, 0]).argmax(), np.abs(visual[:, 0]).argmax()) == (3, 9)
    real, chance = held_out_share(folds, visual_inputs=10, pairs=2)
    assert real > 0.9 and chance < 0.3


def test_with_no_evidence_the_voice_is_not_given_to_someone_far_behind():
    nothing, heights = np.zeros((50, 2)), np.tile([400.0, 40.0], (50, 1))
    floor = follow_floor(nothing, nothing, speech(50), face_heights=heights, mismatch=0.1)
    assert floor.leading[:, 1].max() < 0.05


def test_a_person_shares_the_files_offset_unless_their_lips_say_otherwise():
    def peaked(seconds, height):
        return height * np.exp(-(((offsets.SECONDS - seconds) / 0.04) ** 2))

    shared, own = offsets.estimate([peaked(0.1, 40), peaked(0.1, 30), peaked(-0.3, 2), peaked(-0.3, 40)])
    assert [shared.seconds, *(round(one.best_seconds, 2) for one in own)] == [0.1, 0.1, 0.1, 0.1, -0.3]


@given(st.lists(st.integers(0, 10 * SAMPLE_RATE), max_size=4))
def test_sound_is_the_same_however_it_arrives(edges):
    samples = np.random.default_rng(0).normal(0, 0.1, 10 * SAMPLE_RATE).astype(np.float32)
    whole, pieces = analyse([samples]), analyse(samples[a:b] for a, b in pairwise([0, *sorted(edges), len(samples)]))
    assert np.array_equal(whole.power, pieces.power) and np.array_equal(whole.voice, pieces.voice)


def test_a_long_sound_has_the_same_features_in_pieces(monkeypatch):
    sound = analyse([np.random.default_rng(0).normal(0, 0.1, 40 * SAMPLE_RATE).astype(np.float32)])
    features = shipped_model("default").at_faces.features
    whole = features.audio(sound)
    monkeypatch.setattr("models.arrays.PIECE_ROWS", 700)
    assert features.audio(sound) == pytest.approx(whole, abs=1e-4)


@pytest.mark.parametrize("covariance", ["diag", "full"])
def test_a_mixture_is_a_density_and_its_independent_twin_has_the_same_marginals(covariance):
    samples = np.random.default_rng(0).multivariate_normal([0, 1], [[1, 0.7], [0.7, 1]], 2000)
    mixture = Mixture.fit(samples, components=4, covariance=covariance)
    axis = np.arange(-8, 8, 0.1)
    points = np.stack(np.meshgrid(axis, axis), axis=-1)
    joint, independent = (np.exp(one.log_density(points)) * 0.01 for one in (mixture, mixture.independent()))
    assert joint.sum() == pytest.approx(1, abs=1e-3)
    assert independent == pytest.approx(np.outer(joint.sum(axis=1), joint.sum(axis=0)), abs=1e-5)
