import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models import lips
from models.errors import LipspotError
from models.model import SHIPPED, Model, shipped_model
from models.plot import density_plot
from models.sound import analyse


def changed(path, value):
    *parents, last = path
    model = inner = json.loads(shipped_model("default").to_json())
    for key in parents:
        inner = inner[key]
    inner[last] = value
    return json.dumps(model)


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(1, len(value))):
            yield from places(value[key], (*path, key))


@pytest.mark.parametrize("name", SHIPPED)
def test_a_model_survives_its_file_and_plots(name):
    model = Model.from_json(shipped_model(name).to_json())
    assert model.to_json() == shipped_model(name).to_json()
    assert np.sum(density_plot(model).density) * 0.1**2 == pytest.approx(1, abs=0.03)


SPEAKING = "at_faces", "synchrony", 0, "speaking"


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["format_version"], 2),
        (["recipe"], "paper"),
        ([*SPEAKING, "means", 0], [0.0]),
        ([*SPEAKING, "means", 0, 0], float("nan")),
        ([*SPEAKING, "weights", 0], float("inf")),
        ([*SPEAKING, "covariances", 0], [[1, 2], [2, 1]]),
        (["at_faces", "features", "audio_weights"], [[1.0, 2.0, 3.0]]),
        (["on_grid", "features", "visual_scales", 0], 0),
        (["on_grid", "features", "detailed"], True),
        (["on_grid", "synchrony"], []),
    ],
)
def test_wrong_shapes_and_numbers_are_refused(path, value):
    with pytest.raises(LipspotError, match="not a lipspot model") as refusal:
        Model.from_json(changed(path, value))
    assert refusal.value.code == "bad_model"


@given(
    st.sampled_from(list(places(json.loads(shipped_model("default").to_json())))[1:]),
    st.sampled_from([None, [], [[]], {}, "x", 0, -1, 1e-9, 1e6, -1e6, 1e308]),
)
def test_a_changed_file_is_refused_or_scores_finitely(path, value):
    try:
        scorer = Model.from_json(changed(path, value)).at_faces
    except LipspotError as error:
        assert error.code == "bad_model"
        return
    random = np.random.default_rng(0)
    seen = scorer.see(random.normal(0, 0.02, (25, lips.FEATURES)).astype(np.float32))
    heard = scorer.hear(analyse([random.normal(0, 0.1, 16000)]))
    assert np.isfinite(scorer.synchrony_at(heard.at(np.arange(25), np.array([0])), seen.bins) + seen.motion).all()
    assert np.isfinite(scorer.mismatch)
