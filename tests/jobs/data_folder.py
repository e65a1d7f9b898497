"""Writes a small data folder with this version, for later versions to open.

    python -m tests.jobs.data_folder tests/jobs/data_folders/VERSION

Add one for each release that changes a stored format. Never rewrite that of a release that people have used.
"""

import json
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from examples.synthetic import Scene, Talker, Turn
from tests.service.fixtures import Api, localize, train
from worker.jobs.backend import Backend
from worker.jobs.housekeeping import expire_videos
from worker.limits import Limits
from worker.settings import Settings

SCENE = Scene([Talker("only", x=160, y=130)], [Turn("only", 0.2, 2.4)], seconds=2.6, width=320, height=240)


def write(folder, clip):
    settings = Settings(data_dir=folder, database_url=None, storage_url=None, api_key=None)
    with closing(Backend(settings, Limits())) as backend, Api(backend) as api:
        first, second = train(api, "studio", recipe="default"), train(api, "studio")
        api.run(first)
        api.run(second)  # Fails, as the name is taken by now.
        backend.settings = settings.model_copy(update={"keep_video_days": -1})
        expire_videos(backend)
        backend.settings = settings

        job = api.run(localize(api, clip, model="studio"))
        api.patch(f"/jobs/{job['id']}/speakers", json={"S1": "Ada"}).raise_for_status()
        api.run(api.post(f"/jobs/{job['id']}/render", data={"style": "reframe"}))
        api.post(api.post(f"/jobs/{job['id']}/preview").headers["location"] + "/cancel")
        localize(api, clip, model="paper", headers={"Idempotency-Key": "left-queued"})

        replies = [api.get(f"/jobs/{job['id']}").json() for job in api.get("/jobs").json()["jobs"]]
        (folder / "jobs.json").write_text(json.dumps(replies) + "\n")
        with backend.engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")
    shutil.rmtree(folder / "scratch")


if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        write(target, SCENE.write(Path(scratch) / "talk.mp4", crf=32, preset="slow"))
