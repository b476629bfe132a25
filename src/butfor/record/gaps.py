"""Runs that left a trace in MLflow or among the stored results, but not in the ledger."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from butfor.record.ledger import Entry
from butfor.record.manifest import NAME, Manifest
from butfor.tracking.reading import Tracked

NOT_IN_LEDGER = "MLflow holds a run that the ledger lacks."
OTHER_HEADLINE = "MLflow and the ledger give one run different headlines."
UNKNOWN_MAKER = "Stored results come from a run that the ledger lacks."
UNKNOWN_HEADLINE = "A stored headline is not in the ledger."


def find_gaps(root: Path, entries: list[Entry], tracked: list[Tracked]) -> list[Entry]:
    """An entry for each, unless the ledger has one by now."""
    known = {entry.run: entry for entry in entries}
    found = list(_in_mlflow(tracked, known))
    found += _in_results(root, known | {entry.run: entry for entry in found})
    return list({entry.run: entry for entry in found if entry.run not in known}.values())


def _in_mlflow(tracked: list[Tracked], known: dict[str, Entry]) -> Iterator[Entry]:
    for run in tracked:
        tags = run.tags
        entry = Entry(
            run=tags["ledger_id"],
            study=run.study,
            kind=tags.get("study_kind", "impacts"),
            tables={digest: digest for digest in tags["data_hash"].split(",")},
            time=run.time,
            content=json.loads(tags.get("table_content", "{}")),
            variant=tags.get("variant", tags["ledger_id"]),
            mlflow_run=run.id,
            trained="trained" in tags,
            headline=run.headline,
            status="found in MLflow",
            gap=NOT_IN_LEDGER,
        )
        if entry.run not in known:
            yield entry
        elif run.is_finished and not _agree(run.headline, known[entry.run]):
            yield replace(entry, run=f"{entry.run}/mlflow", gap=OTHER_HEADLINE)


def _in_results(root: Path, known: dict[str, Entry]) -> Iterator[Entry]:
    for path in sorted(root.glob(f"data/[!.]*/*/{NAME}")):
        for making in Manifest.read(path.parent).makings:
            study, status = path.parents[1].name, "found in stored results"
            entry = Entry(making.run or "", study, "", making.inputs, status=status)
            if making.run and making.run not in known:
                yield replace(entry, gap=UNKNOWN_MAKER)
            elif (headline := _stored_headline(path.parent)) and not any(
                _agree(headline, each) for each in known.values()
            ):
                yield replace(entry, run=f"{entry.run}/{study}/results", gap=UNKNOWN_HEADLINE)


def _stored_headline(folder: Path) -> dict[str, dict[str, float]]:
    try:
        results = json.loads((folder / "results.json").read_bytes())
        if "answers" in results:
            ratios = {each["world"]: each for each in results["answers"] if each["is_headline"]}
        else:
            ratios = {name: world["risk_ratio"] for name, world in results["worlds"].items()}
        return {name: ratio for name, ratio in ratios.items() if ratio["estimate"] is not None}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _agree(headline: dict[str, dict[str, float]], entry: Entry) -> bool:
    return all(
        world in entry.headline
        and math.isclose(ratio["estimate"], entry.headline[world]["estimate"])
        for world, ratio in headline.items()
        if not math.isnan(ratio["estimate"])
    )
