"""What the ledger says about one table: for `butfor audit`, and for the report to disclose."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from kedro.io import AbstractDataset, DatasetError

from butfor.record.ledger import Entry, Ledger
from butfor.report.numbers import counted
from butfor.report.provenance import History, Provenance, versions
from butfor.workspace.datasets import Metadata
from butfor.workspace.study_run import StudyRun, describe_stages, differences

# A run is a variant tried once it starts one of these.
FITS = {"train", "forecast", "heatwave"}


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
    variants = len(
        {each.variant for each in entries if each.headline or FITS & set(each.pipelines)}
    )
    return History(len(entries), variants, ranges, not Ledger(run.root).broken_lines())


def audit_trail(run: StudyRun) -> str:
    """Every run on the table: when, how it differed from the study as it is now, and its result."""
    history, entries = history_of(run), runs_on_table(run)
    tried = f"{counted(history.runs, 'run')} of {counted(history.variants, 'variant')}"
    lines = [f"{tried} on the table of '{run.name}'."]
    for entry in entries:
        lines += ["", *_describe(entry, run)]
    if len(history.ranges):
        lines += ["", "Headline risk ratios over all of them:"]
    lines += [
        f"  {row.world}: {row.smallest:.3f} to {row.largest:.3f} "
        f"in {counted(row.variants, 'variant')}"
        for row in history.ranges.itertuples()
    ]
    if broken := Ledger(run.root).broken_lines():
        lines += ["", f"WARNING: the ledger was altered at or just before line {broken[0]}."]
    return "\n".join(lines)


def _describe(entry: Entry, run: StudyRun) -> list[str]:
    lines = [f"{entry.time}  {entry.study}  {describe_stages(entry.pipelines)}  {entry.status}"]
    if entry.reason:
        lines.append(f"  reason: {entry.reason.splitlines()[0]}")
    changed = differences(entry.settings, run.stored_settings)
    lines += [f"  differs: {key} was {then}, is {now}" for key, (then, now) in changed.items()]
    lines += [f"  differs: the file {path}" for path in differences(entry.inputs, run.input_hashes)]
    lines += [
        "  {}: RR {estimate:.3f} ({lower:.3f} to {upper:.3f})".format(world, **ratio)
        for world, ratio in entry.headline.items()
    ]
    return lines


class ProvenanceDataset(AbstractDataset[None, Provenance]):
    """The hashes, versions and history that a report files."""

    def __init__(
        self, *, study: StudyRun, stages: Sequence[str] = (), metadata: Metadata = None
    ) -> None:
        """`stages` are those that the reproducing command names; none stands for attribution."""
        self._run, self._stages, self.metadata = study, stages, metadata

    def load(self) -> Provenance:
        run = self._run
        return Provenance(
            run.name,
            run.input_hashes,
            run.study_hash,
            versions(),
            run.command(self._stages),
            history_of(run),
        )

    def save(self, data: None) -> None:
        raise DatasetError("Only the tracking hook writes to the ledger.")

    def _describe(self) -> dict[str, Any]:
        return {"filepath": Ledger(self._run.root).path.as_posix()}
