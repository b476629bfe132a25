"""A world that the user supplies as a table of the study's rows."""

from difflib import get_close_matches

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from butfor.climate.checks import refuse_impossible_humidity
from butfor.climate.drivers import refuse_cooler_events
from butfor.errors import ButforError
from butfor.messages import listed, refuse_cells, shown
from butfor.study.columns import clean_columns, declared, local_times
from butfor.study.conditions import holds
from butfor.study.events import Study
from butfor.study.hazards import names_warmth, refuse_unwarmable
from butfor.study.ids import ids_in, row_ids, rows_for
from butfor.study.worlds import World
from butfor.tables.headers import has_column, header_key
from butfor.tables.values import numbers

_LARGEST_SHIFT = 15.0  # K
_LARGEST_STRETCH = 1.6  # of a temperature's spread; degF stretches it by 1.8
_LARGEST_SCALING = 3.0  # of any other column's size and spread
# mile / km, nautical mile / km, m/s in knots and in mph, ha / acre, inch / cm
_SMALL_CONVERSIONS = (1.609, 1.852, 1.944, 2.237, 2.471, 2.54)


def supplied_columns(
    cases: pd.DataFrame,
    columns: pd.DataFrame,
    study: Study,
    world: World,
    table: pd.DataFrame | None,
) -> pd.DataFrame:
    """The study's columns in a supplied world. Those that its table lacks stay as observed."""
    if table is None:
        raise ButforError("It has no `warming`, and no table of its rows was given.")
    table = table.reset_index(drop=True)
    names = _supplied_names(table, study)
    table = table.loc[_matching_rows(cases, table, study)]
    _refuse_changed_events(cases["event"], table, study)
    given = clean_columns(table, names, study)
    supplied = columns.copy(deep=False)
    for name in names:
        observed = columns[name].set_axis(given.index)
        # A gap in one twin only would pass for an effect of warming.
        values = given[name].where(observed.notna())
        refuse_cells(
            values, values.isna() & observed.notna(), "is a gap that the observed row lacks."
        )
        if not is_numeric_dtype(observed):
            refuse_cells(values, values.notna() & ~values.isin(observed), "is never observed.")
        elif name not in world.same_units:
            _refuse_other_unit(values, observed, study)
        supplied[name] = values.set_axis(columns.index)
    refuse_impossible_humidity(supplied, study, rows=pd.Index("id " + cases["id"]))
    _check_if_only_warmed(cases, columns, supplied, study)
    return supplied


def _refuse_changed_events(observed: pd.Series, table: pd.DataFrame, study: Study) -> None:
    """A model of the predictors would ignore what the world itself says of the event."""
    name = study.condition.column
    if not has_column(table, name):
        return
    values = declared(table, name, study)
    theirs = holds(values, study.event) if study.event else numbers(values)
    theirs = theirs.set_axis(observed.index).dropna()
    ours = observed[theirs.index]
    if changed := (theirs != ours).sum():
        raise ButforError(
            f"Its table changes the event's own column, {shown(name)}, in {changed:,} rows: it "
            f"holds {theirs.sum():,.0f} events where {ours.sum():,.0f} were observed. A model of "
            "the predictors would ignore that.\nCompare those counts, or use `kind: extremes` "
            "(docs/how-to/extremes.md) for weather. If the column is not this world's outcome, "
            "remove it."
        )


def _check_if_only_warmed(
    cases: pd.DataFrame, columns: pd.DataFrame, supplied: pd.DataFrame, study: Study
) -> None:
    """A table that changes only temperature and humidity is a warming, and has its limits."""
    changed = [name for name in columns if not _is_same(supplied[name], columns[name])]
    if changed and all(name in study.warmed_columns or names_warmth(name) for name in changed):
        refuse_unwarmable(study)
        refuse_cooler_events(cases, columns, study)


def _is_same(values: pd.Series, observed: pd.Series) -> bool:
    if is_numeric_dtype(observed):  # saving a table again can change its last digits
        return bool(np.allclose(values.astype(float), observed.astype(float), equal_nan=True))
    return bool(values.equals(observed))


def _supplied_names(table: pd.DataFrame, study: Study) -> list[str]:
    wanted = list(dict.fromkeys(study.predictor_columns + study.warmed_columns))
    names = [name for name in wanted if has_column(table, name)]
    spare = set(map(header_key, table.columns)) - set(map(header_key, study.named_columns))
    for name in wanted:
        if name in names or name in study.held_fixed:
            continue
        if name in study.warmed_columns:
            raise ButforError(f"The table has no column {shown(name)}, which is under `weather`.")
        if close := get_close_matches(header_key(name), spare, n=1, cutoff=0.7):
            raise ButforError(
                f"The table has no column {shown(name)}, but has {shown(close[0])}. Rename it, or "
                f"add {shown(name)} to `held_fixed`."
            )
    if not names:
        raise ButforError(f"The table has none of the predictors' columns: {listed(wanted)}.")
    return names


def _matching_rows(cases: pd.DataFrame, table: pd.DataFrame, study: Study) -> pd.Index:
    if study.id:
        return rows_for(cases, ids_in(table, study))
    # Without ids rows are matched by position, which only their times can vouch for.
    if all(has_column(table, name) for name in study.time_columns):
        rows = rows_for(cases, row_ids(table, study))
        times = local_times(table, study.time, study).loc[rows]
        parts = ["date"] if study.year else ["date", "year"]
        ours = cases[parts].astype(times[parts].dtypes)
        if times[parts].set_axis(cases.index).equals(ours):
            return rows
    raise ButforError(
        "Give the study an `id` to join this table on. Without one, the table must have the "
        f"study's rows in the same order, with the same {shown(study.time)}."
    )


def _refuse_other_unit(values: pd.Series, observed: pd.Series, study: Study) -> None:
    if not observed.std() > 0 or not values.std() > 0:
        return
    stretch = _factor(values.std() / observed.std())
    if study.weather and values.name in (each.column for each in study.weather.temperatures):
        shift = abs(values.mean() - observed.mean())
        suspect = shift > _LARGEST_SHIFT or stretch > _LARGEST_STRETCH
    else:
        scaling = _factor(values.abs().mean() / observed.abs().mean())
        converted = any(np.allclose([stretch, scaling], each, 0.005) for each in _SMALL_CONVERSIONS)
        suspect = converted or min(stretch, scaling) > _LARGEST_SCALING
    if suspect:
        raise ButforError(
            f"Column {shown(values.name)} seems to be in another unit than in the study's table: "
            f"it averages {values.mean():.4g} (SD {values.std():.3g}) against "
            f"{observed.mean():.4g} (SD {observed.std():.3g}). Convert it or, if the change is "
            "real, list it under the world's `same_units`."
        )


def _factor(ratio: float) -> float:
    return max(ratio, 1 / ratio)
