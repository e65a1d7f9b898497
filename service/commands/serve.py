"""`lipspot serve` and `lipspot worker`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from worker.limits import Limits
    from worker.settings import Settings

DataDir = Annotated[
    Path | None,
    typer.Option(help="Where jobs, videos and models are kept.", show_default="LIPSPOT_DATA_DIR, or lipspot-data"),
]


def serve(
    host: Annotated[str, typer.Option(help="Any address but loopback needs LIPSPOT_API_KEY.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    data_dir: DataDir = None,
    workers: Annotated[
        int | None, typer.Option(min=0, help="Worker processes; 0 runs the API only.", show_default="2 to 4, by cores")
    ] = None,
) -> None:
    """Run the HTTP service and its workers. Ctrl-C stops them all."""
    settings, limits = _prepare(data_dir)

    from service.server import default_workers, run_server

    run_server(settings, limits, host=host, port=port, workers=default_workers() if workers is None else workers)


def worker(data_dir: DataDir = None, supervised: Annotated[bool, typer.Option(hidden=True)] = False) -> None:
    """Run one more worker, for a service with the same data folder, or the same database and storage."""
    from worker.jobs.supervisor import end_with_supervisor

    if supervised:
        end_with_supervisor()
    settings, limits = _prepare(data_dir)

    from worker.jobs.backend import Backend
    from worker.jobs.process import work

    work(Backend(settings, limits))


def _prepare(data_dir: Path | None) -> tuple["Settings", "Limits"]:
    """Start the log, and read the environment."""
    from worker.limits import Limits
    from worker.settings import Settings

    logging.basicConfig(format="%(asctime)s %(levelname)s [%(process)d] %(message)s", level=logging.INFO)
    for name in ("dbos", "uvicorn.error"):
        logging.getLogger(name).setLevel(logging.WARNING)
    return Settings(data_dir=data_dir) if data_dir else Settings(), Limits()
