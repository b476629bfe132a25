"""butfor on data frames: the same pipelines, in memory. In a workspace they enter its ledger."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from butfor.graph.stores import Stored
from butfor.record.in_python import PythonRun
from butfor.report.provenance import Provenance

Frames = Mapping[str, pd.DataFrame]


class Result:
    def __init__(self, run: PythonRun) -> None:
        self._run = run
        self.findings: Any = run.values[run.kind.named("findings")]
        """Every table behind the report."""
        self.provenance: Provenance = run.values[run.kind.named("provenance")]

    @property
    def results(self) -> dict[str, Any]:
        """What results.json holds."""
        return self._run.kind.results_of(self.findings, self.provenance)

    def write_report(self, folder: str | Path) -> Path:
        """Write report.html, results.json, tables and figures, and return the page's path."""
        report = self._run.kind.report
        stores = report.layers()["report"]
        self._run.make(*stores)
        for name, store in stores.items():
            assert isinstance(store, Stored)
            store.save(folder / Path(store.path).relative_to(report.folder), self._run.values[name])
        return Path(folder, "report.html")

    def bundle(self, path: str | Path) -> str:
        """Write an archive for `butfor verify`, and return its SHA-256."""
        return self._run.bundle(Path(path))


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
    return Result(PythonRun.of(kind, table, {"study": study, **settings}, sources or {}))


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
