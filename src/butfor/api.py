"""butfor on data frames, without Kedro or MLflow. These runs leave no entry in any ledger."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import pandas as pd

from butfor.kinds.forecast import analysis as forecasting
from butfor.kinds.impacts.analysis import analyse
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.precursors.findings import HeatwaveFindings, analyse_panel
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.report.jobs import ATTRIBUTION, FORECAST, HEATWAVE, Reporter
from butfor.report.provenance import Provenance, hash_of, versions
from butfor.schema import parse
from butfor.sources.study_files import read_outside_predictions, read_world_tables
from butfor.study.run import RunSettings
from butfor.study.settings import Settings

Found = TypeVar("Found")


@dataclass(frozen=True)
class Result(Generic[Found]):
    findings: Found
    """Every table behind the report."""
    provenance: Provenance
    _reporter: Reporter

    @property
    def results(self) -> dict[str, Any]:
        """What results.json holds."""
        return self._reporter.results(self.findings, self.provenance)

    def write_report(self, folder: str | Path) -> Path:
        """Write report.html, results.json, tables and figures, and return the page's path."""
        return self._reporter.write(self.findings, self.provenance, Path(folder))


def attribute(
    table: pd.DataFrame,
    study: Mapping[str, Any],
    *,
    worlds: Mapping[str, pd.DataFrame] | None = None,
    predictions: Mapping[str, pd.DataFrame] | None = None,
    **settings: Any,
) -> Result[Findings]:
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
    return Result(findings, _provenance(frames, parsed, "attribute"), ATTRIBUTION)


def forecast(
    table: pd.DataFrame, study: Mapping[str, Any], **settings: Any
) -> Result[forecasting.ForecastFindings]:
    """Train before the cut-off and test from it on. `findings.predict` then scores new rows."""
    parsed = parse(Settings, {"study": study, **settings})
    findings = forecasting.analyse(table, parsed)
    return Result(findings, _provenance({"table": table}, parsed, "forecast"), FORECAST)


def heatwave(
    table: pd.DataFrame,
    study: Mapping[str, Any],
    *,
    second_table: pd.DataFrame | None = None,
    **settings: Any,
) -> Result[HeatwaveFindings]:
    """The crossover analysis of a daily panel. `second_table` is a region to replicate it on."""
    parsed = parse(HeatwaveSettings, {"study": study, **settings})
    frames = {"table": table} | ({} if second_table is None else {"second table": second_table})
    findings = analyse_panel(table, parsed, second_table=second_table)
    return Result(findings, _provenance(frames, parsed, "heatwave"), HEATWAVE)


def _provenance(frames: Mapping[str, pd.DataFrame], settings: RunSettings, job: str) -> Provenance:
    hashes = {
        name: hashlib.sha256(pd.util.hash_pandas_object(frame).to_numpy()).hexdigest()
        for name, frame in frames.items()
    }
    study_hash = hash_of(settings.study.model_dump(mode="json"))
    call = f"butfor.api.{job}(table, study, **settings)"
    return Provenance("study", hashes, study_hash, versions(), call, history=None)
