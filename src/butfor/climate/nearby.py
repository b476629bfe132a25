"""The dryness of the days around each row, from other rows or from a table of daily weather."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from butfor.climate.checks import refuse_impossible_humidity
from butfor.climate.worlds import dryness_by_scenario
from butfor.errors import ButforError
from butfor.messages import about, listed, refuse_cells
from butfor.study.columns import clean_columns, declared, local_times
from butfor.study.events import DAILY, Study

# Gives, for a date for each row, the dryness then: a column per scenario, and NaN where unknown.
Source = Callable[[pd.Series], pd.DataFrame]

_FEWEST_MATCHED = 0.9


def window_mean(source: Source, dates: pd.Series, lags: Sequence[int]) -> pd.DataFrame:
    """The mean over those of the days, `lags` after each row's date, whose weather is known."""
    total, known = 0, 0
    for lag in lags:
        values = source(dates + pd.Timedelta(days=lag))
        total, known = total + values.fillna(0), known + values.notna()
    return pd.DataFrame(total / known)


def from_other_rows(dryness: pd.DataFrame, dates: pd.Series, own: pd.Series) -> Source:
    """A day's mean over its rows, but for those that share `own` with the row that asks.

    A fire's later rows exist because it grew, so they would give its outcome away.
    """
    counted = dryness.assign(**{"": 1.0})[dryness.notna().all(axis=1)]
    of_day, of_own = counted.groupby(dates).sum(), counted.groupby([own, dates]).sum()

    def source(wanted: pd.Series) -> pd.DataFrame:
        everyone = of_day.reindex(wanted, fill_value=0).to_numpy()
        itself = of_own.reindex(pd.MultiIndex.from_arrays([own, wanted]), fill_value=0).to_numpy()
        others = everyone - itself
        count = np.where(others[:, -1:] > 0, others[:, -1:], np.nan)
        return pd.DataFrame(others[:, :-1] / count, dryness.index, dryness.columns)

    return source


def from_daily_table(
    cases: pd.DataFrame,
    columns: pd.DataFrame,
    study: Study,
    world_tables: Mapping[str, pd.DataFrame],
) -> Source:
    """The daily table's weather at each row's place, warmed as the row itself is."""
    by, needed = study.places, study.with_only([study.dryness or ""]).predictor_columns
    with about("The `daily` table"):
        weather = _daily_weather(world_tables[DAILY].reset_index(drop=True), needed, by, study)

    def look_up(wanted: pd.Series) -> pd.DataFrame:
        keys = columns[by].assign(**{"": wanted.astype(weather[""].dtype)})
        return keys.merge(weather, how="left")[needed].set_axis(columns.index)

    dates = cases["date"].dropna().dt.normalize()
    matched = look_up(dates.reindex(cases.index)).loc[dates.index].notna().all(axis=1).mean()
    if not matched >= _FEWEST_MATCHED:
        raise ButforError(
            f"The `daily` table has weather for the day{f' and {listed(by)}' if by else ''} of "
            f"only {np.nan_to_num(matched):.0%} of the rows. It should cover them all."
        )
    return lambda wanted: dryness_by_scenario(
        cases, columns.assign(**dict(look_up(wanted).items())), study, world_tables
    )


def _daily_weather(
    table: pd.DataFrame, needed: list[str], by: list[str], study: Study
) -> pd.DataFrame:
    """Clean columns, and the date in a column whose name is empty, as no other can be."""
    weather = clean_columns(table, [*by, *needed], study)
    refuse_impossible_humidity(weather, study, rows="row " + (table.index + 1).astype("str"))
    weather[""] = local_times(table, study.time, study)["date"].dt.normalize()
    is_dated = weather[""].notna()
    if not study.daily_table:  # the rows of one day, such as its age groups, repeat its weather
        is_dated &= ~weather.duplicated() & weather[needed].notna().all(axis=1)
    refuse_cells(
        declared(table, study.time_columns[-1], study),
        weather[is_dated].duplicated([*by, ""]).reindex(weather.index, fill_value=False),
        "is a second row for one day. Name under `daily.by` the column that tells places apart.",
    )
    return weather[is_dated]
