"""Models as the command line names them."""

from pathlib import Path

from models.errors import LipspotError
from models.model import SHIPPED, Model, shipped_model
from worker.limits import Limits


def load_model(name_or_file: str, limits: Limits) -> Model:
    if name_or_file in SHIPPED:
        return shipped_model(name_or_file)
    file = Path(name_or_file)
    if not file.is_file():
        names = " or ".join(SHIPPED)
        raise LipspotError("model_not_found", f"There is no model {name_or_file!r}. Give {names}, or a model file.")
    if file.stat().st_size > limits.max_model_bytes:
        raise LipspotError("bad_model", f"A model file may have {limits.max_model_bytes} bytes, and this has more.")
    return Model.from_json(file.read_bytes())
