"""Final models in MLflow's `python_function` format. Loading one needs butfor installed."""

import pickle
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mlflow.pyfunc
from mlflow import MlflowClient
from mlflow.entities import LoggedModelOutput

from butfor.learning import storing
from butfor.learning.final import FinalModel
from butfor.report.provenance import versions


def log_model(
    client: MlflowClient,
    run_id: str,
    model: Any,
    named: Mapping[str, Any],
    shape: Mapping[str, Any],
    code: Mapping[str, Path],
) -> None:
    """A dataclass as `runs:/<run_id>/model`, and under Models by its learner and candidate."""
    name = re.sub(r"[^\w -]", "_", " candidate ".join(map(str, named.values())))
    params = {key: str(value) for key, value in {**named, **shape}.items()}
    with TemporaryDirectory() as scratch:
        folder = _saved(model, code, Path(scratch))
        client.log_artifacts(run_id, folder, "model")
        experiment = client.get_run(run_id).info.experiment_id
        model_id = client.create_logged_model(experiment, name, run_id, params=params).model_id
        client.log_model_artifacts(model_id, folder)
    client.finalize_logged_model(model_id, "READY")
    client.log_outputs(run_id, [LoggedModelOutput(model_id, 0)])


def _saved(model: Any, code: Mapping[str, Path], scratch: Path) -> str:
    """With a copy of the user's modules, so that a later edit cannot change its predictors."""
    (parts := scratch / "model.zip").write_bytes(storing.dumps([vars(model)]))
    for written, path in code.items():
        if written.endswith(".py"):  # the others are installed
            (copy := scratch / "code" / written.removeprefix("src/")).parent.mkdir(
                parents=True, exist_ok=True
            )
            shutil.copy(path, copy)
    # Listing the requirements spares MLflow nine seconds of inferring them.
    pins = [f"{name}=={v}" for name, v in versions().items() if name not in ("butfor", "python")]
    mlflow.pyfunc.save_model(
        folder := str(scratch / "model"),
        loader_module=__name__ if isinstance(model, FinalModel) else "butfor.tracking.forecast",
        data_path=str(parts),
        code_paths=[str(path) for path in scratch.glob("code/*")] or None,
        pip_requirements=pins,
    )
    return folder


def stored_fields(path: str) -> dict[str, Any]:
    """MLflow runs whatever a model names, so it is trusted already. Format 1 was a pickle."""
    content = Path(path).read_bytes()
    return dict(
        pickle.loads(content) if path.endswith(".pkl") else storing.loads(content, trusted=True)[0]
    )


def _load_pyfunc(path: str) -> FinalModel:
    """MLflow calls this by name. Stored models name this module, so it must not move."""
    return FinalModel(**stored_fields(path))
