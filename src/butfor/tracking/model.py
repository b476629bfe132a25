"""Final models in MLflow's `python_function` format. Loading one needs butfor installed."""

import pickle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mlflow.pyfunc
from mlflow import MlflowClient

from butfor.learning.final import FinalModel
from butfor.report.provenance import versions


def log_model(client: MlflowClient, run_id: str, model: Any) -> None:
    """A dataclass as `runs:/<run_id>/model`."""
    loader = __name__ if isinstance(model, FinalModel) else "butfor.tracking.forecast"
    # Listing the requirements spares MLflow nine seconds of inferring them.
    pins = [f"{name}=={v}" for name, v in versions().items() if name not in ("butfor", "python")]
    with TemporaryDirectory() as scratch:
        parts, folder = Path(scratch, "model.pkl"), str(Path(scratch, "model"))
        parts.write_bytes(pickle.dumps(vars(model)))
        mlflow.pyfunc.save_model(
            folder, loader_module=loader, data_path=str(parts), pip_requirements=pins
        )
        client.log_artifacts(run_id, folder, "model")


def _load_pyfunc(path: str) -> FinalModel:
    """MLflow calls this by name. Stored models name this module, so it must not move."""
    return FinalModel(**pickle.loads(Path(path).read_bytes()))
