"""butfor on data frames: the same pipelines, in memory. In a workspace they are recorded."""

import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from butfor.frames import Frames
from butfor.record.in_python import PythonRun
from butfor.report import notebook
from butfor.report.console import summary
from butfor.report.provenance import Provenance


class Result:
    """What a study found. Its `findings` hold every table behind the report, and its `provenance`
    the hashes of the inputs and the versions of the software. In a notebook it shows the first
    page of its report, and `print` gives its answer in a few lines."""

    def __init__(self, run: PythonRun) -> None:
        self._run = run
        self.findings: Any = run.values[run.kind.named("findings")]
        self.provenance: Provenance = run.values[run.kind.named("provenance")]

    def __repr__(self) -> str:
        opening = self._run.kind.report.opening(self.findings)
        lines = summary(opening, self.findings.settings.study.title).plain.splitlines()
        return "\n".join(textwrap.fill(line, 100, subsequent_indent="  ") for line in lines)

    def _repr_html_(self) -> str:
        opening = self._run.kind.report.opening(self.findings)
        return notebook.as_html(opening, self.findings, self.provenance)

    @property
    def results(self) -> dict[str, Any]:
        """What results.json holds, as a dictionary."""
        return self._run.kind.results_of(self.findings, self.provenance)

    def write_report(self, folder: str | Path) -> Path:
        """Write report.html, results.json, tables and figures, and return the page's path."""
        self._run.write_report(Path(folder), self.provenance)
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
    """Run a study of any `kind` on `table`, such as `impacts`, `deaths` or `extremes`.

    `study` is the `study:` section of a study file, and `settings` are the keys beside it, such as
    `effort` and `seed`. Other files that it names are read from the working folder, unless
    `sources` has their dataset.
    """
    return Result(PythonRun(kind, table, {"study": study, **settings}, sources or {}))


def attribute(
    table: pd.DataFrame,
    study: Mapping[str, Any],
    *,
    worlds: Frames | None = None,
    predictions: Frames | None = None,
    **settings: Any,
) -> Result:
    """Find how much warming changed the risk of the events in `table`, in a study of impacts.

    `worlds` holds the rows of supplied worlds, each under its name in the study, and `predictions`
    holds other people's predictions by name. The other arguments are those of `run`.
    """
    sources = {"world_tables": dict(worlds or {}), "outside_predictions": dict(predictions or {})}
    return run("impacts", table, study, sources=sources, **settings)


def forecast(table: pd.DataFrame, study: Mapping[str, Any], **settings: Any) -> Result:
    """Train a forecast on the rows before the cut-off, and test it on the rest.

    The study file's section `forecast` is a keyword argument here, as in
    `forecast={"cutoff": 2019}`. The result's `findings.predict(rows)` scores new rows.
    """
    return run("forecast", table, study, **settings)


def heatwave(
    table: pd.DataFrame,
    study: Mapping[str, Any],
    *,
    second_table: pd.DataFrame | None = None,
    **settings: Any,
) -> Result:
    """Look for a heat wave's precursors in `table`, which has a row for each place and day.

    `second_table` is the panel of another region, on which the study's `replication` is made.
    """
    return run(
        "precursors", table, study, sources={"heatwave_second_table": second_table}, **settings
    )
