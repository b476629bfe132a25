"""Final models in MLflow's `python_function` format. Loading one needs butfor installed."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from butfor.learning import storing
from butfor.learning.final import FinalModel
from butfor.report.provenance import versions


def packed(model: Any, code: Mapping[str, Path]) -> dict[str, Any]:
    """A dataclass as data, with the user's modules and what else MLflow needs to load it."""
    return {
        "data": storing.dumps([vars(model)]),
        "loader": __name__ if isinstance(model, FinalModel) else "butfor.tracking.forecast",
        "pins": [f"{n}=={v}" for n, v in versions().items() if n not in ("butfor", "python")],
        "code": {written: path for written, path in code.items() if written.endswith(".py")},
    }


def stored_fields(path: str) -> dict[str, Any]:
    """MLflow runs whatever a model names, so it is trusted already. Format 1 was a pickle."""
    content = Path(path).read_bytes()
    return dict(
        pickle.loads(content) if path.endswith(".pkl") else storing.loads(content, trusted=True)[0]
    )


def _load_pyfunc(path: str) -> FinalModel:
    """MLflow calls this by name. Stored models name this module, so it must not move."""
    return FinalModel(**stored_fields(path))
