"""Listing, cancelling, deleting, retrying a POST, a full queue and expiry."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.cluster import eventually
from models.errors import LipspotError
from tests.service.fixtures import localize, refusal, train
from worker.jobs.housekeeping import expire_videos

INSTANT = 1e-6  # days


def test_jobs_are_listed_in_pages_newest_first_without_results(any_api, clip):
    replies = [localize(any_api, clip) for _ in range(3)]
    ids = [reply.json()["id"] for reply in replies]
    any_api.run(replies[0])

    first = any_api.get("/jobs", params={"limit": 2}).json()
    localize(any_api, clip)  # A new job does not shift the next page.
    second = any_api.get("/jobs", params={"limit": 2, "cursor": first["next_cursor"]}).json()
    assert [job["id"] for job in first["jobs"] + second["jobs"]] == ids[::-1]
    assert second["next_cursor"] is None

    (succeeded,) = any_api.get("/jobs", params={"status": "succeeded"}).json()["jobs"]
    assert succeeded["id"] == ids[0] and "result" not in succeeded


def test_listing_and_polling_never_read_a_result(api, clip, monkeypatch):
    job = api.run(localize(api, clip))
    monkeypatch.delattr(type(api.backend.storage), "read")
    assert api.get("/jobs").status_code == 200
    assert api.get(f"/jobs/{job['id']}", params={"result": False}).json() == job | {"result": None}


@pytest.mark.parametrize("id", ["0" * 32, "nonsense", "%00"])
def test_an_unknown_job_is_404(any_api, id):
    for route in ("", "/events", "/result", "/video"):
        assert refusal(any_api.get(f"/jobs/{id}{route}")) == (404, "job_not_found")


def test_a_cancelled_job_is_never_run(any_api, clip):
    reply = localize(any_api, clip)
    for _ in range(2):
        assert any_api.post(reply.headers["location"] + "/cancel").json()["status"] == "cancelled"
    job = any_api.run(reply)
    assert (job["status"], job["started_at"]) == ("cancelled", None)
    assert refusal(any_api.get(f"/jobs/{job['id']}/result")) == (409, "no_result")


def test_a_finished_job_cannot_be_cancelled(api, clip):
    job = api.run(localize(api, clip))
    assert refusal(api.post(f"/jobs/{job['id']}/cancel")) == (409, "job_finished")
    assert api.get(f"/jobs/{job['id']}").json() == job


def test_deleting_a_job_removes_its_files_and_its_preview(any_api, clip):
    job = any_api.run(localize(any_api, clip))
    preview = any_api.post(f"/jobs/{job['id']}/preview").json()
    render = any_api.post(f"/jobs/{job['id']}/render").json()

    assert any_api.delete(f"/jobs/{job['id']}").status_code == 204
    assert any_api.get(f"/jobs/{job['id']}").status_code == any_api.get(f"/jobs/{preview['id']}").status_code == 404
    assert any_api.get(f"/jobs/{render['id']}").json()["error"]["code"] == "source_deleted"
    assert any_api.job_files() == []
    for name in ("videos/clip-0", "model.json", "result.json"):
        with pytest.raises(LipspotError, match="not in the storage"):
            any_api.backend.storage.size(f"jobs/{job['id']}/{name}")


def test_a_retried_post_gives_the_first_job(any_api, clip):
    key = {"Idempotency-Key": "monday-meeting"}
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: localize(any_api, clip, headers=key), range(4)))
    (job,) = any_api.get("/jobs").json()["jobs"]
    assert {reply.json()["id"] for reply in replies} == {job["id"]}
    assert all(job["id"] in name for name in any_api.job_files())

    assert refusal(localize(any_api, clip, headers=key, window="3")) == (422, "idempotency_key_reused")


def test_a_retried_training_gives_the_first_job_though_its_name_is_now_taken(api):
    job = api.run(train(api, "studio", headers={"Idempotency-Key": "a"}))
    again = train(api, "studio", headers={"Idempotency-Key": "a"})
    assert (again.status_code, again.json()) == (200, job)


def test_a_full_queue_says_when_to_come_back(open_api, clip):
    api = open_api(max_queued_jobs=1)
    first = localize(api, clip, headers={"Idempotency-Key": "a"})

    refused = localize(api, clip)
    assert refusal(refused) == (429, "queue_full")
    assert int(refused.headers["retry-after"]) > 0
    assert localize(api, clip, headers={"Idempotency-Key": "a"}).json()["id"] == first.json()["id"]

    api.run(first)
    assert localize(api, clip).status_code == 202


def test_videos_expire_and_results_stay(open_api, clip):
    api = open_api(keep_video_days=INSTANT)
    waiting = localize(api, clip).json()
    job = api.run(localize(api, clip))
    path = f"/jobs/{job['id']}"

    eventually(lambda: api.get(path).json()["video_expired"])
    assert api.get(path).json()["result"] == job["result"]
    assert api.get(f"{path}/result", params={"format": "rttm"}).status_code == 200
    for reply in (api.get(f"{path}/video"), api.post(f"{path}/render"), api.post(f"{path}/preview")):
        assert refusal(reply) == (410, "video_expired")
    assert [name for name in api.job_files() if "videos" in name] == [f"files/jobs/{waiting['id']}/videos/clip-0"]


def test_a_clip_is_kept_while_a_render_waits_for_it(any_api, clip, monkeypatch):
    job = any_api.run(localize(any_api, clip))
    render = any_api.post(f"/jobs/{job['id']}/render").json()
    backend = any_api.backend
    monkeypatch.setattr(backend, "settings", backend.settings.model_copy(update={"keep_video_days": -1}))

    expire_videos(backend)
    assert any_api.get(f"/jobs/{job['id']}/video").status_code == 200
    any_api.post(f"/jobs/{render['id']}/cancel")
    expire_videos(backend)
    assert any_api.get(f"/jobs/{job['id']}/video").status_code == 410


def test_metrics_count_work_and_outlive_the_jobs(any_api, clip):
    job = any_api.run(localize(any_api, clip))
    any_api.delete(f"/jobs/{job['id']}")
    localize(any_api, clip)

    families = text_string_to_metric_families(any_api.get("/metrics").text)
    values = {(s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples}
    assert values["lipspot_queue_depth",] == 1
    assert values["lipspot_jobs_total", "localize", "succeeded"] == 1
    assert values["lipspot_job_duration_seconds_bucket", "+Inf", "localize"] == 1
    assert values["lipspot_job_duration_seconds_sum", "localize"] > 0
    assert values["lipspot_video_seconds_total", "localize"] == pytest.approx(6, abs=0.1)


def test_readiness_names_what_is_missing(api, tmp_path):
    assert api.get("/healthz").status_code == 200
    assert refusal(api.get("/readyz")) == (503, "not_ready")
    assert "No worker" in api.get("/readyz").json()["detail"]

    api.backend.roster.beat("a-worker", timeout_seconds=600)
    assert api.get("/readyz").json() == {"status": "ok", "workers": 1}

    (tmp_path / "data/files").rename(tmp_path / "moved")
    (tmp_path / "data/files").touch()
    assert "storage" in api.get("/readyz").json()["detail"]
