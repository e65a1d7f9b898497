"""Prometheus metrics. They come from the database, so every API gives the same figures for the whole deployment."""

from collections import defaultdict
from collections.abc import Iterator

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from service.dependencies import BackendDep
from worker.jobs import totals
from worker.jobs.backend import Backend
from worker.jobs.job import KINDS

router = APIRouter(tags=["Operation"])


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(backend: BackendDep) -> Response:
    """Queue depth, live workers, job times and seconds of video done."""
    return Response(generate_latest(_Figures(backend)), media_type=CONTENT_TYPE_LATEST)


class _Figures(Collector):
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def collect(self) -> Iterator[Metric]:
        backend = self._backend
        yield GaugeMetricFamily("lipspot_queue_depth", "Jobs waiting for a worker.", backend.jobs.count("queued"))
        yield GaugeMetricFamily("lipspot_jobs_running", "Jobs that a worker has.", backend.jobs.count("running"))
        yield GaugeMetricFamily("lipspot_workers", "Workers that are alive.", len(backend.roster.alive()))

        groups: dict[tuple[str, str], list[totals.Total]] = defaultdict(list)
        for total in totals.read(backend.engine):
            groups[total.kind, total.status].append(total)

        ended = CounterMetricFamily("lipspot_jobs", "Jobs that have ended.", labels=["kind", "status"])
        waited = CounterMetricFamily(
            "lipspot_job_wait_seconds", "Time that succeeded jobs spent queued.", labels=["kind"]
        )
        video = CounterMetricFamily("lipspot_video_seconds", "Video in jobs that succeeded.", labels=["kind"])
        ran = HistogramMetricFamily("lipspot_job_duration_seconds", "Run time of jobs that succeeded.", labels=["kind"])
        for kind in KINDS:
            for status in ("succeeded", "failed", "cancelled"):
                ended.add_metric([kind, status], sum(total.jobs for total in groups[kind, status]))
            done = groups[kind, "succeeded"]
            waited.add_metric([kind], sum(total.wait_seconds for total in done))
            video.add_metric([kind], sum(total.video_seconds for total in done))
            buckets = [
                (floatToGoString(bound), sum(total.jobs for total in done if total.bucket <= bucket))  # type: ignore[no-untyped-call]
                for bucket, bound in enumerate(totals.RUN_SECONDS_BOUNDS)
            ]
            ran.add_metric([kind], buckets, sum(total.run_seconds for total in done))
        yield from (ended, waited, video, ran)
