"""The study's columns from a raw table: checked, typed and in standard units."""

from collections.abc import Iterable
from functools import partial

import pandas as pd

from butfor.errors import ButforError
from butfor.messages import refuse_cells, shown
from butfor.study.events import Study
from butfor.study.table import EVERY_OTHER, TableStudy
from butfor.tables.headers import column
from butfor.tables.times import read_months, read_times
from butfor.tables.units import Reading, Unit
from butfor.tables.values import (
    DECLARE_MISSING,
    blank_out,
    labels,
    numbers,
    per_distinct,
    refuse_fill_values,
)

_CATEGORY_ADVICE = f"If the column holds categories, list it under `categorical`. {DECLARE_MISSING}"


def declared(table: pd.DataFrame, name: str, study: TableStudy) -> pd.Series:
    """A column, with the study's missing-value codes as gaps."""
    return blank_out(column(table, name), study.missing_codes(name))


def clean_columns(table: pd.DataFrame, names: Iterable[str], study: Study) -> pd.DataFrame:
    """Labels for categories and keys; otherwise numbers, with weather in its standard units."""
    readings = {each.column: each for each in study.weather.readings} if study.weather else {}
    cleaned = {}
    for name in names:
        values = declared(table, name, study)
        if name in readings:
            cleaned[name] = standardised(numbers(values).astype("float64"), readings[name])
        elif name in study.categorical or name in set(study.key_columns) - set(study.ingredients):
            cleaned[name] = categories(values, study)
            refuse_fill_values(per_distinct(cleaned[name], partial(pd.to_numeric, errors="coerce")))
        else:
            cleaned[name] = numbers(values, advice=_CATEGORY_ADVICE)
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


def clean_times(table: pd.DataFrame, study: TableStudy) -> pd.DataFrame:
    """Each row's `date`, `year` and `month`."""
    times = read_times(declared(table, study.time, study), order=study.dates)
    if study.year:
        times["year"] = read_times(declared(table, study.year, study))["year"]
    if study.month:
        times["month"] = clean_months(table, study)
    return times


def clean_months(table: pd.DataFrame, study: TableStudy) -> pd.Series:
    """Each row's month alone, which is all that a prediction needs of its time."""
    if study.month:
        return read_months(declared(table, study.month, study))
    return read_times(declared(table, study.time, study), order=study.dates)["month"]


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
    if reading.units == "percent" and values.max() <= 1.1 and (values % 1 > 0).any():
        raise ButforError(
            f"Column {shown(values.name)} is declared in percent, but its largest value is "
            f"{shown(values.max())}, in row {values.idxmax() + 1}. Set `units: fraction`."
        )
    return standard
