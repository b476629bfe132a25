"""One `kedro run` in MLflow: a parent run and its children, always by explicit id."""

import math
import re
import time
from collections.abc import Iterable, Mapping
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Metric, Param

from butfor.report.provenance import versions
from butfor.tracking.store import experiment_id, tracking_uri
from butfor.workspace.study_run import StudyRun, flatten

PARENT = "mlflow.parentRunId"


class Runs:
    def __init__(self, run: StudyRun, *, name: str, ledger_id: str) -> None:
        self.client, self.settings = MlflowClient(tracking_uri(run.root)), run.settings
        self._experiment = experiment_id(self.client, run.root, run.name)
        self._tags = {
            "ledger_id": ledger_id,
            "data_hash": ",".join(run.table_hashes.values()),
            "study_hash": run.study_hash,
            "seed": str(run.settings.seed),
            "mlflow.source.name": run.command(),
            **flatten({"version": versions()}),
        }
        self._learners: dict[str, str] = {}
        self.parent = self._create(name, {"kind": "run"})
        self.log(self.parent, params=flatten(run.stored_settings))
        self.client.log_dict(self.parent, run.input_hashes, "input_hashes.json")

    def child(self, name: str, *, kind: str, parent: str | None = None) -> str:
        """A run that stays open until this `kedro run` ends."""
        return self._create(name, {"kind": kind, PARENT: parent or self.parent})

    def learner(self, name: str) -> str:
        if name not in self._learners:
            self._learners[name] = self.child(name, kind="learner")
            self.log(self._learners[name], params={"learner": name})
        return self._learners[name]

    def log(
        self,
        run_id: str,
        *,
        params: Mapping[str, Any] | None = None,
        metrics: Mapping[str, float] | None = None,
        steps: Iterable[tuple[str, int, float]] = (),
    ) -> None:
        """Values that are not finite are left out: MLflow would store infinity as 1.8e308."""
        now = int(time.time() * 1000)
        values = [*((key, 0, value) for key, value in (metrics or {}).items()), *steps]
        self.client.log_batch(
            run_id,
            [
                Metric(_safe(key), float(v), now, int(step))
                for key, step, v in values
                if math.isfinite(v)
            ],
            [
                Param(_safe(key), str(value))
                for key, value in (params or {}).items()
                if value is not None
            ],
        )

    def log_report(self, page: str) -> None:
        self.client.log_text(self.parent, page, "report.html")

    def log_results(self, results: dict[str, Any]) -> None:
        self.client.log_dict(self.parent, results, "results.json")

    def end(self, ledger_id: str, status: str) -> None:
        """Close whatever a `kedro run` left open, this one or an earlier one."""
        still_open = f"tags.ledger_id = '{ledger_id}' and attributes.status = 'RUNNING'"
        for run in self.client.search_runs([self._experiment], still_open, max_results=50_000):
            self.client.set_terminated(run.info.run_id, status)

    def _create(self, name: str, tags: Mapping[str, str]) -> str:
        run = self.client.create_run(self._experiment, tags={**self._tags, **tags}, run_name=name)
        return str(run.info.run_id)


def _safe(name: str) -> str:
    """Names hold users' columns and labels. Characters that MLflow refuses go by their code."""
    return re.sub(r"[^\w.\- ]", lambda found: f"_{ord(found[0]):x}_", name)[:250]
