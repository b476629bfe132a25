"""What the clerk does in MLflow. Each task is one step, which can be tried again if it fails."""

import logging
import shutil
import traceback
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mlflow.store.tracking.sqlalchemy_store  # now, while the run is still starting
from mlflow import MlflowClient, MlflowException
from mlflow.entities import LoggedModelOutput, Metric, Param, RunTag

from butfor.errors import ButforError
from butfor.tracking.reading import Tracked, tracked_in
from butfor.tracking.store import experiment_id, tracking_uri, trouble

OUTAGES = ("INTERNAL_ERROR", "TEMPORARILY_UNAVAILABLE")

logging.getLogger("mlflow").setLevel(logging.WARNING)
_client = cache(MlflowClient)


def answer(task: str, arguments: tuple[Any, ...]) -> Any:
    """An error is returned as one that can be read without MLflow."""
    try:
        return globals()[task](*arguments)
    except ButforError as error:
        return error
    except Exception as error:
        is_away = isinstance(error, OSError) or getattr(error, "error_code", "") in OUTAGES
        return ConnectionError() if is_away else RuntimeError(traceback.format_exc())


def connect(root: Path, study: str) -> tuple[str, str, list[Tracked]]:
    """The store's address, the study's experiment, and the runs that the store remembers."""
    try:
        client = _client(uri := tracking_uri(root))
        return uri, experiment_id(client, root, study), tracked_in(client)
    except MlflowException as error:
        raise ButforError(trouble(error)) from error


def create(uri: str, experiment: str, name: str, tags: dict[str, str]) -> str:
    return str(_client(uri).create_run(experiment, tags=tags, run_name=name).info.run_id)


def log(
    uri: str, run: str, metrics: list[Any], params: Mapping[str, str], tags: Mapping[str, str]
) -> None:
    _client(uri).log_batch(
        run,
        [Metric(*each) for each in metrics],
        [Param(*each) for each in params.items()],
        [RunTag(*each) for each in tags.items()],
    )


def call(uri: str, method: str, *arguments: Any) -> None:
    getattr(_client(uri), method)(*arguments)


def end(uri: str, experiment: str, ledger_id: str, status: str) -> None:
    still_open = f"tags.ledger_id = '{ledger_id}' and attributes.status = 'RUNNING'"
    for run in _client(uri).search_runs([experiment], still_open, max_results=50_000):
        _client(uri).set_terminated(run.info.run_id, status)


def log_model(
    uri: str, run: str, name: str, params: dict[str, str], model: Mapping[str, Any]
) -> None:
    """As `runs:/<run>/model`, and under Models by its `name`."""
    client = _client(uri)
    with TemporaryDirectory() as scratch:
        folder = _saved(Path(scratch), **model)
        client.log_artifacts(run, folder, "model")
        experiment = client.get_run(run).info.experiment_id
        model_id = client.create_logged_model(experiment, name, run, params=params).model_id
        client.log_model_artifacts(model_id, folder)
    client.finalize_logged_model(model_id, "READY")
    client.log_outputs(run, [LoggedModelOutput(model_id, 0)])


def _saved(
    scratch: Path, data: bytes, loader: str, pins: list[str], code: Mapping[str, Path]
) -> str:
    """With a copy of the user's modules, so that a later edit cannot change its predictors."""
    (scratch / "model.zip").write_bytes(data)
    for written, path in code.items():
        copy = scratch / "code" / written.removeprefix("src/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    mlflow.pyfunc.save_model(
        folder := str(scratch / "model"),
        loader_module=loader,
        data_path=str(scratch / "model.zip"),
        code_paths=[str(path) for path in scratch.glob("code/*")] or None,
        pip_requirements=pins,  # or MLflow would take nine seconds to infer them
    )
    return folder
