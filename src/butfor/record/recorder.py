"""One run's entries in the ledger and in MLflow."""

import json
import os
from typing import Any
from uuid import uuid4

from butfor.answers.table import Answers
from butfor.nested import flatten
from butfor.record.code import code_files
from butfor.record.gaps import find_gaps
from butfor.record.history import content_of, entry_for, on_table, parts_among
from butfor.record.ledger import Ledger
from butfor.record.lineage import Lineage
from butfor.tracking.answers import log_answers
from butfor.tracking.runs import Runs
from butfor.workspace.config import study_text

FROM_PYTHON = "(from Python)"


class Recorder:
    def __init__(self, lineage: Lineage, stages: list[str], command: str | None) -> None:
        """A run from Python has no `command`."""
        lineage.run_id = uuid4().hex
        self.lineage, self.entry, self._command = lineage, entry_for(lineage, stages), command
        self.entry.study = lineage.run.name if command else FROM_PYTHON
        self.findings: Any = None
        self.made = set[str]()
        self._ledger, self._is_reporting = Ledger(lineage.run.root), False
        self._runs: Runs | None = None
        self._ledger.enter(self.entry)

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
            "mlflow.source.name": self._command or entry.cited["command"],
            **flatten({"version": lineage.software, "commit": entry.cited["commits"]}),
        }
        experiment = run.name if self._command else "from_python"
        code = code_files(run.settings.own_code, run.root)
        runs = self._runs = Runs(run.root, experiment, run.settings, self._name(), tags, code)
        runs.text(runs.parent, study_text(run, is_file=bool(self._command)), "parameters.yml")
        runs.text(runs.parent, json.dumps(entry.inputs, indent=2), "input_hashes.json")
        self._tag_content()
        return runs

    def loading(self, dataset: str) -> None:
        if dataset == self.lineage.kind.named("provenance") and not self._is_reporting:
            self._is_reporting = True
            self._note(trained=True, reporting=True, parts=self._complete_ledger())

    def loaded(self, dataset: str, data: Any) -> None:
        if dataset == self.lineage.kind.table and not self.entry.content:
            self._note(content=content_of(self.lineage, data))
            self._tag_content()

    def saving(self, dataset: str, data: Any) -> None:
        kind, runs = self.lineage.kind, self.open()
        self.made.add(dataset)
        runs.outbox.check()
        self._note_mlflow_run()
        if dataset == kind.fitted:
            self._note(trained=True)
            runs.tag(runs.parent, "trained", True)
        if isinstance(data, Answers):
            self._note(headline=data.for_ledger())
            log_answers(runs, data)
        if dataset in kind.loggers:
            kind.loggers[dataset](runs, data)
        if dataset == kind.named("findings"):
            self.findings = data
        if dataset in map(kind.named, ("report", "annex")):
            runs.text(runs.parent, data, f"{dataset.removeprefix(kind.report.prefix)}.html")
        if dataset == kind.named("results"):
            runs.text(runs.parent, json.dumps(data, indent=2), "results.json")

    def end(self, status: str, reason: str = "") -> None:
        """`status` is finished, failed or killed."""
        self._note(status=status, reason=reason.partition("\n")[0])
        if self._runs:
            self._runs.end(self.entry.run, status.upper())
            self._runs.outbox.deliver(is_patient=status != "killed")
            self._note_mlflow_run()

    def _note(self, **facts: Any) -> None:
        vars(self.entry).update(facts)
        self._ledger.append(self.entry.run, **facts)

    def _note_mlflow_run(self) -> None:
        if self._runs and self._runs.parent.id and not self.entry.mlflow_run:
            self._note(mlflow_run=self._runs.parent.id)

    def _tag_content(self) -> None:
        if self._runs and self.entry.content:
            self._runs.tag(self._runs.parent, "table_content", json.dumps(self.entry.content))

    def _complete_ledger(self) -> list[str]:
        """So that the report's disclosure follows from the ledger alone, and can be verified."""
        root = self.lineage.run.root
        tracked = self.open().earlier()  # first, since a run enters the ledger before MLflow
        entries = self._ledger.entries()
        gaps = find_gaps(root, entries, tracked)
        self.entry.parts = parts_among(entries + gaps, self.entry, self.lineage)
        # A server also holds the runs of other workspaces.
        ours = (
            on_table(entries + gaps, self.entry) if os.environ.get("MLFLOW_TRACKING_URI") else gaps
        )
        for entry in gaps:
            if entry in ours:
                self._ledger.enter(entry)
        return self.entry.parts

    def _name(self) -> str:
        """Such as `all pipelines (effort=quick, seed=1)`."""
        run, stages = self.lineage.run, self.entry.pipelines
        is_whole = len(stages) == len(self.lineage.kind.stages) > 1
        given = {"effort": run.settings.effort} | flatten(run.passed)
        shown = ", ".join(f"{key}={value}" for key, value in given.items())
        return f"{'all pipelines' if is_whole else ', '.join(stages)} ({shown})"[:200]
