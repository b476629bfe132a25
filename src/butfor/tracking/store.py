"""Where MLflow keeps a workspace's runs: `mlruns/`, or the server in MLFLOW_TRACKING_URI."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from filelock import FileLock
from mlflow import MlflowClient
from sqlalchemy import URL

# Every column in which MLflow stores an absolute path to artifacts.
LOCATIONS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
}
ARTIFACTS = "/mlruns/artifacts/"
DATABASE = "mlruns/mlflow.db"


def server_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def tracking_uri(root: Path) -> str:
    """The store's address. A local store is first created, or mended if the workspace has moved."""
    if server := server_uri():
        return server
    database = root.resolve() / DATABASE
    database.parent.mkdir(exist_ok=True)
    # SQLAlchemy 2.1 decodes the path, and 2.0 does not, so it must write the address itself.
    uri = URL.create("sqlite", database=database.as_posix()).render_as_string()
    # Two processes that create the tables at once corrupt them.
    with FileLock(database.with_name(".lock")):
        MlflowClient(uri).search_experiments(max_results=1)
        _point_artifacts_here(database)
    return uri


def experiment_id(client: MlflowClient, root: Path, study: str) -> str:
    """The study's experiment, which is made, or brought back from deletion, as needed."""
    experiment = client.get_experiment_by_name(study)
    if experiment is None:
        location = None if server_uri() else f"{root.resolve().as_uri()}{ARTIFACTS}{study}"
        # Without this tag the experiment opens on MLflow's tracing page.
        kind = {"mlflow.experimentKind": "custom_model_development"}
        return client.create_experiment(study, location, kind)
    if experiment.lifecycle_stage == "deleted":
        client.restore_experiment(experiment.experiment_id)
    return str(experiment.experiment_id)


def _point_artifacts_here(database: Path) -> None:
    here = f"{database.parent.parent.as_uri()}{ARTIFACTS}"
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        for table, column in LOCATIONS.items():
            stored = connection.execute(f"SELECT DISTINCT {column} FROM {table}").fetchall()
            moved = [
                (here + location.rpartition(ARTIFACTS)[2], location)
                for (location,) in stored
                if ARTIFACTS in location and not location.startswith(here)
            ]
            connection.executemany(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", moved)
