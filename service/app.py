"""The application factory."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import anyio
from fastapi import FastAPI, Security
from fastapi.security import HTTPBearer

from service.guard import Guard
from service.problems import PROBLEM_RESPONSES, answer_errors
from service.routes import health, jobs, localize, metrics, models, page, page_tools, results, train, videos
from worker.jobs.backend import Backend
from worker.jobs.housekeeping import housekeeping

PROBES_AT_ONCE = 2  # Each may decode an 8K frame.

# This only documents the key. `Guard` checks it, for every path that it does not know to be public.
DOCUMENTED_KEY = Security(HTTPBearer(auto_error=False, description="LIPSPOT_API_KEY, if the server has one."))


def create_app(backend: Backend) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        with housekeeping(backend):
            yield

    app = FastAPI(
        title="lipspot",
        summary="Who is speaking in a video, when, and where their mouth is.",
        version=version("lipspot"),
        docs_url=None,  # FastAPI's own load scripts from other hosts.
        redoc_url=None,
        responses=PROBLEM_RESPONSES,
        generate_unique_id_function=lambda route: route.name,
        lifespan=lifespan,
    )
    app.state.backend = backend
    app.state.probes = anyio.CapacityLimiter(PROBES_AT_ONCE)
    app.state.stopping = False

    key = backend.settings.api_key
    app.add_middleware(Guard, api_key=key.get_secret_value() if key else None)
    answer_errors(app)
    for resource in (localize, train, jobs, results, videos, models, metrics, page_tools):
        app.include_router(resource.router, dependencies=[DOCUMENTED_KEY])
    for resource in (health, page):
        app.include_router(resource.router)
    return app
