"""A study's table as fields: frames with a row for each date and a column for each place.

Their columns have the levels `place`, `latitude`, `longitude` and `weight`, as a grid's do.
"""

from typing import Any

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.kinds.extremes.derived import derived
from butfor.kinds.extremes.index import step_of
from butfor.kinds.extremes.inputs import Inputs, Rain, Water
from butfor.kinds.extremes.periods import over_own_periods, spread_totals
from butfor.messages import refuse_cells, shown
from butfor.sources.areas import Area
from butfor.sources.calendars import SPARE_DAY
from butfor.sources.shapes import Shape
from butfor.study.columns import clean_times, declared, meets, standardised
from butfor.study.hazards import COLD
from butfor.study.plausibility import refuse_changed_unit, refuse_other_header, refuse_other_scale
from butfor.tables.coordinates import degrees
from butfor.tables.headers import column, header_key
from butfor.tables.limits import check_size
from butfor.tables.times import read_months
from butfor.tables.units import Measurement, Reading, Temperature
from butfor.tables.values import labels, numbers, refuse_fill_values, texts

ONLY = "observations"
MOST_VALUES = 30_000_000
_SPARE = "days past 28 February"


def fields_of(
    table: pd.DataFrame, shape: Shape | None, study: Inputs, values: pd.Series | None = None
) -> dict[str, pd.DataFrame]:
    """By data set, in standard units. `values` are the rows' own, if they were computed."""
    table = selected(table, study)
    rows = pd.DataFrame(
        {
            "set": names(table, [study.by], study) if study.by else ONLY,
            "place": names(table, study.id, study) if study.id else "",
            "date": dates_of(table, study),
            **_positions(table, study),
        }
    ).dropna(subset=["set", "place", "date"])
    if study.coordinates:
        rows = rows[Area(study.box, shape).holds(rows["latitude"], rows["longitude"])]
    if values is not None:
        return _by_set(rows, values.rename(study.variable.column))
    read = {
        each.column: _fields(table.loc[rows.index], rows, each, study) for each in study.measured
    }
    first = next(iter(read.values()))
    if not study.weather:
        return first
    return {
        name: derived({key: each[name].reindex_like(like) for key, each in read.items()}, study)
        for name, like in first.items()
        if all(name in each for each in read.values())
    }


def _fields(
    table: pd.DataFrame, rows: pd.DataFrame, given: Measurement, study: Inputs
) -> dict[str, pd.DataFrame]:
    values = checked(numbers(declared(table, given.column, study)).astype(float), given, study)
    if isinstance(given, Temperature):
        times = pd.DataFrame({"year": rows["date"].dt.year, "month": rows["date"].dt.month})
        refuse_changed_unit(values, given, times)
        if study.hazard == COLD:  # a desert's yearly maxima could really be so high
            refuse_other_scale(values, given, {}, of_fires=False)
    if not isinstance(given, Rain):
        return _by_set(rows, values)
    if study.variable.stamped == "end":
        rows = rows.assign(date=rows["date"] - pd.Timedelta(days=1))
    fields = _by_set(rows, spread_totals(values, table, rows[["set", "place", "date"]]))
    return {name: over_own_periods(field, given, study) for name, field in fields.items()}


def _by_set(rows: pd.DataFrame, values: pd.Series) -> dict[str, pd.DataFrame]:
    rows = rows.assign(value=values).dropna(subset="value")
    if rows.empty:
        raise ButforError(f"No row has both a time and a value of {shown(values.name)}.")
    return {name: on_first_days(_wide(own)) for name, own in rows.groupby("set", sort=False)}


def checked(values: pd.Series, given: Measurement, study: Inputs) -> pd.Series:
    """In the units of the results, unless one is a fill value or impossible."""
    refuse_fill_values(values)
    if not isinstance(given, Reading) or isinstance(given, Water):
        return values * study.unit_of(given).size
    refuse_other_header(given)
    return standardised(values, given)


def _with_spare_days(table: pd.DataFrame, study: Inputs) -> pd.DataFrame:
    """In a model's year of 360 days, 29 and 30 February become the 28th, and are noted."""
    time = study.time
    if not (name := time if isinstance(time, str) else time.day):
        return table
    text = texts(column(table, name)) if column(table, name).dtype.kind != "M" else pd.Series("")
    before = r"^(\d{4}[-/]?0?2[-/]?)" if isinstance(time, str) else "^()"
    if not isinstance(time, str):
        text = text.where(read_months(declared(table, str(time.month), study)).isin([2]))
    is_29th, is_30th = (text.str.match(rf"{before}{day}(?:\D|$)") for day in (29, 30))
    if is_30th.sum() < 2:
        return table
    real = text.str.replace(rf"{before}(?:29|30)", r"\g<1>28", regex=True)
    cells = real.where(is_29th | is_30th, texts(column(table, name)))
    header = next(each for each in table if header_key(each) == header_key(name))
    return table.assign(**{header: cells, _SPARE: is_29th + 2 * is_30th})


def selected(table: pd.DataFrame, study: Inputs) -> pd.DataFrame:
    check_size(rows=len(table), columns=table.shape[1])
    table = _with_spare_days(numbered(table), study)
    for condition in study.where:
        table = table[meets(table, condition, study).fillna(False)]
        if table.empty:
            raise ButforError(f"No row is left after the filter: {condition}.")
    return table


def numbered(table: pd.DataFrame) -> pd.DataFrame:
    """A part of a table keeps its rows' numbers, for the messages."""
    is_numbered = table.index.dtype.kind == "i" and table.index.is_unique
    return table if is_numbered else table.reset_index(drop=True)


def names(table: pd.DataFrame, columns: list[str], study: Inputs) -> pd.Series:
    """Each as it is first spelled, whatever its later letter case."""
    parts = []
    for name in columns:
        values = declared(table, name, study)
        parts.append(texts(values).groupby(labels(values)).transform("first"))
    return parts[0].str.cat(parts[1:], sep=" ") if parts[1:] else parts[0]


def dates_of(table: pd.DataFrame, study: Inputs) -> pd.Series:
    """A month or a year goes by its first day. The study's own `year` overrides a date's."""
    table = _with_spare_days(table, study)
    times = clean_times(table, study)
    dates = times["date"].dt.normalize() + table.get(_SPARE, 0) * SPARE_DAY
    if dates.isna().all() or (study.year and (dates.dt.year != times["year"]).any()):
        months = 12 * (times["year"] - 1970) + times["month"].fillna(1) - 1
        firsts = months.dropna().to_numpy(dtype=int).astype("datetime64[M]")
        dates = pd.Series(firsts.astype("datetime64[s]"), months.dropna().index)
    return dates.reindex(table.index).astype("datetime64[us]")


def _positions(table: pd.DataFrame, study: Inputs) -> dict[str, Any]:
    if not study.coordinates:
        return {"latitude": np.nan, "longitude": np.nan}
    north, east = (degrees(declared(table, name, study)) for name in study.position_columns)
    refuse_cells(north, north.abs() > 90, "is not a latitude.")
    refuse_cells(east, east.abs() > 360, "is not a longitude.")
    return {"latitude": north, "longitude": east}


def _wide(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.drop_duplicates(["place", "date", "value"])
    repeats = rows.duplicated(["place", "date"])
    if repeats.any():
        raise ButforError(
            f"Row {repeats.idxmax() + 1} has the time of an earlier row, and another value. Name "
            "the column of data sets under `by`, or that of stations under `id`. If there are "
            "several readings a day, reduce them to one; if `time` is only a year, give the date."
        )
    places = rows.groupby("place")[["latitude", "longitude"]].last().assign(weight=1.0)
    if rows["date"].nunique() * len(places) > MOST_VALUES:
        raise ButforError(
            f"The table's dates and places make over {MOST_VALUES:,} values. Take fewer, or netCDF."
        )
    wide = rows.pivot(index="date", columns="place", values="value")
    return wide.set_axis(pd.MultiIndex.from_frame(places.reset_index()), axis=1)


def on_first_days(field: pd.DataFrame) -> pd.DataFrame:
    """Monthly values on the first of their months."""
    if step_of(field.index) == "month":
        return field.set_axis(field.index.to_period("M").to_timestamp().as_unit(field.index.unit))
    return field
