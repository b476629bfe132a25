"""A `kedro run`'s entries in the ledger and in MLflow."""

import json
from typing import Any

from butfor.answers.table import Answers
from butfor.nested import flatten
from butfor.record.code import code_files
from butfor.record.ledger import Ledger
from butfor.record.lineage import Lineage
from butfor.record.recorder import Recorder
from butfor.tracking.answers import log_answers
from butfor.tracking.runs import Runs
from butfor.workspace.config import study_file


class Tracker(Recorder):
    def __init__(
        self, lineage: Lineage, stages: list[str], command: str, killed: list[str]
    ) -> None:
        """`killed` are earlier runs that had no time to close themselves."""
        super().__init__(lineage, stages, Ledger(lineage.run.root))
        self._command, self._killed = command, killed
        self.findings: Any = None
        self._runs: Runs | None = None

    def open(self) -> Runs:
        """The run in MLflow, which starts on the first call."""
        if self._runs:
            return self._runs
        lineage, run, entry = self.lineage, self.lineage.run, self.entry
        tags = {
            "ledger_id": entry.run,
            "study_kind": entry.kind,
            "variant": entry.variant,
            "data_hash": entry.data_hash,
            "study_hash": run.study_hash,
            "seed": str(run.settings.seed),
            "mlflow.source.name": self._command,
            **flatten({"version": lineage.software, "commit": entry.cited["commits"]}),
        }
        code = code_files(run.settings.own_code, run.root)
        runs = self._runs = Runs(run.root, run.name, run.settings, self._name(), tags, code)
        self.note(mlflow_run=runs.parent.id)
        runs.text(
            runs.parent, study_file(run.root, run.name).read_bytes().decode(), "parameters.yml"
        )
        runs.text(runs.parent, json.dumps(entry.inputs, indent=2), "input_hashes.json")
        for other in self._killed:
            runs.end(other, "KILLED")
        self._tag_content()
        return runs

    def loaded(self, dataset: str, data: Any) -> None:
        super().loaded(dataset, data)
        if dataset == self.lineage.kind.table:
            self._tag_content()

    def _tag_content(self) -> None:
        if self._runs and self.entry.content:
            self._runs.tag(self._runs.parent, "table_content", json.dumps(self.entry.content))

    def saving(self, dataset: str, data: Any) -> None:
        kind, runs = self.lineage.kind, self.open()
        super().saving(dataset, data)
        if dataset == kind.fitted:
            runs.tag(runs.parent, "trained", True)
        if dataset in kind.loggers:
            kind.loggers[dataset](runs, data)
        if isinstance(data, Answers):
            log_answers(runs, data)
        if dataset == kind.named("findings"):
            self.findings = data
        for page in ("report", "annex"):
            if dataset == kind.named(page):
                runs.text(runs.parent, data, f"{page}.html")
        if dataset == kind.named("results"):
            runs.text(runs.parent, json.dumps(data, indent=2), "results.json")

    def end(self, status: str, reason: str = "") -> None:
        super().end(status, reason)
        if self._runs:
            self._runs.end(self.entry.run, status.upper())
            self._runs.deliver(wait=status != "killed")

    def _name(self) -> str:
        """Such as `all pipelines (effort=quick, seed=1)`."""
        run, stages = self.lineage.run, self.entry.pipelines
        is_whole = len(stages) == len(self.lineage.kind.stages) > 1
        given = {"effort": run.settings.effort} | flatten(run.passed)
        shown = ", ".join(f"{key}={value}" for key, value in given.items())
        return f"{'all pipelines' if is_whole else ', '.join(stages)} ({shown})"[:200]
