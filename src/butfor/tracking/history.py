"""What the ledger says about one table: for `butfor audit`, and for the report to disclose."""

from typing import Any

import pandas as pd
from kedro.io import AbstractDataset, DatasetError

from butfor.reporting.provenance import History, Provenance, versions
from butfor.tracking.ledger import Entry, Ledger
from butfor.workspace.datasets import Metadata
from butfor.workspace.study_run import StudyRun


def runs_on_table(run: StudyRun) -> list[Entry]:
    """Follows the table through edits and renames, as far as the ledger links them."""
    entries, tables = Ledger(run.root).entries(), [run.table_hashes]
    while True:
        found = [entry for entry in entries if any(entry.is_on(known) for known in tables)]
        more = [entry.tables for entry in found if entry.tables not in tables]
        if not more:
            return found
        tables += more


def history_of(run: StudyRun) -> History:
    entries = runs_on_table(run)
    headlines = pd.DataFrame(
        [
            (world, entry.variant, ratio["estimate"])
            for entry in entries
            for world, ratio in entry.headline.items()
        ],
        columns=["world", "variant", "ratio"],
    )
    ranges = headlines.groupby("world", sort=False, as_index=False).agg(
        variants=("variant", "nunique"), smallest=("ratio", "min"), largest=("ratio", "max")
    )
    variants = len({entry.variant for entry in entries})
    return History(len(entries), variants, ranges, not Ledger(run.root).broken_lines())


class ProvenanceDataset(AbstractDataset[None, Provenance]):
    """The hashes, versions and history that a report files."""

    def __init__(self, *, study: StudyRun, metadata: Metadata = None) -> None:
        self._run, self.metadata = study, metadata

    def load(self) -> Provenance:
        run = self._run
        return Provenance(
            run.name, run.input_hashes, run.study_hash, versions(), run.command(), history_of(run)
        )

    def save(self, data: None) -> None:
        raise DatasetError("Only the tracking hook writes to the ledger.")

    def _describe(self) -> dict[str, Any]:
        return {"filepath": Ledger(self._run.root).path.as_posix()}
