"""butfor on data frames: the same pipelines, in memory. These runs enter no ledger."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from butfor.graph.running import InMemory
from butfor.graph.stores import Source, Stored
from butfor.nested import flatten
from butfor.report.provenance import Provenance, hash_of, versions
from butfor.workspace.asking import check_answerable, parse_settings

Frames = Mapping[str, pd.DataFrame]


class Result:
    def __init__(self, run: InMemory) -> None:
        self._run = run
        self.findings: Any = self._made("findings")
        """Every table behind the report."""
        self.provenance: Provenance = self._made("provenance")

    @property
    def results(self) -> dict[str, Any]:
        """What results.json holds."""
        return dict(self._made("results"))

    def write_report(self, folder: str | Path) -> Path:
        """Write report.html, results.json, tables and figures, and return the page's path."""
        report = self._run.kind.report
        stores = report.layers()["report"]
        self._run.make(*stores)
        for name, store in stores.items():
            assert isinstance(store, Stored)
            store.save(folder / Path(store.path).relative_to(report.folder), self._run.values[name])
        return Path(folder, "report.html")

    def _made(self, part: str) -> Any:
        self._run.make(name := self._run.kind.named(part))
        return self._run.values[name]


def run(
    kind: str,
    table: pd.DataFrame,
    study: Mapping[str, Any],
    *,
    sources: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Result:
    """A study of any kind, on `table`.

    `study` is the `study:` section of a study file, and `settings` are the keys beside it, such as
    `effort` and `seed`. Other files that it names are read from the working folder, unless
    `sources` has their dataset.
    """
    declared, parsed = parse_settings({"study": study, **settings}, kind)
    check_answerable([declared], parsed, written=settings)
    given = {declared.table: table, **(sources or {})}
    for name, store in declared.stores.items():
        if isinstance(store, Source) and (name not in given or isinstance(given[name], dict)):
            read = store.read(parsed, Path.cwd())
            given[name] = read | given[name] if name in given else read
    hashes = {
        name: hashlib.sha256(pd.util.hash_pandas_object(frame).to_numpy()).hexdigest()
        for name, frame in flatten(given).items()
        if isinstance(frame, pd.DataFrame)
    }
    call = f"butfor.api.run({kind!r}, table, study, **settings)"
    cited = Provenance("study", hashes, hash_of(parsed.stored()["study"]), versions(), call, None)
    return Result(InMemory(declared, parsed, given | {declared.named("provenance"): cited}))


def attribute(
    table: pd.DataFrame,
    study: Mapping[str, Any],
    *,
    worlds: Frames | None = None,
    predictions: Frames | None = None,
    **settings: Any,
) -> Result:
    """How much warming changed the risk of the events in `table`.

    `worlds` holds the rows of supplied worlds, and `predictions` other people's, each by name.
    """
    sources = {"world_tables": dict(worlds or {}), "outside_predictions": dict(predictions or {})}
    return run("impacts", table, study, sources=sources, **settings)


def forecast(table: pd.DataFrame, study: Mapping[str, Any], **settings: Any) -> Result:
    """Train before the cut-off and test from it on. `findings.predict` then scores new rows."""
    return run("forecast", table, study, **settings)


def heatwave(
    table: pd.DataFrame,
    study: Mapping[str, Any],
    *,
    second_table: pd.DataFrame | None = None,
    **settings: Any,
) -> Result:
    """The crossover analysis of a daily panel. `second_table` is a region to replicate it on."""
    return run(
        "precursors", table, study, sources={"heatwave_second_table": second_table}, **settings
    )
