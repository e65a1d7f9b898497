"""List, download, upload and delete models."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from models.errors import LipspotError
from models.model import Model
from service.dependencies import BackendDep, ModelName
from service.downloads import attachment
from service.guard import allow_body
from worker.jobs.catalog import ModelEntry

router = APIRouter(tags=["Models"])

MODEL_FILE = {"content": {"application/json": {"schema": {"type": "object"}}}, "description": "A model file."}


class ModelList(BaseModel):
    models: list[ModelEntry]


@router.get("/models")
def list_models(backend: BackendDep) -> ModelList:
    """The shipped models, then the others by name."""
    return ModelList(models=backend.models.entries())


@router.get("/models/{name}", responses={200: MODEL_FILE})
def download_model(backend: BackendDep, name: ModelName) -> Response:
    """The model file: plain numbers in JSON, for `lipspot localize --model` or another server."""
    return Response(backend.models.json(name), media_type="application/json", headers=attachment(f"{name}.json"))


@router.put("/models/{name}", status_code=201, openapi_extra={"requestBody": {"required": True, **MODEL_FILE}})
async def upload_model(request: Request, backend: BackendDep, name: ModelName) -> ModelEntry:
    """Store a model file under a name that is free. To replace a model, delete it first."""
    most = backend.limits.max_model_bytes
    advice = "Check that it is one, or raise LIPSPOT_MAX_MODEL_BYTES."
    allow_body(request, most, LipspotError("too_large", f"A model file may have {most:,} bytes. {advice}"))
    model = await run_in_threadpool(Model.from_json, await request.body())
    return await run_in_threadpool(backend.models.add, name, model)


@router.delete("/models/{name}", status_code=204)
def delete_model(backend: BackendDep, name: ModelName) -> None:
    """Jobs that were submitted with the model keep their own copy of it."""
    backend.models.delete(name)
