"""`make bench`: each case beside ffmpeg alone. `python -m benchmarks.speed DATA [GROUP...]` runs some groups."""

import json
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from typing import Any, get_args

import psutil

from benchmarks.cluster import LIPSPOT, Cluster, Server
from benchmarks.composing import ffmpeg
from benchmarks.speed_clips import SECONDS, Clips
from benchmarks.timing import MEGABYTE, interleaved, report, report_header, run_for_memory, seconds_of
from worker.exports.formats import Format
from worker.render.transcode import OUTPUT_SETTINGS

ROUNDS = 3


def decode(*clips: Path) -> None:
    for clip in clips:
        ffmpeg("-v", "quiet", "-i", clip, "-f", "null", "-")


def localize(server: Server, clip: Path, *, wait: int = 100, **fields: str) -> dict[str, Any]:
    with clip.open("rb") as video:
        reply = server.http.post(f"/localize?wait={wait}", files={"video": video}, data=fields)
    return _succeeded(reply.json()) if wait else dict(reply.json())


def _succeeded(job: dict[str, Any]) -> dict[str, Any]:
    if job["status"] != "succeeded":
        raise RuntimeError(f"the job did not succeed: {job}")
    return job


def _peak_memory(server: Server) -> float:
    """Of the API and its workers since they started, where Linux tells it."""
    files = [Path(f"/proc/{process.pid}/status") for process in server.family()]
    peaks = [line for file in files if file.exists() for line in file.read_text().splitlines() if "VmHWM" in line]
    return max((int(line.split()[1]) * 1024 / MEGABYTE for line in peaks), default=0)


def uploads(clips: Clips, server: Server) -> None:
    split = clips.extra("four-way-split")
    cases: list[tuple[str, Path, dict[str, str]]] = [
        ("720p, 2 faces", clips.scene("021"), {}),
        ("720p, 4 faces and a photograph", split, {}),
        ("1080p, 2 small faces", clips.extra("wide-stage-small-faces"), {}),
        ("1080p, 1 face before a crowd", clips.extra("canteen-noise"), {}),
        ("4K, 4 faces and a photograph", clips.four_k, {}),
        ("1080p, 8 faces", clips.eight_faces, {}),
        ("720p, `search=frame`", split, {"search": "frame"}),
        ("720p, `search=frame`, `paper` model", split, {"search": "frame", "model": "paper"}),
    ]
    _time_uploads(clips, server, cases)


def other_footage(clips: Clips, server: Server) -> None:
    """Clips that speed was never tuned on."""
    sources = {
        "720p, 3 faces": clips.scene("011"),
        "720p, 2 large faces": clips.scene("068"),
        "720p in MPEG-4 Part 2, 2 faces": clips.extra("two-way-overlap").with_suffix(".avi"),
        "1080p, a close-up": clips.extra("close-up-1080p"),
    }
    _time_uploads(clips, server, [(name, source, {}) for name, source in sources.items()])


def _time_uploads(clips: Clips, server: Server, cases: Sequence[tuple[str, Path, dict[str, str]]]) -> None:
    for name, source, fields in cases:
        clip = clips.looped(source)
        timing = interleaved(partial(localize, server, clip, wait=100, **fields), partial(decode, clip), rounds=ROUNDS)
        report(name, timing, video_seconds=SECONDS, megabytes=_peak_memory(server))


def short_clip(clips: Clips, server: Server) -> None:
    timing = interleaved(partial(localize, server, clips.short), partial(decode, clips.short), rounds=21)
    report(f"3 s of 720p: {timing.seconds - timing.baseline:.2f} s more", timing, video_seconds=3)


def start_up(clips: Clips, _server: Server) -> None:
    clip = clips.folder / "moment.mp4"
    ffmpeg("-i", clips.short, "-t", 0.2, clip)
    timing = interleaved(partial(run_for_memory, LIPSPOT, "localize", clip), partial(decode, clip), rounds=11)
    report("`lipspot localize`, 0.2 s of 720p", timing, video_seconds=0.2)


def many_at_once(clips: Clips, server: Server) -> None:
    clip = clips.looped(clips.scene("021"), 20)
    waits: list[float] = []
    psutil.cpu_percent()
    with ThreadPoolExecutor(20) as pool:
        posts = [pool.submit(localize, server, clip, wait=0) for _ in range(20)]
        first = posts[0].result()["id"]
        while not all(post.done() for post in posts):
            waits.append(seconds_of(partial(server.http.get, f"/jobs/{first}")))
            time.sleep(0.02)
    for post in posts:
        status = None
        while status in (None, "queued", "running"):
            start = time.perf_counter()
            status = server.http.get(f"/jobs/{post.result()['id']}").json()["status"]
            waits.append(time.perf_counter() - start)
            time.sleep(0.02)
    busy, slowest = psutil.cpu_percent(), 1000 * quantiles(waits, n=100)[-1]
    print(f"20 clips at once: the cores {busy:.0f}% busy; GET /jobs/{{id}} p99 {slowest:.0f} ms of {len(waits)} calls")


def renders(clips: Clips, server: Server) -> None:
    clip = clips.looped(clips.scene("021"), 54)
    job = localize(server, clip)["id"]
    settings = [part for name, value in OUTPUT_SETTINGS.items() for part in (f"-{name}", value)]

    def render(style: str) -> None:
        _succeeded(server.http.post(f"/jobs/{job}/render?wait=100", data={"style": style}).json())

    for style, crop in ("reframe", ["-vf", "crop=404:720"]), ("overlay", []):
        plain = partial(ffmpeg, "-i", clip, *crop, *settings, clips.folder / "plain.mp4")
        report(
            f"`{style}`, against a transcode", interleaved(partial(render, style), plain, rounds=3), video_seconds=54
        )


def exports(clips: Clips, server: Server) -> None:
    job = localize(server, clips.looped(clips.scene("021"), 600))["id"]

    def fetch(name: str) -> None:
        server.http.get(f"/jobs/{job}/result?format={name}").raise_for_status()

    # The formats take turns, because the server remembers its latest export.
    rounds = [{name: seconds_of(partial(fetch, name)) for name in get_args(Format)} for _ in range(ROUNDS)]
    for name in get_args(Format):
        print(f"Export of 10 minutes as {name}: {1000 * median(one[name] for one in rounds):.0f} ms")


def training(clips: Clips, _server: Server) -> None:
    def train(files: Sequence[Path]) -> None:
        peaks.append(run_for_memory(LIPSPOT, "train", *files, "--force", "--output", clips.folder / "model.json"))

    for times, rounds in (1, 3), (10, 1):
        folder, peaks = clips.folder / f"train-{times}", list[float]()
        folder.mkdir(exist_ok=True)
        for copy in range(times):
            for file in (clips.data / "train").glob("*.json"):
                annotation = json.loads(file.read_text())
                name = f"{copy}-{annotation['clip']}"
                shutil.copyfile(file.with_name(annotation["clip"]), folder / name)
                (folder / f"{name}.json").write_text(json.dumps(annotation | {"clip": name}))
        files = sorted(folder.iterdir())
        videos = [file for file in files if file.suffix != ".json"]
        timing = interleaved(partial(train, files), partial(decode, *videos), rounds=rounds)
        report(f"`lipspot train`, {len(videos)} clips", timing, video_seconds=3 * len(videos), megabytes=max(peaks))


def lengths(clips: Clips, _server: Server) -> None:
    for minutes, search in (1, "auto"), (10, "auto"), (120, "auto"), (1, "frame"), (10, "frame"):
        _length(clips.looped(clips.scene("021"), 60 * minutes), minutes, search)


def _length(clip: Path, minutes: int, search: str) -> None:
    peaks: list[float] = []
    command = LIPSPOT, "localize", clip, "--search", search
    timing = interleaved(lambda: peaks.append(run_for_memory(*command)), partial(decode, clip), rounds=1)
    name = f"`lipspot localize --search {search}`, {minutes} min"
    report(name, timing, video_seconds=60 * minutes, megabytes=max(peaks))


def long_upload(clips: Clips, server: Server) -> None:
    job = localize(server, clips.looped(clips.scene("021"), 7200), wait=0)
    while job["status"] in ("queued", "running"):
        time.sleep(2)
        job = server.http.get(f"/jobs/{job['id']}").json()
    _succeeded(job)
    print(f"2 hours of 720p over HTTP: no process of the server passed {_peak_memory(server):.0f} MB")


GROUPS: list[Callable[[Clips, Server], None]] = [
    uploads,
    other_footage,
    short_clip,
    start_up,
    many_at_once,
    renders,
    exports,
    training,
    lengths,
    long_upload,
]


def main(data: Path, chosen: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder)) as cluster:
        clips, server = Clips(data, Path(folder)), cluster.serve(workers=2)
        server.wait_for_workers(2)
        report_header()
        for group in GROUPS:
            if not chosen or group.__name__ in chosen:
                group(clips, server)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
