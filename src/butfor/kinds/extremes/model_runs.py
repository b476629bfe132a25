"""From climate models' files to a yearly series for each run, beside its global temperature."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.kinds.extremes.climate import FURTHER, WARMING
from butfor.kinds.extremes.evaluation import Climatology, blank, evaluated
from butfor.kinds.extremes.fields import dates_of, fields_of, names
from butfor.kinds.extremes.fire import fire_values
from butfor.kinds.extremes.grids import Grids, grid_fields, parts_of
from butfor.kinds.extremes.index import Step, step_of
from butfor.kinds.extremes.inputs import Rain
from butfor.kinds.extremes.series import Reduced, by_year, reduced, series_of
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.learning.parallel import Compute
from butfor.messages import about, listed
from butfor.sources.areas import Area, mean_of, nearest_places
from butfor.sources.netcdf import Fields, fields_named
from butfor.sources.panel_source import Box
from butfor.sources.shapes import Shape
from butfor.sources.simulations import Member, by_model, each_run, same_model, scenarios_of
from butfor.tables.coordinates import together
from butfor.tables.headers import column, has_column
from butfor.tables.times import read_times
from butfor.tables.values import texts

SMOOTHING = 4  # years, as World Weather Attribution smooths
_ROUGH = 0.065  # K from one year to the next, in any 50 years
_LEAST_COVERED = 0.8
_WIDEST_CUT = 10  # degrees: a larger grid was hardly cut to the area beforehand
_ADD = "Add a scenario's files."
_DAYS = {"day": 1, "month": 365.25 / 12}

Globals = Mapping[str, list[Member] | dict[str, pd.Series]]
"""By model: the files of its global temperature, or each run's by year."""


@dataclass(frozen=True)
class Task:
    """What reading any one model takes."""

    models: Mapping[str, list[Member] | pd.DataFrame]
    globals: Globals
    area: Area
    positions: pd.DataFrame
    """Of the observations, if they are known."""
    observed: Climatology
    step: Step
    """Of the observations."""
    year: int
    study: ExtremesStudy


def read_models(
    table: pd.DataFrame | Grids,
    gmst: Mapping[Path, pd.DataFrame | None],
    shape: Shape | None,
    readings: pd.DataFrame,
    series: pd.DataFrame,
    places: pd.DataFrame,
    settings: ExtremesSettings,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The runs' series, and how each model's seasons and pattern compare with the observed ones.

    A model that cannot be read has one row, with its `problem`.
    """
    study = settings.study
    if not study.models or (isinstance(table, pd.DataFrame) and table.empty):
        return pd.DataFrame(columns=["model", "run", "year", "value"]), blank()
    main = series[series["dataset"] == series["dataset"].iloc[0]]
    own = readings[readings["dataset"] == main["dataset"].iloc[0]].set_index("date")["value"]
    years = main.loc[main["complete"] | ~main["complete"].any(), "year"]
    baseline = study.index.baseline or (int(years.min()), int(years.max()))
    index = study.index.model_copy(update={"baseline": baseline})
    located = places if len(places) else main
    positions = located[["latitude", "longitude"]].dropna().drop_duplicates()
    area = Area(study.box, shape) if study.box or shape else _around(positions)
    study = study.of_models().model_copy(update={"index": index})
    observed = Climatology.of(own, places, study)
    with about("models"):
        models = by_model(table.paths) if isinstance(table, Grids) else _split(table, study)
        year, step = study.event.year or years.max(), step_of(own.index)
        task = Task(models, _globals(gmst, study), area, positions, observed, step, year, study)
        compute = Compute.of(settings) if isinstance(table, Grids) else Compute()
        found = compute.map(_read_model, task, list(models), label="Reading models")
        rows = pd.concat([own for own, _ in found.values()], ignore_index=True)
        compared = pd.concat([own for _, own in found.values()], ignore_index=True)
        if "value" not in rows:
            raise ButforError(f"None can be read. {rows['model'][0]}: {rows['problem'][0]}")
    return rows, compared


def _around(places: pd.DataFrame) -> Area:
    """Where the study names no area, it is that of the observations."""
    north, east = places["latitude"], together(places["longitude"])
    if north.empty:
        return Area()
    box = Box(south=north.min(), north=north.max(), west=east.min(), east=east.max())
    return Area(box, or_nearest=True)


def _split(table: pd.DataFrame, study: ExtremesStudy) -> dict[str, pd.DataFrame]:
    table = table.reset_index(drop=True)
    return dict(iter(table.groupby(names(table, [str(study.by)], study), sort=False)))


def _runs_of(table: pd.DataFrame, study: ExtremesStudy) -> dict[str, pd.DataFrame]:
    name = study.models and study.models.run
    runs = texts(column(table, name or "run")) if name or has_column(table, "run") else None
    return {"": table} if runs is None else dict(iter(table.groupby(runs.fillna(""), sort=False)))


def _read_model(task: Task, model: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    files, problems = task.models[model], []
    try:
        source = task.globals.get(same_model(model, task.globals) or "")
        if task.globals and source is None:
            raise ButforError(f"`models.gmst` has no global temperature for it{_in(files)}.")
        members = next((each for each in (files, source) if isinstance(each, list)), [])
        assert task.study.models
        for scenario in scenarios_of(members, task.study.models.scenario):
            try:
                return _read_scenario(task, model, scenario, source)
            except ButforError as error:
                problems.append(error)
    except ButforError as error:
        problems.append(error)
    row = {"model": model, "run": "", "complete": False, "rank": 0, "problem": str(problems[0])}
    return pd.DataFrame([row]), blank()


def _in(files: list[Member] | pd.DataFrame) -> str:
    return f", in {files[0].path.name}" if isinstance(files, list) else ""


def _read_scenario(
    task: Task, model: str, scenario: str, source: list[Member] | dict[str, pd.Series] | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    study, files = task.study, task.models[model]
    if isinstance(files, list):
        runs = each_run(files, scenario, partial(_from_fields, task=task, first=[True]))
    else:
        runs = {run: _from_table(rows, task) for run, rows in _runs_of(files, study).items()}
    if isinstance(source, list):
        source = each_run(source, scenario, partial(_global_temperature, study=study))
    parts = [rows.assign(model=model, run=run) for run, (_, rows) in runs.items()]
    if source:
        parts = _with_warming(parts, pd.DataFrame(source), task.year)
    elif isinstance(files, list) and max(rows["year"].max() for rows in parts) < task.year:
        raise ButforError(f"It ends before {task.year}{_in(files[::-1])}. {_ADD}")
    first = next(iter(runs.values()))[0]
    own = Climatology.of(first.readings, first.places, study)
    compared = evaluated(own, task.observed, study).assign(model=model)
    grades = compared.groupby("aspect")["grade"].first()
    return pd.concat(parts).assign(**grades), compared


def _from_fields(fields: Fields, task: Task, first: list[bool]) -> tuple[Reduced, pd.DataFrame]:
    """Only the first run is mapped, to grade its model."""
    parts = parts_of(fields, task.study)
    with about(next(iter(parts.values()))[0].attrs["file"]):
        blocks = grid_fields(parts, task.area, task.study, trusts_files=True)
        found = reduced(blocks, task.study, maps=bool(first and task.observed.cells.size))
        _refuse_other_area(found.positions, task)
        rows = _series(found, task)
    first.clear()
    return found, rows


def _refuse_other_area(cells: pd.DataFrame, task: Task) -> None:
    if len(cells) and len(task.positions):
        if (share := nearest_places(task.positions, cells)[1].mean()) < _LEAST_COVERED:
            raise ButforError(f"It covers only {share:.0%} of the observed places.")
    elif len(cells) and task.area == Area() and np.ptp(cells["latitude"]) > _WIDEST_CUT:
        raise ButforError("The observations have no position. Give the area as `box` or `shape`.")


def _from_table(table: pd.DataFrame, task: Task) -> tuple[Reduced, pd.DataFrame]:
    """With those of the study's covariates that the table has."""
    study = task.study.model_copy(update={"by": None})
    field = fields_of(table, None, study, fire_values(table, study).get("value"))
    found, years = reduced(field.values(), study, maps=False), dates_of(table, study).dt.year
    further = {FURTHER + each.column: each.column for each in study.covariates}
    rows, named = _series(found, task), study.models and not task.globals and study.models.covariate
    for key, own in ({WARMING: _warming_column(study)} | further).items():
        if has_column(table, own) or own == named:
            rows[key] = rows["year"].map(by_year(table, own, years, study))
    return found, rows


def _warming_column(study: ExtremesStudy) -> str:
    own = study.models and study.models.covariate
    return own or (study.covariate.column if study.covariate else "gmst")


def _series(found: Reduced, task: Task) -> pd.DataFrame:
    study, readings = task.study, found.readings
    ours, theirs = _DAYS.get(step_of(readings.index)), _DAYS.get(task.step)
    if ours and theirs and ours != theirs and study.index.is_extreme:
        raise ButforError(
            f"It has a value a {step_of(readings.index)} and the observations one a {task.step}, "
            "so their extremes are different things."
        )
    is_total = isinstance(study.measured[0], Rain) and not study.is_rate
    if is_total and study.index.take == "mean" and ours and theirs:  # a mean day's, or month's
        readings = readings * theirs / ours
    return series_of(readings, study)


def _globals(files: Mapping[Path, pd.DataFrame | None], study: ExtremesStudy) -> Globals:
    found: dict[str, dict[str, pd.Series]] = {}
    name = _warming_column(study)
    for path, table in files.items():
        if table is None:
            continue
        with about(path.name):
            for model, rows in _split(table, study).items():
                for run, own in _runs_of(rows, study).items():
                    years = read_times(column(own, "year"))["year"]
                    found.setdefault(model, {})[run] = by_year(own, name, years, study)
    return {**found, **by_model(path for path, table in files.items() if table is None)}


def _global_temperature(fields: Fields, study: ExtremesStudy) -> pd.Series:
    """Of each whole year, from a global grid or its mean."""
    known = list(dict(fields))
    name = next((each for each in (_warming_column(study), "tas") if each in known), None)
    if not name and len(known) > 1:
        raise ButforError(f"Which of {listed(known)} is the global temperature? Set `covariate`.")
    parts = fields_named(name or known[0], fields)
    north, units = parts[0]["north"], str(parts[0].attrs.get("units", "K"))
    is_regional = north.size > 1 and float(north.max() - north.min()) < 120
    if is_regional or not re.match(r"(?i)(deg\w*[ _]?|°)?(k|c|kelvin|celsius)$", units):
        raise ButforError(f"{parts[0].attrs['file']} is not a temperature of the whole globe.")
    by_years = (values := mean_of(parts)).groupby(values.index.year)
    return by_years.mean()[by_years.count() >= 0.98 * by_years.count().max()]


def _running_mean(values: pd.DataFrame) -> pd.DataFrame:
    means = values.rolling(SMOOTHING, center=True, min_periods=SMOOTHING // 2).mean()
    return means.where(values.notna())


def _with_warming(runs: list[pd.DataFrame], own: pd.DataFrame, year: int) -> list[pd.DataFrame]:
    """A run without a global temperature of its own takes the mean of its model's."""
    own = own.reindex(range(own.index.min(), own.index.max() + 1))
    smooth = _running_mean(own)
    # Some models' El Niños are strong enough to outlast it, and would flatten the trend.
    is_rough = smooth.diff().rolling(50, min_periods=30).std().max() > _ROUGH
    smooth.loc[:, is_rough] = _running_mean(smooth.loc[:, is_rough]).shift(-1).fillna(smooth)
    smooth = smooth.loc[:, smooth.reindex([year]).notna().iloc[0]]
    if smooth.empty:
        raise ButforError(f"Its global temperature has no value for {year}. {_ADD}")
    smooth -= smooth.loc[year]
    usual = smooth.mean(axis=1)
    warmed = (
        rows.assign(**{WARMING: rows["year"].map(smooth.get(rows["run"].iloc[0], usual))})
        for rows in runs
    )
    whole = [rows.dropna(subset=WARMING) for rows in warmed]
    # One that stops before the event cannot be placed against it.
    if not (reaching := [rows for rows in whole if (rows["year"] == year).any()]):
        raise ButforError(f"No run reaches {year}. {_ADD}")
    return reaching
