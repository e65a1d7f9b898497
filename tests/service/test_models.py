"""Training over HTTP, and the model routes."""

import json
import re

import pytest

from tests.service.fixtures import EXAMPLES, localize, refusal, train


def names(api):
    return [model["name"] for model in api.get("/models").json()["models"]]


def test_a_trained_model_can_be_used_at_once(any_api, clip):
    job = any_api.run(train(any_api, "studio"))
    assert (job["status"], job["result"]["model"]) == ("succeeded", "studio")
    assert job["result"]["samples"] > 0
    assert any_api.get("/models").json()["models"][-1]["job"] == job["id"]
    assert any_api.run(localize(any_api, clip, model="studio"))["result"]["model"] == "studio"

    any_api.delete(f"/jobs/{job['id']}")
    assert names(any_api) == ["default", "paper", "studio"]


def test_a_training_never_replaces_a_model(any_api, monkeypatch):
    assert refusal(train(any_api, "default")) == (409, "model_is_shipped")
    reply = train(any_api, "studio")
    shipped = any_api.get("/models/default").content
    any_api.put("/models/studio", content=shipped)
    assert refusal(train(any_api, "studio")) == (409, "model_exists")

    # As when the name is taken after the training has begun.
    monkeypatch.setattr(any_api.backend.models, "require_free", lambda _name: None)
    job = any_api.run(reply)
    assert (job["status"], job["error"]["code"], job["result"]) == ("failed", "model_exists", None)
    assert any_api.get("/models/studio").content == shipped


@pytest.mark.parametrize(
    "change",
    [{"mouth": {"x": 5000, "y": 10, "width": 50, "height": 30}}, {"speech": [[900, 901]]}, {"clip": "other.mp4"}],
)
def test_a_bad_annotation_is_named_before_any_training(api, change):
    annotation = json.loads((EXAMPLES / "training.json").read_text()) | change
    reply = train(api, "studio", annotation=json.dumps(annotation).encode())
    assert refusal(reply)[0] == 422
    assert "training." in reply.json()["detail"]
    assert api.get("/jobs").json()["jobs"] == []
    assert api.job_files() == []


def test_too_little_speech_fails_with_its_cause(api):
    annotation = json.loads((EXAMPLES / "training.json").read_text()) | {"speech": [[1.0, 1.2]]}
    job = api.run(train(api, "studio", annotation=json.dumps(annotation).encode()))
    assert job["status"] == "failed" and "speech" in job["error"]["detail"]
    assert names(api) == ["default", "paper"]


def test_annotation_files_may_share_a_name_but_clips_may_not(api):
    video, annotation = (EXAMPLES / "training.mp4").read_bytes(), (EXAMPLES / "training.json").read_text()

    def post(*clips, second=video):
        files = [("clips", (clips[0], video)), ("clips", (clips[1], second))]
        files += [("annotations", ("boxes.json", annotation.replace("training.mp4", clip))) for clip in clips]
        return api.post("/train", files=files, data={"name": "studio"})

    assert post("a.mp4", "b.mp4").status_code == 202
    assert refusal(post("a.mp4", "a.mp4")) == (422, "duplicate_clip")
    assert post("a.mp4", "b.mp4", second=b"").json()["detail"].startswith("b.mp4: ")


def test_a_job_keeps_its_model_when_that_is_deleted(any_api, clip):
    expected = any_api.run(localize(any_api, clip, model="paper"))["result"]
    assert any_api.put("/models/copy", content=any_api.get("/models/paper").content).status_code == 201
    reply = localize(any_api, clip, model="copy")

    assert any_api.delete("/models/copy").status_code == 204
    assert refusal(any_api.get("/models/copy")) == (404, "model_not_found")
    job = any_api.run(reply)
    assert job["result"] == expected | {"model": "copy"}
    assert any_api.run(any_api.post(f"/jobs/{job['id']}/render", data={"style": "overlay"}))["status"] == "succeeded"


def test_shipped_models_stay_as_they_are(api):
    before = api.get("/models/default").content
    assert refusal(api.put("/models/default", content=api.get("/models/paper").content)) == (409, "model_is_shipped")
    assert refusal(api.delete("/models/default")) == (409, "model_is_shipped")
    assert api.get("/models/default").content == before


@pytest.mark.parametrize("name", ["../up", "a/b", "a\\b", "..", ".hidden", "a\0b", "a\n", "<b>", "a" * 65])
def test_a_name_is_no_path_and_no_markup(api, name):
    assert refusal(train(api, name)) == (422, "bad_model_name")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: "",
        lambda text: text[: len(text) // 2],
        lambda text: "[" * 100_000,
        lambda text: re.sub(r"\d+\.\d+", "NaN", text),
        lambda text: re.sub(r"\[\s*(-?\d+\.\d+)", r"[1.0, \1", text, count=1),
    ],
    ids=["empty", "cut short", "nested", "not finite", "wrong shape"],
)
def test_a_bad_model_file_is_refused(api, spoil):
    assert refusal(api.put("/models/mine", content=spoil(api.get("/models/paper").text))) == (422, "bad_model")
    assert names(api) == ["default", "paper"]


def test_a_model_file_has_a_size_limit(open_api):
    assert refusal(open_api(max_model_bytes=100).put("/models/mine", content=iter([bytes(101)]))) == (413, "too_large")
