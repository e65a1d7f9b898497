"""Faults at moments that are too brief to hit from outside."""

import errno
import threading

import pytest
import sqlalchemy as sa

from benchmarks.cluster import eventually
from models.errors import LipspotError
from tests.service.fixtures import localize, refusal, train
from worker.jobs.attempt import Attempt
from worker.jobs.database import FORMAT_VERSION, version
from worker.jobs.housekeeping import remove_loose_folders
from worker.jobs.job import PreviewOptions
from worker.jobs.store import Draft
from worker.media.ffmpeg import DecoderKilled


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


def test_a_disk_that_fills_during_a_training_leaves_no_model(api, monkeypatch):
    reply = train(api, "studio")
    before = api.job_files()
    monkeypatch.setattr("os.fsync", raising(OSError(errno.ENOSPC, "No space left on device")))
    job = api.run(reply)
    assert (job["status"], job["error"]["code"]) == ("failed", "disk_full")
    assert api.get("/models/studio").status_code == 404
    assert api.job_files() == before


def test_an_upload_that_cannot_be_queued_leaves_no_job_and_no_file(any_api, clip, monkeypatch):
    away = sa.exc.OperationalError("INSERT", {}, ConnectionError("password=hunter2"))
    monkeypatch.setattr(any_api.backend.queue, "add", raising(away))
    reply = localize(any_api, clip)
    assert refusal(reply) == (503, "database_unavailable")
    assert "hunter2" not in reply.text
    assert any_api.get("/jobs").json()["jobs"] == []
    assert any_api.job_files() == []


def test_files_stored_by_an_api_that_then_died_are_swept_away(api, clip, monkeypatch):
    kept = localize(api, clip).json()
    monkeypatch.setattr(api.backend.queue, "add", raising(SystemExit()))
    with pytest.raises(SystemExit):
        api.backend.jobs.add(Draft(PreviewOptions(), model_json="{}"))

    remove_loose_folders(api.backend)
    assert not all(kept["id"] in name for name in api.job_files())  # For all anyone knows, it is still at work.
    api.backend.roster.strike_off([api.backend.scratch.owner])
    remove_loose_folders(api.backend)
    assert api.job_files() and all(kept["id"] in name for name in api.job_files())


def test_a_storage_that_meets_an_empty_database_loses_nothing(open_api, clip, tmp_path):
    api = open_api()
    job = api.run(localize(api, clip))
    stranger = open_api(database_url=f"sqlite:///{tmp_path}/other.sqlite")
    remove_loose_folders(stranger.backend)
    assert api.get(f"/jobs/{job['id']}").json() == job


def test_a_job_whose_ffmpeg_is_always_killed_fails(api, clip, monkeypatch):
    monkeypatch.setattr("worker.jobs.tasks.localize", raising(DecoderKilled()))
    assert api.run(localize(api, clip))["error"]["code"] == "worker_died"


@pytest.mark.parametrize(("method", "route"), [("POST", "/cancel"), ("DELETE", "")])
def test_a_job_that_is_withdrawn_at_its_last_moment_keeps_no_result(api, clip, monkeypatch, method, route):
    reply = localize(api, clip)
    write = api.backend.storage.write

    def withdraw_then_write(*arguments):
        api.request(method, reply.headers["location"] + route)
        write(*arguments)

    monkeypatch.setattr(api.backend.storage, "write", withdraw_then_write)
    assert api.run(reply).get("result") is None
    assert not any(name.endswith("result.json") for name in api.job_files())


def test_progress_is_reported_and_a_cancel_stops_the_work(any_api, clip, monkeypatch):
    def endless(*_, progress, **__):
        eventually(lambda: progress(0.4))

    monkeypatch.setattr("worker.jobs.tasks.localize", endless)
    job = localize(any_api, clip).json()
    work = threading.Thread(target=Attempt(any_api.backend, job["id"], threading.Event()).run)
    work.start()
    eventually(lambda: any_api.get(f"/jobs/{job['id']}").json()["progress"] == 0.4)
    any_api.post(f"/jobs/{job['id']}/cancel")
    work.join(30)
    assert not work.is_alive()


def test_a_database_from_a_later_release_is_left_alone(open_api):
    with open_api().backend.engine.begin() as connection:
        connection.execute(version.update().values(format_version=FORMAT_VERSION + 1))
    with pytest.raises(LipspotError, match="newer lipspot"):
        open_api()


def test_a_job_can_be_deleted_when_the_disk_is_too_full_for_the_database(api, clip):
    job = localize(api, clip).json()

    @sa.event.listens_for(api.backend.engine, "commit")
    def no_room_while_the_clip_is_there(connection):
        if api.job_files():
            connection.connection.rollback()
            raise sa.exc.OperationalError("COMMIT", {}, Exception("database or disk is full"))

    assert refusal(api.post(f"/jobs/{job['id']}/cancel")) == (507, "disk_full")
    assert api.delete(f"/jobs/{job['id']}").status_code == 204
    assert api.get("/jobs").json()["jobs"] == []


def test_the_data_folder_may_have_any_name(open_api, clip, tmp_path):
    folder = tmp_path / "odd" / "données 100%20 #1?"
    api = open_api(data_dir=folder)
    assert api.run(localize(api, clip))["status"] == "succeeded"
    assert list(folder.parent.iterdir()) == [folder]
