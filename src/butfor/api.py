"""butfor on data frames, without Kedro or MLflow. These runs leave no entry in any ledger."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from butfor.attribution.analysis import analyse
from butfor.attribution.findings import Findings
from butfor.inputs.files import read_outside_predictions, read_world_tables
from butfor.inputs.schema import parse
from butfor.inputs.settings import Settings
from butfor.reporting.attribution.figures import draw_figures
from butfor.reporting.attribution.page import render_page
from butfor.reporting.attribution.results import results_of
from butfor.reporting.attribution.tables import csv_tables
from butfor.reporting.folder import write_report
from butfor.reporting.provenance import Provenance, hash_of, versions


@dataclass(frozen=True)
class AttributionResult:
    findings: Findings
    """Every table behind the report."""
    provenance: Provenance

    @property
    def headline(self) -> pd.DataFrame:
        """RR, FAR and ATE for each world. Quote none whose `verdict` is `unsupported`."""
        return self.findings.headline

    @property
    def results(self) -> dict[str, Any]:
        """What results.json holds."""
        return results_of(self.findings, self.provenance)

    def write_report(self, folder: str | Path) -> Path:
        """Write report.html, results.json, tables and figures, and return the page's path."""
        figures = draw_figures(self.findings)
        return write_report(
            Path(folder),
            page=render_page(self.findings, self.provenance, **figures),
            results=self.results,
            tables=csv_tables(self.findings),
            figures=figures,
        )


def attribute(
    table: pd.DataFrame,
    study: Mapping[str, Any],
    *,
    worlds: Mapping[str, pd.DataFrame] | None = None,
    predictions: Mapping[str, pd.DataFrame] | None = None,
    **settings: Any,
) -> AttributionResult:
    """How much warming changed the risk of the events in `table`.

    `study` is the `study:` section of a study file, and `settings` are the keys beside it, such as
    `effort` and `seed`. `worlds` holds the rows of supplied worlds, and `predictions` other
    people's predictions, each by name. Files that `study` names are read from the working folder.
    """
    parsed = parse(Settings, {"study": study, **settings})
    world_tables = read_world_tables(parsed.study, Path.cwd()) | dict(worlds or {})
    outside = read_outside_predictions(parsed.study, Path.cwd()) | dict(predictions or {})
    frames = {"table": table} | {f"world {name}": rows for name, rows in world_tables.items()}
    frames |= {f"predictions {name}": rows for name, rows in outside.items()}
    findings = analyse(table, parsed, world_tables, outside)
    return AttributionResult(findings, _provenance(frames, parsed.study, "attribute"))


def _provenance(frames: Mapping[str, pd.DataFrame], study: Any, function: str) -> Provenance:
    hashes = {
        name: hashlib.sha256(pd.util.hash_pandas_object(frame).to_numpy()).hexdigest()
        for name, frame in frames.items()
    }
    study_hash = hash_of(study.model_dump(mode="json"))
    call = f"butfor.api.{function}(table, study, **settings)"
    return Provenance("study", hashes, study_hash, versions(), call, history=None)
