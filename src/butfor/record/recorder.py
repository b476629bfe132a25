"""One run's entry in the ledger."""

from dataclasses import asdict
from typing import Any
from uuid import uuid4

from butfor.answers.table import Answers
from butfor.record.gaps import find_gaps
from butfor.record.history import content_of, entry_for, on_table
from butfor.record.ledger import Ledger
from butfor.record.lineage import Lineage
from butfor.tracking.reading import tracked_runs


class Recorder:
    def __init__(self, lineage: Lineage, stages: list[str], ledger: Ledger, **facts: Any) -> None:
        lineage.run_id = uuid4().hex
        self.lineage, self.ledger, self.entry = lineage, ledger, entry_for(lineage, stages)
        self._is_reporting = False
        self.note(**{key: value for key, value in asdict(self.entry).items() if value} | facts)

    def note(self, **facts: Any) -> None:
        vars(self.entry).update(facts)
        self.ledger.append(**{**facts, "run": self.entry.run})

    def loading(self, dataset: str) -> None:
        if dataset == self.lineage.kind.named("provenance") and not self._is_reporting:
            self._is_reporting = True
            if not self.entry.alone:
                self._enter_gaps()
            self.note(trained=True, reporting=True)

    def loaded(self, dataset: str, data: Any) -> None:
        if dataset == self.lineage.kind.table and not self.entry.content:
            self.note(content=content_of(self.lineage, data))

    def saving(self, dataset: str, data: Any) -> None:
        kind = self.lineage.kind
        if dataset == kind.fitted:
            self.note(trained=True)
        if isinstance(data, Answers):
            self.note(headline=data.for_ledger())
        if dataset in kind.headlines:
            self.note(headline=kind.headlines[dataset](data))

    def end(self, status: str, reason: str = "") -> None:
        """`status` is finished, failed or killed."""
        self.note(status=status, reason=reason.partition("\n")[0])

    def _enter_gaps(self) -> None:
        """So that the report's disclosure follows from the ledger alone, and can be verified."""
        root = self.ledger.path.parents[1]
        tracked = tracked_runs(root) or []  # first, since a run enters the ledger before MLflow
        entries = self.ledger.entries()
        gaps = find_gaps(root, entries, tracked)
        for entry in on_table(entries + gaps, self.entry):
            if entry in gaps:
                self.ledger.append(**{k: v for k, v in asdict(entry).items() if v or k == "kind"})
