"""A daily table's predictors, as they were known `lead` days before each row's day."""

import re

import numpy as np
import pandas as pd

from butfor.climate.lags import lagged_mean
from butfor.climate.predictors import predictors_of
from butfor.errors import ButforError
from butfor.messages import refuse_cells, shown
from butfor.study.columns import declared, local_times, meets
from butfor.study.events import Study
from butfor.study.leakage import LEAKING_AUC, separations
from butfor.tables.headers import header_key
from butfor.tables.values import labels, numbers

# Days before the latest one that is known. Persistence knows the first week.
WINDOWS = {"latest": range(1), "1-2 days earlier": range(1, 3), "3-6 days earlier": range(3, 7)}
FIRST_WEEK = list(WINDOWS)
WINDOWS |= {"second week": range(7, 14), "weeks 3-4": range(14, 28)}
FARTHEST_GIVEAWAY = 60  # days
FEWEST_WITH_LAGS = 0.5
TRACKING_AUC = 0.9


def season_of(share_of_year: pd.Series) -> pd.DataFrame:
    angle = 2 * np.pi * share_of_year.astype(float)
    return pd.DataFrame({"season (sine)": np.sin(angle), "season (cosine)": np.cos(angle)})


def place_columns(study: Study) -> list[str]:
    others = [name for name in study.id if name not in study.time_columns]
    return study.places or (others if others != study.id else []) or study.position_columns


def days_and_places(
    table: pd.DataFrame, study: Study, by: list[str], *, once: bool = True
) -> pd.MultiIndex:
    dates = local_times(table, study.time, study)["date"].dt.normalize()
    parts = (labels(declared(table, name, study)).fillna("") + " " for name in by)
    place = sum(parts, pd.Series("", table.index))
    keys = pd.MultiIndex.from_arrays([dates.astype("datetime64[s]"), place])
    if once:
        written = declared(table, study.time_columns[-1], study)
        refuse_cells(written, dates.isna(), "is not a day, and every row needs one.")
        advice = "If they are of different places, name the column of places under `daily.by`."
        why = f"is a second row for one day, where a daily table has one. {advice}"
        refuse_cells(written, keys.duplicated(), why)
    return keys


class DailyTable:
    """Its variables are the study's predictors, and the column that defines the event."""

    def __init__(self, table: pd.DataFrame, study: Study, delay: int) -> None:
        self._keys, test = days_and_places(table, study, place_columns(study)), study.condition
        self.events = meets(table, test, study).astype(float)
        own = numbers(declared(table, test.column, study)) if test.bounds else self.events
        others = [n for n in study.predictors if header_key(n) != header_key(test.column)]
        self.values = predictors_of(table, study.with_only(others)).assign(**{test.column: own})
        self.defining, self._delay, self.places = test.column, delay, self._keys.codes[1]

    def known(self, lead: int) -> list[str]:
        """The variables that need no lag: the month, what never changes, and the user's lags."""
        is_fixed = self.values.groupby(self.places).nunique().max() <= 1
        lags = {n: re.search(r"_lag_?(\d+)$", header_key(n)) for n in self.values}
        for name, lag in lags.items():
            if lag and int(lag[1]) < lead:
                raise ButforError(
                    f"By its name, {shown(name)} would not be known {lead} days ahead. Give the "
                    "variable itself, and butfor builds its lags."
                )
        return [n for n in self.values if n == "month" or is_fixed[n] or lags[n]]

    def predictors(self, lead: int, known: list[str]) -> pd.DataFrame:
        days = pd.Series(self._keys.get_level_values(0).day_of_year, self.values.index)
        columns = dict(season_of(days / 365.25))
        for name, values in self.values.drop(columns=known).items():
            first = lead + (self._delay if name == self.defining else 0)
            if values.dtype == "str":
                columns[f"{name} (latest)"] = self._by_row(self._wide(values).shift(first))
                continue
            wide = self._wide(values).shift(first)
            for window, lags in WINDOWS.items():
                columns[f"{name} ({window})"] = self._by_row(lagged_mean(wide, lags, covered=0))
        return self.values[known].join(pd.DataFrame(columns, self.values.index))

    def measure(self, rows: pd.Index) -> str:
        """The variable that all but makes the event in these rows, or else the event's own."""
        numeric = self.values.select_dtypes("number").loc[rows]
        graded = numeric.loc[:, numeric.nunique() > 2]
        tracking = {self.defining: TRACKING_AUC} | separations(graded, self.events[rows] > 0)
        return max(tracking, key=tracking.__getitem__)

    def refuse_foresight(self, lead: int) -> None:
        """A column that gives a later day's event away cannot have been known on its own date."""
        events = self._wide(self.events)
        if pd.notna(self._by_row(events.shift(lead))).mean() < FEWEST_WITH_LAGS:
            raise ButforError(
                f"Most rows have no row {lead} days before them. A `lead` needs a row for each day."
            )
        y = (events - events.mean()).fillna(0).to_numpy()
        for name, values in self.values.select_dtypes("number").items():
            wide = self._wide(values)
            x = (wide - wide.mean()).fillna(0).to_numpy()
            ahead = range(min(len(y), lead + FARTHEST_GIVEAWAY))
            days = int(np.argmax([abs(np.vdot(x[: len(x) - n], y[n:])) for n in ahead]))
            earlier = pd.DataFrame({name: self._by_row(wide.shift(days))})[self.events.notna()]
            if days and separations(earlier, self.events.dropna() > 0)[name] >= LEAKING_AUC:
                raise ButforError(
                    f"Leakage: {shown(name)} gives away the event of {days} days later, so it "
                    "cannot have been known on its own date. Date each value by its last day."
                )

    def _wide(self, values: pd.Series) -> pd.DataFrame:
        return values.set_axis(self._keys).unstack().asfreq("D")

    def _by_row(self, wide: pd.DataFrame) -> np.ndarray:
        day, place = (self._keys.get_level_values(level) for level in (0, 1))
        return np.asarray(wide.values[wide.index.get_indexer(day), wide.columns.get_indexer(place)])
