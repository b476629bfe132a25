"""One run's entries in the ledger and in MLflow."""

import json
from typing import Any
from uuid import uuid4

from butfor.nested import flatten
from butfor.record.ledger import Ledger
from butfor.record.lineage import Lineage
from butfor.report.provenance import hash_of, versions
from butfor.tracking.runs import Runs


class Recorder:
    def __init__(self, lineage: Lineage, stages: list[str]) -> None:
        run, kind = lineage.run, lineage.kind
        self.lineage, self._ledger = lineage, Ledger(run.root)
        self.results: dict[str, Any] | None = None
        self._id = lineage.run_id = uuid4().hex
        facts = {
            "study": run.name,
            "kind": kind.name,
            "pipelines": stages,
            "tables": lineage.inputs_of(kind.table),
            "inputs": lineage.inputs,
            "settings": run.settings.stored(),
            "variant": hash_of(lineage.made_from(kind.fitted, deep=True)),
        }
        tags = {
            "ledger_id": self._id,
            "data_hash": ",".join(lineage.inputs_of(kind.table).values()),
            "study_hash": run.study_hash,
            "seed": str(run.settings.seed),
            "mlflow.source.name": run.command(stages),
            **flatten({"version": versions()}),
        }
        name = "all pipelines" if len(stages) == len(kind.stages) > 1 else ", ".join(stages)
        self._runs = Runs(run.root, run.name, run.settings, name=name, tags=tags)
        self._runs.text(self._runs.parent, json.dumps(lineage.inputs), "input_hashes.json")
        self._close_leftovers()
        self._ledger.append(self._id, mlflow_run=self._runs.parent.id, **facts)

    def log(self, dataset: str, data: Any) -> None:
        kind, runs = self.lineage.kind, self._runs
        if dataset == kind.fitted:
            self._ledger.append(self._id, trained=True)
        if dataset in kind.headlines:
            self._ledger.append(self._id, headline=kind.headlines[dataset](data))
        if dataset in kind.loggers:
            kind.loggers[dataset](runs, data)
        if dataset == kind.named("report"):
            runs.text(runs.parent, data, "report.html")
        if dataset == kind.named("results"):
            self.results = data
            runs.text(runs.parent, json.dumps(data, indent=2), "results.json")

    def end(self, status: str, reason: str) -> None:
        """`status` is finished, failed or killed."""
        self._ledger.append(self._id, status=status, reason=reason)
        self._runs.end(self._id, status.upper())

    def _close_leftovers(self) -> None:
        """We hold the study's lock, so any run of it that has not ended was killed."""
        for entry in self._ledger.entries():
            if entry.study == self.lineage.run.name and entry.status == "unfinished":
                self._runs.end(entry.run, "KILLED")
                self._ledger.append(entry.run, status="killed")
