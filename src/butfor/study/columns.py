"""The study's columns from a raw table: checked, typed and in standard units."""

from collections.abc import Iterable
from functools import partial

import pandas as pd

from butfor.errors import ButforError
from butfor.messages import refuse_cells, shown
from butfor.study.conditions import Condition, Period, holds, is_day, lies_in
from butfor.study.events import Study
from butfor.study.plausibility import refuse_stray_years
from butfor.study.table import EVERY_OTHER, TableStudy
from butfor.study.zones import by_the_sun, clock_of, in_zone, is_in_utc, with_clock
from butfor.tables.coordinates import degrees
from butfor.tables.headers import column, has_column, header_key
from butfor.tables.times import (
    DateParts,
    from_dates,
    read_months,
    read_times,
    times_of,
)
from butfor.tables.units import Precipitation, Reading, Unit
from butfor.tables.values import (
    DECLARE_MISSING,
    Code,
    blank_out,
    labels,
    numbers,
    per_distinct,
    refuse_fill_values,
)

_POSITIONS = ("lat", "latitude", "lon", "long", "longitude")
_CATEGORY_ADVICE = f"If the column holds categories, list it under `categorical`. {DECLARE_MISSING}"


def declared(table: pd.DataFrame, name: str, study: TableStudy) -> pd.Series:
    """A column, with the study's missing-value codes as gaps, which its fallbacks then fill."""
    return _first_filled(table, [name, *study.fallbacks(name)], study.missing_codes(name)).rename(
        name
    )


def _first_filled(table: pd.DataFrame, names: list[str], codes: list[Code]) -> pd.Series:
    values, *others = (blank_out(column(table, name), codes) for name in names)
    for other in others:
        values = numbers(values).fillna(numbers(other))
    return values


def clean_columns(table: pd.DataFrame, names: Iterable[str], study: Study) -> pd.DataFrame:
    """Labels for categories and keys; otherwise numbers, with weather in its standard units."""
    readings = {each.column: each for each in study.weather.readings} if study.weather else {}
    cleaned = {}
    for name in names:
        # New rows and supplied worlds need only one of a reading's columns.
        present = [each for each in (name, *study.fallbacks(name)) if has_column(table, each)]
        values = _first_filled(table, present or [name], study.missing_codes(name)).rename(name)
        if name in readings:
            cleaned[name] = standardised(numbers(values).astype("float64"), readings[name])
        elif name in study.categorical or name in set(study.key_columns) - set(study.ingredients):
            cleaned[name] = categories(values, study)
            refuse_fill_values(per_distinct(cleaned[name], partial(pd.to_numeric, errors="coerce")))
        else:
            is_angle = name in study.position_columns or header_key(name) in _POSITIONS
            cleaned[name] = (
                degrees(values) if is_angle else numbers(values, advice=_CATEGORY_ADVICE)
            )
            refuse_fill_values(cleaned[name])
    return pd.DataFrame(cleaned, index=table.index, copy=False)


def categories(values: pd.Series, study: Study) -> pd.Series:
    """A column's labels, after the study's `merge`."""
    found = labels(values)
    if not (merge := study.merge.get(values.name)):
        return found
    old, new = (labels(pd.Series(side, dtype="str")) for side in (list(merge), [*merge.values()]))
    renames = dict(zip(old, new, strict=True))
    if EVERY_OTHER in renames:
        others = set(found.dropna()) - set(old) - set(new)
        renames |= dict.fromkeys(others, renames[EVERY_OTHER])
    return found.map(lambda level: renames.get(level, level), na_action="ignore").astype("str")


def local_times(
    table: pd.DataFrame,
    time: str | DateParts,
    study: TableStudy,
    *,
    longitude: str | None = None,
) -> pd.DataFrame:
    """The `date`, `year` and `month` in a column or in a date's parts, on the local clock."""
    times = times_of(time, partial(declared, table, study=study), order=study.dates)
    if not isinstance(time, str):
        return times
    written, utc = declared(table, time, study), times["date"]
    if clock := clock_of(table, time):
        utc = with_clock(utc, declared(table, clock, study))
    elif not is_in_utc(written, utc):
        return times
    if study.time_zone:
        return from_dates(in_zone(utc, study.time_zone))
    longitude = longitude or (study.coordinates.longitude if study.coordinates else None)
    if not longitude or not has_column(table, longitude):
        raise ButforError(
            f"Column {shown(time)} is in UTC, but weather goes by the local day. Set `time_zone`, "
            "such as America/Edmonton, or `coordinates`. `time_zone: UTC` keeps the written day."
        )
    return from_dates(by_the_sun(utc, degrees(declared(table, longitude, study))))


def clean_times(table: pd.DataFrame, study: TableStudy) -> pd.DataFrame:
    """Each row's `date`, `year` and `month`."""
    times = _overridden_times(table, study)
    refuse_stray_years(times["year"].rename(study.year or study.time_columns[0]))
    return times


def _overridden_times(table: pd.DataFrame, study: TableStudy) -> pd.DataFrame:
    times = local_times(table, study.time, study)
    if study.year:
        times["year"] = read_times(declared(table, study.year, study))["year"]
    if study.month:
        times["month"] = clean_months(table, study)
    return times


def clean_months(table: pd.DataFrame, study: TableStudy) -> pd.Series:
    """Each row's month alone, which is all that a prediction needs of its time."""
    if name := _month_column(study):
        return read_months(declared(table, name, study))
    return local_times(table, study.time, study)["month"]


def _month_column(study: TableStudy) -> str | None:
    return study.month or (None if isinstance(study.time, str) else study.time.month)


def meets(table: pd.DataFrame, test: Condition | Period, study: TableStudy) -> pd.Series:
    """Whether each row passes, as nullable booleans. `date`, `year` and `month` need no column."""
    name = test.column
    is_implied = name in ("date", "year", "month") and not has_column(table, name)
    is_time = is_implied or name == study.time
    if isinstance(test, Period) or (is_time and test.equals and all(map(is_day, test.equals))):
        dates = local_times(table, study.time if is_implied else name, study)["date"]
        if not dates.count():
            raise ButforError(f"{shown(name)} gives no days, so it cannot be tested for: {test}.")
        if isinstance(test, Period):
            return lies_in(dates, test)
        return holds(dates.dt.strftime("%Y-%m-%d"), test)
    if name == _month_column(study) or (is_implied and name == "month"):
        wanted = read_months(pd.Series(test.equals, name=name, dtype=object)).tolist()
        return holds(clean_months(table, study), test.model_copy(update={"equals": wanted}))
    names_years = all(type(value) is int and value <= 9999 for value in test.equals)
    if is_implied or (is_time and names_years):
        if any(bound > 9999 for bound in test.bounds.values()):
            raise ButforError(f"A bound on {shown(name)} is a year, or a date such as 2010-06-01.")
        return holds(_overridden_times(table, study)["year"], test)
    values = declared(table, name, study)
    return holds(degrees(values) if name in study.position_columns else values, test)


def standardised(values: pd.Series, reading: Reading) -> pd.Series:
    unit = reading.unit
    # Rounding takes off the conversion's last-digit noise, so that ties stay ties in any unit.
    standard = values if unit == Unit() else ((values - unit.zero) * unit.size).round(9)
    low, high = reading.bounds
    refuse_cells(
        values,
        (standard < low) | (standard > high),
        f"is impossible in {reading.units} (outside {low / unit.size + unit.zero:g} to "
        f"{high / unit.size + unit.zero:g}). Check `units`. {DECLARE_MISSING}",
    )
    if reading.units == "percent":
        _refuse_fractions(values)
    return standard.clip(lower=0) if isinstance(reading, Precipitation) else standard


def _refuse_fractions(percentages: pd.Series) -> None:
    """Fractions heap below 1, in whichever years, files or stations they are written."""
    is_fraction = (percentages < 1.1) & (percentages % 1 > 0)
    if percentages.max() <= 1.1 and is_fraction.any():
        raise ButforError(
            f"Column {shown(percentages.name)} is declared in percent, but its largest value is "
            f"{shown(percentages.max())}, in row {percentages.idxmax() + 1}. Set `units: fraction`."
        )
    if is_fraction.sum() >= 2 + 2 * percentages.between(1.1, 5).sum():
        refuse_cells(
            percentages,
            is_fraction,
            "looks like a fraction among percentages. Give the whole column in one unit.",
        )
