"""One run's hold on its study, and its entries in the ledger and in MLflow."""

from typing import Any
from uuid import uuid4

from filelock import FileLock, Timeout
from mlflow import MlflowException

from butfor.errors import ButforError
from butfor.record.ledger import Ledger
from butfor.report.provenance import hash_of
from butfor.tracking.job import Job
from butfor.tracking.runs import Runs
from butfor.workspace.study_run import ATTRIBUTION, StudyRun, describe_stages


class Recorder:
    def __init__(self, run: StudyRun, stages: list[str]) -> None:
        self._id, self._run, self._ledger = uuid4().hex, run, Ledger(run.root)
        facts = {
            "study": run.name,
            "pipelines": stages,
            "tables": run.table_hashes,
            "inputs": run.input_hashes,
            "settings": run.stored_settings,
            "variant": hash_of(run.made_from("train" if stages[0] in ATTRIBUTION else stages[0])),
        }
        self._lock = _lock_study(run)
        try:
            self._runs = Runs(run, name=describe_stages(stages), ledger_id=self._id)
        except MlflowException as error:
            self._lock.release()
            raise ButforError(
                "MLflow's store cannot be used. Check MLFLOW_TRACKING_URI, or unset it to track "
                f"in mlruns/.\n{error.message.splitlines()[0][:200]}"
            ) from error
        self._close_leftovers()
        self._ledger.append(self._id, mlflow_run=self._runs.parent, **facts)

    def log(self, job: Job, dataset_name: str, data: Any) -> None:
        if dataset_name == "attribution":
            columns = {
                "risk_ratio": "estimate",
                "risk_ratio_lower": "lower",
                "risk_ratio_upper": "upper",
            }
            main = ~data.headline["scenario"].str.contains("/")
            headline = data.headline[main].set_index("scenario")
            ratios = headline[list(columns)].rename(columns=columns).to_dict("index")
            self._ledger.append(self._id, headline=ratios)
        if dataset_name in job.loggers:
            job.loggers[dataset_name](self._runs, data)

    def end(self, status: str, reason: str) -> None:
        """`status` is finished, failed or killed."""
        try:
            self._ledger.append(self._id, status=status, reason=reason)
            self._runs.end(self._id, status.upper())
        finally:
            self._lock.release()

    def _close_leftovers(self) -> None:
        """We hold the study's lock, so any run of it that has not ended was killed."""
        for entry in self._ledger.entries():
            if entry.study == self._run.name and entry.status == "unfinished":
                self._runs.end(entry.run, "KILLED")
                self._ledger.append(entry.run, status="killed")


def _lock_study(run: StudyRun) -> FileLock:
    run.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(run.folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise ButforError(
            f"The study '{run.name}' is already running in this workspace.\n"
            "Wait for that run, or stop it. Other studies can run meanwhile."
        ) from None
    return lock
