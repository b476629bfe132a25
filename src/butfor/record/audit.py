"""Every run on a study's table, in words."""

import math
from contextlib import suppress
from functools import partial

from butfor.answers.interval import Interval
from butfor.errors import ButforError
from butfor.nested import differences
from butfor.record.gaps import find_gaps
from butfor.record.history import (
    content_of,
    entry_for,
    headlines_of,
    history_of,
    on_table,
    parts_among,
)
from butfor.record.ledger import Entry, Ledger
from butfor.record.lineage import Lineage
from butfor.report.console import plain
from butfor.report.numbers import bracketed, counted
from butfor.report.provenance import in_units
from butfor.schema import parse
from butfor.tracking.store import tracked_runs


def audit_trail(lineage: Lineage) -> str:
    """When each ran, how it differed from the study as it is now, and its result."""
    run, kind, now = lineage.run, lineage.kind, entry_for(lineage, [])
    tracked, ledger = tracked_runs(run.root), Ledger(run.root)
    every = ledger.entries() + find_gaps(run.root, ledger.entries(), tracked or [])
    with suppress(ButforError):  # a table that cannot be read is still known by its file
        now.content = content_of(lineage, lineage.load(kind.table))
        now.parts = parts_among(every, now, lineage)
    entries = on_table(every, now)
    kinds = [entry.kind for entry in entries if entry.trained or entry.headline]
    now.kind = kind.name if kind.name in kinds or not kinds else kinds[-1]
    history = history_of(entries, now, {each.run for each in every}, ledger.broken_lines())
    tried = f"{counted(history.runs, 'run')} of {counted(history.variants, 'variant')}"
    lines = [f"{tried} on the table of '{run.name}'. Variants are of the kind `{now.kind}`."]
    if history.other_runs:
        others = ", ".join(dict.fromkeys(each.study for each in every if each not in entries))
        lines.append(f"And {counted(history.other_runs, 'run')} on other tables: {others}.")
    for entry in entries:
        lines += ["", *_describe(entry, now, lineage)]
        if (
            entry.mlflow_run
            and tracked is not None
            and entry.mlflow_run not in {t.id for t in tracked}
        ):
            lines.append("  MLflow does not hold this run.")
    if history.ranges:
        lines += ["", "Headlines over all of them:", *(f"  {each}" for each in history.ranges)]
    if tracked is None:
        lines.append("\nMLflow's store could not be compared: it is absent or unreadable.")
    lines += [f"\nWARNING: the record has a gap. {gap}" for gap in history.gaps]
    return plain("\n".join(lines)).plain


def _describe(entry: Entry, now: Entry, lineage: Lineage) -> list[str]:
    lines = [
        "  ".join(filter(None, [entry.time, entry.study, ", ".join(entry.pipelines), entry.status]))
    ]
    if entry.reason:
        lines.append(f"  reason: {entry.reason.splitlines()[0]}")
    if entry.settings:
        lines += [f"  differs: {each}" for each in _other_settings(entry, now, lineage)]
        lines += [f"  differs: the file {path}" for path in differences(entry.inputs, now.inputs)]
    for world, told in headlines_of(entry).items():
        found = Interval(*(told.get(end, math.nan) for end in Interval._fields))
        said = bracketed(found, partial(in_units, units=told["units"]), f" {told['units']}")
        of = ", ".join(filter(None, [world, told["outcome"], told["quantity"].replace("_", " ")]))
        lines.append(f"  {of}: {said}{', withheld as unsupported' if told['withheld'] else ''}")
    return lines


def _other_settings(entry: Entry, now: Entry, lineage: Lineage) -> list[str]:
    settings = entry.settings
    try:  # fills in the defaults of keys that are newer than the run
        settings = parse(type(lineage.run.settings), settings).stored()
    except ButforError:
        if entry.kind != lineage.kind.name:  # so nearly every key would differ
            return [f"it was of the kind `{entry.kind}`"]
    changed = differences(settings, now.settings).items()
    return [f"{key} was {then}, is {later}" for key, (then, later) in changed]
