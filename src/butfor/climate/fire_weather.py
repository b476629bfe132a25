"""Fire-weather indices from a table of daily weather, over the whole history of every world.

    history = read_history(table, study, study.weather, study.fire_weather, ["fwi"], by=["station"])
    cooler = warm(history.columns, warming_of_each_day, study.weather, share=0.5)
    indices = fire_indices(history, {"observed": history.columns, "cooler": cooler})
    of_rows = indices["cooler"].reindex(history.rows_of(cases["date"], columns))

A day that lacks a reading is skipped, and the codes stand still over it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from butfor.arrays import Floats
from butfor.climate import fire_codes as codes
from butfor.climate.humidity import relative_humidity
from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.messages import listed, refuse_cells
from butfor.study.columns import declared, local_times, standardised
from butfor.study.fire_weather import FireWeather
from butfor.study.table import TableStudy
from butfor.study.weather import Weather
from butfor.tables.coordinates import degrees
from butfor.tables.units import Reading
from butfor.tables.values import DECLARE_MISSING, labels, numbers

BREAK = 60  # missing days, after which the codes start afresh
SPIN_UP = 90  # days, in which the codes still remember how they were started
RECENT, MOST_MISSING = 30, 3  # a day has no value if more of so many days before it are missing

_BOUNDS = {"latitude": (-90, 90), "annual_rain": (1, 15_000), "drought_factor": (0, 10)}
_MOST_CELLS = 4_000_000  # days times worlds at once, which keeps memory under 1 GB


@dataclass(frozen=True)
class History:
    """The days that have every reading, in the order of `runs`, by their rows in the table."""

    days: pd.DataFrame
    """`date`, `year` and `month`, as a study's cases have them; and `is_settled`."""
    columns: pd.DataFrame
    """The `by` columns' labels, and the study's `weather` in standard units. A world warms them."""
    fixed: pd.DataFrame
    """Rain, wind and whatever else warming leaves alone."""
    runs: codes.Runs
    indices: Sequence[str]
    by: Sequence[str]
    weather: Weather

    def rows_of(self, dates: pd.Series, keys: pd.DataFrame) -> pd.Series:
        """The day on each date, at the station that `keys` labels; or -1, which is no day."""
        own = [self.days["date"], *(self.columns[name] for name in self.by)]
        wanted = [dates.dt.normalize(), *(keys[name] for name in self.by)]
        found = pd.MultiIndex.from_arrays(own).get_indexer(pd.MultiIndex.from_arrays(wanted))
        return pd.Series(np.where(found < 0, -1, self.days.index[found]), dates.index)


def read_history(
    table: pd.DataFrame,
    study: TableStudy,
    weather: Weather,
    fire: FireWeather,
    indices: Sequence[str],
    *,
    by: Sequence[str] = (),
) -> History:
    """Check and arrange a daily table. Its index counts the file's rows from 0, in any order."""
    needs = fire.needs(indices)
    read = weather.humidity_columns() if "humidity" in needs else [weather.temperature.column]
    weather = _only(weather, read)
    keys = pd.DataFrame({name: labels(declared(table, name, study)) for name in by}, table.index)
    station = keys.groupby(list(by)).ngroup() if by else pd.Series(0, table.index)
    days = local_times(table, study.time, study)
    days["date"] = days["date"].dt.normalize()
    refuse_cells(
        declared(table, study.time_columns[-1], study),
        days["date"].notna() & station.notna() & days.assign(station=station).duplicated(),
        "is a second row for one day. Fire weather needs one row a day for each station.",
    )
    columns = keys.assign(**{r.column: _measured(table, r, study) for r in weather.readings})
    fixed = pd.DataFrame(index=table.index)
    for key in sorted(needs - {"humidity"}):
        if getattr(fire, key) is not None:
            fixed[key] = _fixed(table, key, getattr(fire, key), study, station)
    is_known = pd.concat([days["date"], columns, fixed], axis=1).notna().all(axis=1)
    if not is_known.any():
        raise ButforError(f"No row has a full date and every reading for {listed(indices)}.")
    if "annual_rain" in needs and fire.annual_rain is None:
        fixed["annual_rain"] = _annual_rain(fixed["rain"][is_known], days["month"], station)
    places = _places(days["date"][is_known], station, spring_start=fire.spring_start)
    days["is_settled"] = places["is_settled"] | ("rain" not in needs)
    rows, runs = places.index, codes.Runs(np.bincount(places["step"]))
    days = days.loc[rows].astype({"is_settled": bool})
    if not days["is_settled"].any():
        raise ButforError(
            f"The daily weather is too short or has too many gaps for {listed(indices)}. A value "
            f"needs {SPIN_UP} days of weather before it, with at most {MOST_MISSING} of the last "
            f"{RECENT} missing. If each season starts after snowmelt, set `spring_start: true`."
        )
    return History(days, columns.loc[rows], fixed.loc[rows], runs, indices, by, weather)


def fire_indices(history: History, worlds: Frames) -> dict[str, pd.DataFrame]:
    """Each world's indices by day, from its version of `history.columns`. NaN until settled."""
    names, found = list(worlds), {}
    size = max(_MOST_CELLS // len(history.days), 1)
    for batch in (names[first : first + size] for first in range(0, len(names), size)):
        values = _computed(history, [worlds[name].loc[history.days.index] for name in batch])
        for place, name in enumerate(batch):
            frame = pd.DataFrame({k: v[:, place] for k, v in values.items()}, history.days.index)
            found[name] = frame.where(history.days["is_settled"], axis=0).sort_index()
    return found


def _computed(history: History, worlds: list[pd.DataFrame]) -> dict[str, Floats]:
    weather = history.weather
    given: dict[str, Any] = {key: history.fixed[[key]].to_numpy(float) for key in history.fixed}
    given["month"] = history.days[["month"]].to_numpy(int)
    given["temperature"] = np.column_stack([each[weather.temperature.column] for each in worlds])
    if weather.humidities:
        humidities = [relative_humidity(each, weather) for each in worlds]
        given["humidity"] = np.column_stack(humidities).clip(0, 100)
    return codes.computed(history.indices, runs=history.runs, **given)


def _only(weather: Weather, columns: list[str]) -> Weather:
    """Without the readings that no index needs, which the daily table may then lack."""
    single = {**weather.humidities, "pressure": weather.pressure}
    unread = {key: None for key, each in single.items() if each and each.column not in columns}
    return weather.model_copy(update={**unread, "other_temperatures": [], "fuel_moisture": []})


def _measured(table: pd.DataFrame, reading: Reading, study: TableStudy) -> pd.Series:
    return standardised(numbers(declared(table, reading.column, study)).astype("float64"), reading)


def _fixed(
    table: pd.DataFrame,
    key: str,
    given: Reading | str | float,
    study: TableStudy,
    station: pd.Series,
) -> pd.Series | float:
    if isinstance(given, Reading):
        return _measured(table, given, study)
    if not isinstance(given, str):
        return given
    values = (degrees if key == "latitude" else numbers)(declared(table, given, study))
    low, high = _BOUNDS[key]
    why = f"is impossible for `{key}` (outside {low} to {high}). {DECLARE_MISSING}"
    refuse_cells(values, (values < low) | (values > high), why)
    is_daily = key == "drought_factor"
    return values if is_daily else values.fillna(values.groupby(station).transform("first"))


def _annual_rain(rain: pd.Series, month: pd.Series, station: pd.Series) -> pd.Series:
    """From each month's mean, so that a season with more gaps weighs no less."""
    means = rain.groupby([station, month]).mean().unstack().reindex(columns=range(1, 13))
    if means.isna().any(axis=None):
        raise ButforError(
            "The Keetch-Byram index needs a year's mean rain, but some months have no weather. "
            "Give `fire_weather.annual_rain`, in mm."
        )
    return station.map(means @ np.array([31, 28.25, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]))


def _places(dates: pd.Series, station: pd.Series, *, spring_start: bool) -> pd.DataFrame:
    """Each day's `step` in its run and whether it `is_settled`, in the order that `Runs` wants."""
    days = pd.DataFrame({"day": (dates - dates.min()).dt.days}).assign(station=station)
    days = days.sort_values(["station", "day"])
    days["run"] = (~days.groupby("station")["day"].diff().le(BREAK)).cumsum()
    runs = days.groupby("run")["day"]
    days["step"], days["length"] = runs.cumcount(), runs.transform("size")
    age = days["day"] - runs.transform("first")
    clock = (days["run"] * (days["day"].max() + RECENT + 1) + age).to_numpy()
    known = np.arange(len(days)) - np.searchsorted(clock, clock - RECENT)
    is_whole = np.minimum(age, RECENT) - known <= MOST_MISSING
    days["is_settled"] = is_whole & (spring_start | (days["step"] >= SPIN_UP))
    return days.sort_values(["step", "length", "run"], ascending=[True, False, True])
