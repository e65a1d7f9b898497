"""A trained model, and its file: plain numbers in JSON, with a format version."""

from functools import cache
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from models import grid, lips
from models.errors import LipspotError
from models.features import LearnedFeatures
from models.mixture import Number
from models.options import Recipe
from models.result import Frozen
from models.scorer import Scorer

SHIPPED = ("default", "paper")
MOST_PLOTTED = 1500


class Model(Frozen):
    format_version: Literal[1]
    recipe: Recipe
    at_faces: Scorer = Field(description="For `search=auto`.")
    on_grid: Scorer = Field(description="For `search=frame`.")
    kept: list[tuple[Number, Number]] = Field(max_length=MOST_PLOTTED, description="Some training samples, to plot.")
    dropped: list[tuple[Number, Number]] = Field(max_length=MOST_PLOTTED)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for scorer, changes in (self.at_faces, lips.FEATURES), (self.on_grid, grid.FEATURES):
            features = scorer.features
            if isinstance(features, LearnedFeatures) != (self.recipe == "default"):
                raise ValueError("the kind of features must match the recipe")
            if isinstance(features, LearnedFeatures) and features.changes != changes:
                raise ValueError("visual_scales must have a number for each visual input")
        return self

    @classmethod
    def from_json(cls, text: bytes | str) -> "Model":
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))[:80] or "the file"
            detail = f"This is not a lipspot model of format version 1 ({where}: {first['msg'][:160]})."
            raise LipspotError("bad_model", f"{detail} Use a file that training made.") from None

    def to_json(self) -> str:
        return self.model_dump_json() + "\n"


@cache
def shipped_model(name: str) -> Model:
    return Model.from_json((Path(__file__).with_name("shipped") / f"{name}.json").read_bytes())
