"""One `kedro run` in MLflow: a parent run and its children, always by explicit id.

MLflow takes seconds to load, so it is imported only once a run needs it.
"""

import math
import re
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from butfor.errors import ButforError
from butfor.nested import flatten

PARENT = "mlflow.parentRunId"

Loggers = Mapping[str, Callable[["Runs", Any], None]]


@dataclass(eq=False)
class Run:
    id: str = ""
    """Empty until MLflow has heard of the run."""


class Runs:
    def __init__(
        self,
        root: Path,
        study: str,
        settings: Any,
        name: str,
        tags: Mapping[str, str],
        code: Mapping[str, Path],
    ) -> None:
        """`code` holds the user's modules, which each model takes with it."""
        from mlflow import MlflowClient, MlflowException

        from butfor.tracking.outbox import Outbox
        from butfor.tracking.store import experiment_id, tracking_uri, trouble

        self.settings, self._tags, self._code = settings, tags, code
        self._learners: dict[str, Run] = {}
        self._candidates: list[tuple[Run, Mapping[str, Any], int]] = []
        outbox = Outbox()
        self._send, self.deliver = outbox.send, outbox.deliver
        try:
            self._client = MlflowClient(tracking_uri(root))
            self._experiment = experiment_id(self._client, root, study)
            self._create(parent := Run(), name, {"kind": "run"})
        except MlflowException as error:
            raise ButforError(trouble(error)) from error
        self.parent = parent
        self.log(parent, params=flatten(settings.stored()))

    def child(self, name: str, *, kind: str, parent: Run | None = None) -> Run:
        """A run that stays open until it is closed, or this `kedro run` ends."""
        run, above = Run(), parent or self.parent
        self._send(lambda: self._create(run, name, {"kind": kind, PARENT: above.id}))
        return run

    def learner(self, name: str) -> Run:
        if name not in self._learners:
            self._learners[name] = self.child(name, kind="learner")
            self.log(self._learners[name], params={"learner": name})
        return self._learners[name]

    def candidate(
        self,
        parent: Run,
        learner: str,
        number: int,
        shape: Mapping[str, Any],
        metrics: Mapping[str, float],
    ) -> Run:
        run = self.child(f"{learner} {number}", kind="candidate", parent=parent)
        self.log(run, params={"learner": learner, "candidate": number, **shape}, metrics=metrics)
        self.close(run)
        self._candidates.append((parent, shape, number))
        return run

    def log(
        self,
        run: Run,
        *,
        params: Mapping[str, Any] | None = None,
        metrics: Mapping[str, float] | None = None,
        steps: Iterable[tuple[str, int, float]] = (),
    ) -> None:
        """Values that are not finite are left out: MLflow would store infinity as 1.8e308."""
        from mlflow.entities import Metric, Param

        now = int(time.time() * 1000)
        values = [*((key, 0, value) for key, value in (metrics or {}).items()), *steps]
        measured = [
            Metric(_safe(k), float(v), now, int(n)) for k, n, v in values if math.isfinite(v)
        ]
        given = [Param(_safe(k), str(v)) for k, v in (params or {}).items() if v is not None]
        self._send(lambda: self._client.log_batch(run.id, measured, given))

    def tag(self, run: Run, key: str, value: object) -> None:
        self._send(lambda: self._client.set_tag(run.id, _safe(key), value))

    def text(self, run: Run, text: str, file: str) -> None:
        self._send(lambda: self._client.log_text(run.id, text, file))

    def table(self, run: Run, table: pd.DataFrame, file: str) -> None:
        self._send(lambda: self._client.log_table(run.id, table, file))

    def model(self, run: Run, model: Any, shape: Mapping[str, Any], *, tag: str = "") -> None:
        """Named for the candidate that has its `shape`. The parent's `tag` gets its address."""
        from butfor.tracking.model import log_model

        numbers = [n for parent, tried, n in self._candidates if parent is run and tried == shape]
        named = {"learner": model.learner} | ({"candidate": numbers[0]} if numbers else {})
        self._send(lambda: log_model(self._client, run.id, model, named, shape, self._code))
        if tag:
            self._send(lambda: self._client.set_tag(self.parent.id, tag, f"runs:/{run.id}/model"))

    def close(self, run: Run) -> None:
        self._send(lambda: self._client.set_terminated(run.id))

    def end(self, ledger_id: str, status: str) -> None:
        """Close whatever a `kedro run` left open, this one or an earlier one."""
        self._send(lambda: self._end(ledger_id, status))

    def _end(self, ledger_id: str, status: str) -> None:
        still_open = f"tags.ledger_id = '{ledger_id}' and attributes.status = 'RUNNING'"
        for run in self._client.search_runs([self._experiment], still_open, max_results=50_000):
            self._client.set_terminated(run.info.run_id, status)

    def _create(self, run: Run, name: str, tags: Mapping[str, str]) -> None:
        made = self._client.create_run(self._experiment, tags={**self._tags, **tags}, run_name=name)
        run.id = made.info.run_id


def _safe(name: str) -> str:
    """Names hold users' columns and labels. Characters that MLflow refuses go by their code."""
    return re.sub(r"[^\w.\- ]", lambda found: f"_{ord(found[0]):x}_", name)[:250]
