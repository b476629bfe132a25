"""From the tables that a study names to yearly series and covariates."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.kinds.extremes.climate import Climate, climate_of
from butfor.kinds.extremes.counting import counted_years
from butfor.kinds.extremes.derived import standardised_totals
from butfor.kinds.extremes.fields import dates_of, fields_of, numbered, selected
from butfor.kinds.extremes.fire import fire_values
from butfor.kinds.extremes.grids import Grids, area_of, grid_fields, parts_of
from butfor.kinds.extremes.index import step_of, yearly, yearly_by_place
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.messages import about, shown
from butfor.sources.areas import area_mean
from butfor.sources.netcdf import opened
from butfor.sources.shapes import Shape
from butfor.study.columns import declared
from butfor.tables.coordinates import together
from butfor.tables.headers import column
from butfor.tables.times import read_times
from butfor.tables.values import numbers, refuse_fill_values

MOST_MAPPED = 12_000  # places; a larger grid's map shows every second, third and so on
_PLACE_COLUMNS = ["place", "latitude", "longitude", "year", "value"]
_SAME = 1e-3  # of a covariate's spread: two data sets may print it to different digits


def series_of(readings: pd.Series, study: ExtremesStudy, *, peaks: bool = False) -> pd.DataFrame:
    if study.counts_days:
        return counted_years(readings, study)
    peaks |= study.distribution == "gpd"
    rows = yearly(readings, study.index, accumulates=study.accumulates, peaks=peaks)
    if study.is_standardised:
        rows["value"] = standardised_totals(rows[["value"]].to_numpy(), rows["year"], study)[:, 0]
    return rows


@dataclass(frozen=True)
class Reduced:
    readings: pd.Series
    """The area's mean, by date."""
    places: pd.DataFrame
    """Each place's yearly series, if there are several."""
    positions: pd.DataFrame
    """Each place's `latitude` and `longitude`."""

    @property
    def centre(self) -> dict[str, float]:
        east = together(self.positions["longitude"]).mean()
        return dict(self.positions.mean()) | {"longitude": (east + 180) % 360 - 180}


def reduced(fields: Iterable[pd.DataFrame], study: ExtremesStudy, *, maps: bool = True) -> Reduced:
    """From an area's field, which may come in several blocks of places."""
    means, places, mapped, scales = [], [], [], study.is_relative
    for field in fields:
        places.append(field.columns.to_frame(index=False))
        means.append(area_mean(field, places[-1]["weight"].to_numpy(), scales=scales))
        if (count := field.attrs.get("places", field.shape[1])) > 1 and study.counts_days:
            raise ButforError("Days are counted at one place. Choose it with `where` or `box`.")
        if count > 1 and maps:
            mapped.append(_place_series(field.iloc[:, :: -(-count // MOST_MAPPED)], study))
    if not means:
        raise ButforError("No place in the area has a value.")
    weights = np.array([each["weight"].sum() for each in places])
    readings = area_mean(pd.concat(means, axis=1), weights, scales=scales).dropna()
    if readings.empty:
        raise ButforError("At no time do half of the places have a value. Take fewer.")
    return Reduced(
        readings.rename("value").rename_axis("date"),
        pd.concat(mapped, ignore_index=True) if mapped else pd.DataFrame(columns=_PLACE_COLUMNS),
        pd.concat(places)[["latitude", "longitude"]].dropna(),
    )


def read_series(
    table: pd.DataFrame | Grids, shape: Shape | None, settings: ExtremesSettings
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Each data set's readings and its yearly series; and the series of the first one's places."""
    study, found, series = settings.study, {}, {}
    computed = {} if isinstance(table, Grids) else fire_values(table, study)
    if isinstance(table, Grids):
        sets = table.by_data_set(study.by)
    else:
        sets = fields_of(table, shape, study, computed.pop("value", None))
    for name, own in sets.items():
        with about(name):
            found[name] = _of_grids(own, study) if isinstance(own, Grids) else reduced([own], study)
            series[name] = series_of(found[name].readings, study).assign(**found[name].centre)
    every = pd.concat({name: each.readings for name, each in found.items()}, names=["dataset"])
    every = every.to_frame()
    for scenario, values in computed.items():
        assert isinstance(table, pd.DataFrame)
        warmed = fields_of(table, shape, study, values)
        every[scenario] = pd.concat({name: field.iloc[:, 0] for name, field in warmed.items()})
    # The first is varied and simulated, so it should hold the event.
    known = {name: set(rows.dropna(subset="value")["year"]) for name, rows in series.items()}
    order = sorted(series, key=lambda name: study.event.year not in known[name])
    if study.event.year not in known[order[0]]:
        _refuse_unfinished(every.index.get_level_values("date").unique(), study)
    rows = pd.concat({name: series[name] for name in order}, names=["dataset"]).reset_index(0)
    return every.reset_index(), rows.reset_index(drop=True), found[order[0]].places


def _of_grids(grids: Grids, study: ExtremesStudy) -> Reduced:
    if study.fire_weather and any(world.warming for world in study.worlds.values()):
        raise ButforError("Fire weather under a local `warming` needs a table, not netCDF.")
    with opened(grids.paths) as fields:
        parts, area = parts_of(fields, study), area_of(study, grids.shape)
        return reduced(grid_fields(parts, area, study, trusts_files=bool(study.by)), study)


def _refuse_unfinished(dates: pd.DatetimeIndex, study: ExtremesStudy) -> None:
    event, index = study.event, study.index
    if not event.year or not event.is_its_years or event.return_period:
        return
    start, stop = map(pd.Timestamp, (each[()] for each in index.bounds(event.year)))
    after = dates.max() + pd.DateOffset(**{"months" if step_of(dates) == "month" else "days": 1})
    if start < after < stop and step_of(dates) != "year":
        raise ButforError(
            f"The season of {event.year}, {index.season_name}, has not ended: the record stops on "
            f"{after - pd.Timedelta(days=1):%F}. Its {index.take} so far cannot be set against "
            "whole seasons. Wait, or end every season there with `index.from` and `index.to`."
        )


def _place_series(field: pd.DataFrame, study: ExtremesStudy) -> pd.DataFrame:
    places = field.columns.to_frame(index=False).drop(columns="weight")
    if study.distribution == "gpd":
        parts = (_series_or_blank(own, study).assign(place=key[0]) for key, own in field.items())
        return places.merge(pd.concat(parts))
    columns = yearly_by_place(field, study.index, accumulates=study.accumulates)
    if study.is_standardised:
        columns["value"] = standardised_totals(columns["value"], columns["year"][:, 0], study)
        columns["complete"] = ~np.isnan(columns["value"])
    rows = places.loc[places.index.repeat(len(columns["year"]))]
    return rows.assign(**{name: each.T.ravel() for name, each in columns.items()})


def _series_or_blank(values: pd.Series, study: ExtremesStudy) -> pd.DataFrame:
    """A place with nothing in the season is still counted, as one with too short a record."""
    try:
        return series_of(values, study)
    except ButforError:
        return pd.DataFrame({"year": values.index.year[:1], "complete": False, "rank": 0})


def read_climate(
    table: pd.DataFrame | Grids,
    tables: Frames,
    emissions: Frames,
    series: pd.DataFrame,
    settings: ExtremesSettings,
) -> Climate:
    """The event's year may lie outside `where`, so covariates come from the whole table."""
    study, given = settings.study, {}
    for covariate in study.all_covariates:
        name = covariate.column
        if covariate.table:
            with about(covariate.table):
                years = read_times(column(tables[name], covariate.year))["year"]
                given[name] = by_year(tables[name], name, years, study)
        elif isinstance(table, Grids):
            raise ButforError(f"The covariate {shown(name)} needs a `table` of its own.")
        else:
            whole, kept = numbered(table), selected(table, study)
            years = dates_of(whole, study).dt.year
            others = by_year(whole, name, years, study, strict=False)
            given[name] = by_year(kept, name, years, study).combine_first(others)
    return climate_of(series, given, emissions, study)


def by_year(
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
