"""Means over the days around each row, from other rows or from a table of daily weather.

Days lie along one axis, with each place's series far from the next.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from butfor.arrays import Floats
from butfor.climate.checks import refuse_impossible_humidity
from butfor.climate.lags import Window
from butfor.climate.predictors import derive_predictors
from butfor.climate.worlds import in_every_scenario
from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.messages import about, listed, refuse_cells
from butfor.study.columns import clean_columns, declared, local_times
from butfor.study.events import DAILY, Study
from butfor.study.observations import Observations

# Gives each row's mean over so many days after its date: NaN if none of them is known.
Source = Callable[[range], pd.DataFrame]

SAME_DAY = range(1)
_FEWEST_MATCHED = 0.9
_APART = 1e6  # days between one place's series and the next


def from_days(
    values: pd.DataFrame, days: pd.DataFrame, found: Observations, by: list[str]
) -> Source:
    """`days` has the `date` of each row of `values`, and the columns `by` that name its place."""
    places = pd.concat([days[by], found.columns[by]], ignore_index=True)
    codes = places.groupby(by).ngroup().to_numpy() if by else np.zeros(len(places))
    of_days, of_rows = np.split(codes, [len(days)])
    known = _counted(values.set_axis(_positions(days["date"], of_days))).sort_index()
    return _source((known, _positions(found.cases["date"], of_rows)))


def from_other_rows(values: pd.DataFrame, dates: pd.Series, own: pd.Series) -> Source:
    """A day's value is the mean of its rows, but for those that share `own` with the row that asks.

    A fire's later rows exist because it grew, so they would give its outcome away.
    """
    day, own_day = _positions(dates, 0), _positions(dates, own.to_numpy())
    of_day, of_own = (_counted(values.set_axis(at)).groupby(level=0).sum() for at in (day, own_day))
    on_own_days = of_day.reindex(of_own.index % _APART).set_axis(of_own.index)
    correction = _means(on_own_days - of_own) - _means(on_own_days)
    return _source((_means(of_day), day), (correction, own_day))


def from_daily_table(name: str, found: Observations, study: Study, tables: Frames) -> Source:
    """One predictor at each row's place, with a column for each scenario."""
    alone, by = study.with_only([name]), study.key_columns
    with about("The `daily` table"):
        days, weather = _daily_weather(tables[DAILY], alone.predictor_columns, study)
        if by:  # a place's days are warmed in each way that its rows are
            wanted = found.columns[by].drop_duplicates()
            on = {"on": study.places} if study.places else {"how": "cross"}
            weather = weather.rename_axis("").reset_index().merge(wanted, **on)
            days = days.loc[weather.pop("")].reset_index(drop=True)
        days["year"] = days["year"].clip(found.cases["year"].min(), found.cases["year"].max())
        values = {
            scenario: derive_predictors(each, None, alone)[name]
            for scenario, each in in_every_scenario(days, weather, study, tables)
        }
    source = from_days(pd.DataFrame(values), weather[by].assign(date=days["date"]), found, by)
    if not (matched := share_known(source, SAME_DAY, found.cases["date"])) >= _FEWEST_MATCHED:
        places = f" and {listed(study.places)}" if study.places else ""
        raise ButforError(
            f"The `daily` table has weather for the day{places} of only {matched:.0%} of the rows. "
            "It should cover them all."
        )
    return source


def share_known(source: Source, days: range, dates: pd.Series) -> float:
    """Of these days after each row that has a date."""
    known = [source(range(day, day + 1)).iloc[:, 0].count() for day in days]
    return float(np.mean(known) / max(1, dates.count()))


def _positions(dates: pd.Series, places: Floats | int) -> Floats:
    days = dates.to_numpy("datetime64[D]") - np.datetime64("0001-01-01")
    positions: Floats = places * _APART + days / np.timedelta64(1, "D")
    return positions


def _counted(values: pd.DataFrame) -> pd.DataFrame:
    """The rows that have a position and their values, with a last column that counts them."""
    return values[values.index.notna()].dropna().astype(float).assign(**{"": 1.0})


def _means(sums: pd.DataFrame) -> pd.DataFrame:
    """Zero, and so not counted, where there is nothing to average."""
    return sums.div(sums[""].where(sums[""] > 0.5), axis=0).fillna(0)


def _source(*parts: tuple[pd.DataFrame, Floats]) -> Source:
    """From counted values by position, each with the position of every row."""

    def means(days: range) -> pd.DataFrame:
        """A column at a time, since all the scenarios of a long table take a gigabyte."""
        windows = [(Window(table.index.to_numpy(), rows, days), table) for table, rows in parts]

        def total(name: str) -> Floats:
            return np.asarray(sum(each.sums(table[name].to_numpy()) for each, table in windows))

        known, names = np.where((count := total("")) > 0.5, count, np.nan), parts[0][0].columns
        return pd.DataFrame({name: total(name) / known for name in names[:-1]}, copy=False)

    return means


def _daily_weather(
    table: pd.DataFrame, needed: list[str], study: Study
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The times and the clean columns of its dated rows."""
    table = table.reset_index(drop=True)
    weather = clean_columns(table, [*study.places, *needed], study)
    refuse_impossible_humidity(weather, study, rows="row " + (table.index + 1).astype("str"))
    times = local_times(table, study.time, study)
    dated = weather.assign(**{"": times["date"].dt.normalize()}).dropna(subset="")
    if not study.daily_table:  # the rows of one day, such as its age groups, repeat its weather
        dated = dated.dropna(subset=needed).drop_duplicates()
    refuse_cells(
        declared(table, study.time_columns[-1], study),
        dated.duplicated([*study.places, ""]).reindex(table.index, fill_value=False),
        "is a second row for one day. Name under `daily.by` the column that tells places apart.",
    )
    return times.loc[dated.index], weather.loc[dated.index]
