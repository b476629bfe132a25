"""From the tables that a study names to yearly series and covariates."""

from collections.abc import Mapping

import pandas as pd

from butfor.errors import ButforError
from butfor.kinds.extremes.climate import FURTHER, WARMING, Climate, climate_of
from butfor.kinds.extremes.counting import counted_years
from butfor.kinds.extremes.fields import area_mean, dates_of, fields_of, names, selected
from butfor.kinds.extremes.fire import fire_values
from butfor.kinds.extremes.index import step_of, yearly
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.messages import about, shown
from butfor.sources.shapes import Shape
from butfor.study.columns import declared
from butfor.tables.headers import column, has_column
from butfor.tables.times import read_times
from butfor.tables.values import numbers, refuse_fill_values

_SAME = 1e-3  # of a covariate's spread: two data sets may print it to different digits


def series_of(readings: pd.Series, study: ExtremesStudy, *, peaks: bool = False) -> pd.DataFrame:
    if study.counts_days:
        return counted_years(readings, study)
    if study.is_rate and study.index.take == "sum" and step_of(readings.index) == "month":
        raise ButforError("Monthly rates do not add up to a total. Set `index.take: mean`.")
    peaks |= study.distribution == "gpd"
    return yearly(readings, study.index, accumulates=study.hazard == "precipitation", peaks=peaks)


def read_series(
    table: pd.DataFrame, shape: Shape | None, settings: ExtremesSettings
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Each data set's readings and its yearly series; and the series of the first one's places."""
    study = settings.study
    computed = fire_values(table, study)
    fields = fields_of(table, shape, study, computed.pop("value", None))
    if study.counts_days and any(field.shape[1] > 1 for field in fields.values()):
        raise ButforError("Days are counted at one place. Choose it with `where` or `box`.")
    readings, series = {}, {}
    for name, field in fields.items():
        with about(name):
            readings[name] = (
                area_mean(field, study.link).dropna().rename("value").rename_axis("date")
            )
            if readings[name].empty:
                raise ButforError("At no time do half of the places have a value. Take fewer.")
            series[name] = series_of(readings[name], study)
    every = pd.concat(readings, names=["dataset"]).to_frame()
    for scenario, values in computed.items():
        warmed = fields_of(table, shape, study, values)
        every[scenario] = pd.concat({name: field.iloc[:, 0] for name, field in warmed.items()})
    # The first is varied and simulated, so it should hold the event.
    order = sorted(
        series,
        key=lambda name: study.event.year not in series[name].dropna(subset="value")["year"].array,
    )
    return (
        every.reset_index(),
        pd.concat({name: series[name] for name in order}, names=["dataset"])
        .reset_index(0)
        .reset_index(drop=True),
        _place_series(fields[order[0]], study),
    )


def _place_series(field: pd.DataFrame, study: ExtremesStudy) -> pd.DataFrame:
    if field.shape[1] == 1:
        return pd.DataFrame(columns=["place", "year", "value"])
    parts = [
        _series_or_blank(values, study).assign(place=place, latitude=north, longitude=east)
        for (place, north, east, _), values in field.items()
    ]
    return pd.concat(parts, ignore_index=True)


def _series_or_blank(values: pd.Series, study: ExtremesStudy) -> pd.DataFrame:
    """A place with nothing in the season is still counted, as one with too short a record."""
    try:
        return series_of(values, study)
    except ButforError:
        return pd.DataFrame({"year": values.index.year[:1], "complete": False, "rank": 0})


def read_climate(
    table: pd.DataFrame,
    tables: Mapping[str, pd.DataFrame],
    emissions: Mapping[str, pd.DataFrame],
    series: pd.DataFrame,
    settings: ExtremesSettings,
) -> Climate:
    """The event's year may lie outside `where`, so covariates come from the whole table."""
    study, given = settings.study, {}
    for covariate in study.all_covariates:
        if covariate.table:
            own = tables[covariate.column]
            with about(covariate.table):
                years = read_times(column(own, covariate.year))["year"]
                given[covariate.column] = _by_year(own, covariate.column, years, study)
        elif study.is_grid:
            raise ButforError(
                f"The covariate {shown(covariate.column)} needs a `table` of its own."
            )
        else:
            whole, kept = table.reset_index(drop=True), selected(table, study)
            years = dates_of(whole, study).dt.year
            others = _by_year(whole, covariate.column, years, study, strict=False)
            given[covariate.column] = _by_year(kept, covariate.column, years, study).combine_first(
                others
            )
    return climate_of(series, given, emissions, study)


def _by_year(
    table: pd.DataFrame, name: str, years: pd.Series, study: ExtremesStudy, *, strict: bool = True
) -> pd.Series:
    """A year that has several values is refused if `strict`, and otherwise has none."""
    values = numbers(declared(table, name, study)).astype("float64")
    refuse_fill_values(values)
    grouped = values.groupby(years)
    is_single = ~(grouped.max() - grouped.min() > _SAME * values.std())
    if strict and not is_single.all():
        raise ButforError(
            f"The covariate {shown(name)} has several values in {is_single.idxmin():.0f}, but "
            "needs one a year. Give it a `table` of its own."
        )
    found = grouped.first()[is_single]
    return found.set_axis(found.index.astype(int))


def read_model_series(table: pd.DataFrame, settings: ExtremesSettings) -> pd.DataFrame:
    """Each model's yearly series, with those of the study's covariates that its table has."""
    models = settings.study.models
    if not models or table.empty:
        return pd.DataFrame(columns=["model", "year", "value"])
    study, table = settings.study.of_models(), table.reset_index(drop=True)
    warming = models.covariate or (study.covariate.column if study.covariate else "gmst")
    wanted = {WARMING: warming} | {FURTHER + each.column: each.column for each in study.covariates}
    parts = []
    with about("models"):
        owners, years = names(table, [models.by], study), dates_of(table, study).dt.year
        computed = fire_values(table, study).get("value")
        for name, field in fields_of(table, None, study, computed).items():
            covariates = {
                key: _by_year(table[owners == name], own, years, study)
                for key, own in wanted.items()
                if has_column(table, own) or own == models.covariate
            }
            rows = _series_or_blank(field.iloc[:, 0], study).assign(model=name)
            parts.append(
                rows.assign(**{key: rows["year"].map(by) for key, by in covariates.items()})
            )
    return pd.concat(parts, ignore_index=True)
