"""Models by name: the shipped ones, and those that users trained or uploaded.

They are rows, not files: a name is then taken once, in the same transaction that ends its train job.
"""

import re
from datetime import datetime
from functools import cache

import sqlalchemy as sa
from pydantic import BaseModel, Field

from models.errors import LipspotError
from models.model import SHIPPED, Model, shipped_model
from models.options import Recipe
from worker.jobs.database import insert, now, stored_models

NAME_PATTERN = r"\w[\w.-]{0,63}"


class ModelEntry(BaseModel):
    name: str
    recipe: Recipe
    shipped: bool = Field(default=False, description="Comes with lipspot, and can't be replaced or deleted.")
    created_at: datetime | None = None
    job: str | None = Field(default=None, description="The train job that made it, whose result has its figures.")


class Catalog:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def entries(self) -> list[ModelEntry]:
        columns = [column for column in stored_models.c if column is not stored_models.c.content]
        with self._engine.connect() as connection:
            rows = connection.execute(sa.select(*columns).order_by(stored_models.c.name)).all()
        shipped = [ModelEntry(name=name, recipe=shipped_model(name).recipe, shipped=True) for name in SHIPPED]
        return shipped + [ModelEntry(**row._asdict()) for row in rows]

    def find_json(self, name: str) -> str | None:
        if name in SHIPPED:
            return _shipped_json(name)
        if not re.fullmatch(NAME_PATTERN, name):
            return None
        with self._engine.connect() as connection:
            content: str | None = connection.scalar(
                sa.select(stored_models.c.content).where(stored_models.c.name == name)
            )
        return content

    def json(self, name: str) -> str:
        if content := self.find_json(name):
            return content
        raise LipspotError("model_not_found", f"There is no model named {name[:80]!r}. GET /models lists them.")

    def load(self, name: str) -> Model:
        return Model.from_json(self.json(name).encode())

    def require_free(self, name: str) -> None:
        """Raise unless a new model can have this name."""
        if not re.fullmatch(NAME_PATTERN, name):
            raise LipspotError(
                "bad_model_name",
                "A model's name is 1 to 64 letters, digits, '_', '-' and '.', and does not start with '-' or '.'.",
            )
        _refuse_shipped(name)
        if self.find_json(name):
            raise _taken(name)

    def add(self, name: str, model: Model) -> ModelEntry:
        self.require_free(name)
        with self._engine.begin() as connection:
            return add_model(connection, name, model)

    def delete(self, name: str) -> None:
        _refuse_shipped(name)
        self.json(name)
        with self._engine.begin() as connection:
            connection.execute(stored_models.delete().where(stored_models.c.name == name))


def add_model(connection: sa.Connection, name: str, model: Model, *, job_id: str | None = None) -> ModelEntry:
    """Add a model as a part of the caller's transaction. It never replaces another."""
    created_at = connection.scalar(
        insert(connection, stored_models)
        .values(name=name, recipe=model.recipe, created_at=now(connection), job=job_id, content=model.to_json())
        .on_conflict_do_nothing()
        .returning(stored_models.c.created_at)
    )
    if created_at is None:
        raise _taken(name)
    return ModelEntry(name=name, recipe=model.recipe, created_at=created_at, job=job_id)


@cache
def _shipped_json(name: str) -> str:
    return shipped_model(name).to_json()


def _refuse_shipped(name: str) -> None:
    if name in SHIPPED:
        raise LipspotError(
            "model_is_shipped", f"{name!r} comes with lipspot and can't be replaced or deleted. Use another name."
        )


def _taken(name: str) -> LipspotError:
    return LipspotError("model_exists", f"A model named {name!r} exists. Use another name, or delete that one first.")
