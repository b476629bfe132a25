"""What the ledger says about one table, and the provenance that a report cites."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from butfor.answers.table import RATIO, Headlines
from butfor.record.code import commits
from butfor.record.content import Sketch, is_part, sketch
from butfor.record.ledger import Entry, Ledger, now
from butfor.record.lineage import Lineage
from butfor.report.provenance import History, Provenance, Range, hash_of, versions
from butfor.study.table import TableStudy


def entry_for(lineage: Lineage, stages: Iterable[str]) -> Entry:
    """A run as it starts."""
    run, kind = lineage.run, lineage.kind
    tables, command = lineage.inputs_of(kind.table), run.command(kind.stages)
    if kind.table in lineage.given:  # it has no name to be known by
        tables = {digest: digest for digest in tables.values()}
    if lineage.given and not lineage.replaced:
        command = f"butfor.api.run({kind.name!r}, table, study, **settings)"
    return Entry(
        run=lineage.run_id or "",
        study=run.name,
        kind=kind.name,
        tables=tables,
        pipelines=list(stages),
        inputs=lineage.inputs | lineage.code,
        settings=run.settings.stored(),
        variant=hash_of(lineage.made_from(kind.fitted, deep=True)),
        cited={"versions": versions(), "commits": commits(run.root), "command": command},
    )


def content_of(lineage: Lineage, table: object) -> Sketch:
    study = lineage.run.settings.study
    placing = study.placing_columns if isinstance(study, TableStudy) else []
    return sketch(table, placing=placing) if isinstance(table, pd.DataFrame) else {}


def on_table(entries: list[Entry], first: Entry) -> list[Entry]:
    """Follows the table through edits and renames, as far as the entries link them."""
    reached, left = [first], list(entries)
    for known in reached:  # grows as it goes
        reached += [entry for entry in left if entry.shares_table(known)]
        left = [entry for entry in left if not entry.shares_table(known)]
    apart = {entry.run for entry in left} - {first.run}
    return [entry for entry in entries if entry.run not in apart]


def parts_among(entries: list[Entry], own: Entry, lineage: Lineage) -> list[str]:
    """The runs on some of this table's rows and columns, which no two sketches can show."""
    linked = on_table(entries, own)
    names = {name for entry in [own, *linked] for name in entry.content.get("names", [])}
    narrower = [e for e in entries if e not in linked and _is_within(e, names)]
    table = lineage.load(lineage.kind.table) if narrower else None
    is_table = isinstance(table, pd.DataFrame)
    return [entry.run for entry in narrower if is_table and is_part(entry.content, table)]


def _is_within(entry: Entry, names: set[str]) -> bool:
    return len(own := set(entry.content.get("names", []))) > 1 and own <= names


def history_of(entries: list[Entry], own: Entry, runs: set[str], broken: list[int]) -> History:
    """From the entries on one table, and all `runs`. A variant is of this kind, and was fitted."""
    tried = [each for each in entries if each.kind == own.kind and (each.trained or each.headline)]
    asked: dict[tuple[str, ...], list[tuple[str, dict[str, Any]]]] = {}
    for entry in sorted(tried, key=lambda each: each.variant != own.variant):
        for world, told in headlines_of(entry).items():
            question = world, told["quantity"], told["outcome"], told["units"]
            asked.setdefault(question, []).append((entry.variant, told))
    gaps = [f"The ledger was altered at or just before line {n}." for n in broken[:1]]
    gaps += dict.fromkeys(entry.gap for entry in entries if entry.gap)
    return History(
        runs=len(entries),
        variants=len({each.variant for each in tried}),
        ranges=[_range(question, answers) for question, answers in asked.items()],
        gaps=tuple(gaps),
        other_runs=len(runs - {entry.run for entry in entries}),
    )


def headlines_of(entry: Entry) -> Headlines:
    """Until 0.3.0 the ledger held only risk ratios, and did not say of what."""
    unsaid = {"quantity": "risk_ratio", "outcome": "", "units": RATIO, "withheld": False}
    return {world: unsaid | told for world, told in entry.headline.items()}


def _range(question: tuple[str, ...], answers: list[tuple[str, dict[str, Any]]]) -> Range:
    world, quantity, outcome, units = question
    estimates = pd.Series([told["estimate"] for _, told in answers], dtype=float)
    variants = len({variant for variant, _ in answers})
    withheld = len({variant for variant, told in answers if told["withheld"]})
    return Range(
        world, quantity, outcome, units, variants, withheld, estimates.min(), estimates.max()
    )


def provenance_of(lineage: Lineage, ledger: Ledger | None) -> Provenance:
    """The same whenever it is asked for, since later lines of the ledger do not count."""
    run, entries = lineage.run, ledger.entries(lineage.run_id) if ledger else []
    own = next((entry for entry in entries if entry.run == lineage.run_id), None)
    own, history = own or entry_for(lineage, []), None
    if ledger and not own.alone:
        runs, broken = ledger.runs(lineage.run_id), ledger.broken_lines(lineage.run_id)
        history = history_of(on_table(entries, own), own, runs, broken)
        for name, source in lineage.linked_runs().items():  # a choice there is a choice here
            theirs = entry_for(source.lineage, [])
            history.linked[name] = history_of(on_table(entries, theirs), theirs, runs, [])
    return Provenance(
        name=run.name,
        inputs=lineage.inputs,
        study_hash=run.study_hash,
        history=history,
        code={"butfor": lineage.software["source"]} | lineage.code,
        catalog=sorted(lineage.replaced),
        run=own.run or None,
        time=own.time or (None if ledger else now()),
        **own.cited,
    )
