"""Where MLflow keeps a workspace's runs: `mlruns/`, or the server in MLFLOW_TRACKING_URI."""

import logging
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from mlflow import MlflowClient, MlflowException
from sqlalchemy import URL, Engine, event

from butfor.errors import ButforError, in_plain_words
from butfor.tracking.reading import Tracked, tracked_in

# Every column in which MLflow stores an absolute path to artifacts.
LOCATIONS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
}
ARTIFACTS = "/mlruns/artifacts/"
DATABASE = "mlruns/mlflow.db"

# It logs a traceback for each error that it then raises.
logging.getLogger("mlflow.store.db.utils").setLevel(logging.CRITICAL)


def server_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def tracking_uri(root: Path) -> str:
    """The store's address. A local store is first created, or mended if the workspace has moved."""
    if server := server_uri():
        return server
    database = root.resolve() / DATABASE
    database.parent.mkdir(exist_ok=True)
    # Two processes that create the tables at once corrupt them.
    with FileLock(database.with_name(".lock")):
        try:
            if not (database.exists() and database.stat().st_size):
                _create(database)
            _check(database)
            _point_artifacts_here(database)
        except Exception as error:  # of SQLite, SQLAlchemy, Alembic or MLflow
            raise ButforError(in_plain_words(error) or trouble(error)) from error
    return _address(database)


def tracked_runs(root: Path) -> list[Tracked] | None:
    """None where there is no store, or it cannot be read."""
    try:
        is_there = server_uri() or (root / DATABASE).exists()
        return tracked_in(MlflowClient(tracking_uri(root))) if is_there else None
    except (ButforError, MlflowException, OSError):
        return None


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


def _address(database: Path) -> str:
    # SQLAlchemy 2.1 decodes the path, and 2.0 does not, so it must write the address itself.
    return URL.create("sqlite", database=database.as_posix()).render_as_string()


def _create(database: Path) -> None:
    """Elsewhere, and then moved: MLflow cannot finish tables whose making was interrupted."""
    with TemporaryDirectory(prefix=".partial-", dir=database.parent) as folder:
        event.listen(Engine, "connect", _without_waiting)
        try:
            MlflowClient(_address(new := Path(folder, database.name))).search_experiments()
        finally:
            event.remove(Engine, "connect", _without_waiting)
        with new.open("r+b") as written:
            os.fsync(written.fileno())
        new.replace(database)


def _without_waiting(connection: sqlite3.Connection, _: object) -> None:
    """For the disk, after each of several hundred changes to a file that nobody reads yet."""
    connection.execute("PRAGMA synchronous = OFF")


def _check(database: Path) -> None:
    """By SQLite first, since MLflow would try a damaged file again for minutes."""
    with closing(sqlite3.connect(database, timeout=60)) as connection:
        if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError
    MlflowClient(_address(database)).search_experiments(max_results=1)


def trouble(error: Exception) -> str:
    """What is wrong with the store, and the cure."""
    if server_uri():
        return (
            "MLflow's store cannot be used. Check MLFLOW_TRACKING_URI, or unset it to track "
            f"in mlruns/.\n{str(error).splitlines()[0][:200]}"
        )
    if found := re.search(
        r"disk is full|disk I/O error|readonly|unable to open|locked", str(error)
    ):
        return (
            f"{DATABASE} cannot be written ({found[0]}): see that its disk has room, that you may "
            "write there and that no other program holds it, and give the same command again."
        )
    return (
        f"{DATABASE} is damaged: restore it from a backup, or rename it and butfor will start a "
        "new one, since neither the results nor the ledger depend on it."
    )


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
