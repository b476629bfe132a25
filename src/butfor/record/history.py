"""What the ledger says about one table: for `butfor audit`, and for the report to disclose."""

from contextlib import suppress

import pandas as pd

from butfor.errors import ButforError
from butfor.nested import differences
from butfor.record.ledger import Entry, Ledger
from butfor.record.lineage import Lineage
from butfor.report.numbers import counted
from butfor.report.provenance import History, Provenance, versions
from butfor.schema import parse


def runs_on_table(lineage: Lineage) -> list[Entry]:
    """Follows the table through edits and renames, as far as the ledger links them."""
    entries, tables = Ledger(lineage.run.root).entries(), [lineage.inputs_of(lineage.kind.table)]
    while True:
        found = [entry for entry in entries if any(entry.is_on(known) for known in tables)]
        more = [entry.tables for entry in found if entry.tables not in tables]
        if not more:
            return found
        tables += more


def history_of(lineage: Lineage) -> History:
    entries = runs_on_table(lineage)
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
    ours = [each for each in entries if each.kind == lineage.kind.name]
    variants = len({each.variant for each in ours if each.trained or each.headline})
    return History(len(entries), variants, ranges, not Ledger(lineage.run.root).broken_lines())


def audit_trail(lineage: Lineage) -> str:
    """Every run on the table: when, how it differed from the study as it is now, and its result."""
    history, entries = history_of(lineage), runs_on_table(lineage)
    tried = f"{counted(history.runs, 'run')} of {counted(history.variants, 'variant')}"
    lines = [f"{tried} on the table of '{lineage.run.name}'."]
    for entry in entries:
        lines += ["", *_describe(entry, lineage)]
    if len(history.ranges):
        lines += ["", "Headline risk ratios over all of them:"]
    lines += [
        f"  {row.world}: {row.smallest:.3f} to {row.largest:.3f} "
        f"in {counted(row.variants, 'variant')}"
        for row in history.ranges.itertuples()
    ]
    if broken := Ledger(lineage.run.root).broken_lines():
        lines += ["", f"WARNING: the ledger was altered at or just before line {broken[0]}."]
    return "\n".join(lines)


def _describe(entry: Entry, lineage: Lineage) -> list[str]:
    lines = [f"{entry.time}  {entry.study}  {', '.join(entry.pipelines)}  {entry.status}"]
    if entry.reason:
        lines.append(f"  reason: {entry.reason.splitlines()[0]}")
    settings = entry.settings
    with suppress(ButforError):  # fills in the defaults of keys that are newer than the run
        settings = parse(type(lineage.run.settings), settings).stored()
    changed = differences(settings, lineage.run.settings.stored())
    lines += [f"  differs: {key} was {then}, is {now}" for key, (then, now) in changed.items()]
    lines += [f"  differs: the file {path}" for path in differences(entry.inputs, lineage.inputs)]
    lines += [
        "  {}: RR {estimate:.3f} ({lower:.3f} to {upper:.3f})".format(world, **ratio)
        for world, ratio in entry.headline.items()
    ]
    return lines


def provenance_of(lineage: Lineage) -> Provenance:
    run, command = lineage.run, lineage.run.command(lineage.kind.stages)
    return Provenance(
        run.name, lineage.inputs, run.study_hash, versions(), command, history_of(lineage)
    )
