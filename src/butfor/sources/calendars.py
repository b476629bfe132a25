"""The dates of a netCDF file's time axis, in whichever calendar.

A model's 29 and 30 February have no real date, so they become later hours of the 28th. Every day
then keeps its month and its order, and the dates alone show which days their calendar lacks.
"""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from butfor.errors import ButforError
from butfor.messages import shown
from butfor.sources.gridded import library

SPARE_DAY = pd.Timedelta(hours=8)
_CALENDARS = {"360": "360_day", "365": "noleap", "365_day": "noleap"}


def calendar_of(time: Any) -> str:
    stated = str(time.attrs.get("calendar", "standard")).lower()
    return _CALENDARS.get(stated, stated)


def dates_of(numbers: ArrayLike, units: str, calendar: str) -> pd.DatetimeIndex:
    """Times without units may be years, or dates written as 20200131."""
    steps = np.asarray(numbers, dtype=float)
    if since := re.match(r"(month|year)s? since (\d+)(?:-(\d+))?", units):
        later = steps * (12 if since[1] == "year" else 1) + 1e-3
        return _dates(int(since[2]), int(since[3] or 1) + later // 1, 1)
    if " since " not in units and ((steps > 1000) & (steps < 3000)).all():
        return _dates(steps // 1, 1, 1)
    if " since " not in units and ((steps > 1e7) & (steps < 3e7)).all():
        return _dates(steps // 10_000, steps // 100 % 100, steps % 100 // 1)
    try:
        times = library("cftime").num2date(steps, units, calendar)
        year, month, day = np.array([(t.year, t.month, t.day) for t in times]).reshape(-1, 3).T
    except (ValueError, OverflowError, AttributeError):
        raise ButforError(
            f"Its times cannot be read: they are in {shown(units)} and the calendar "
            f"{shown(calendar)}. They need units such as `days since 2000-01-01`."
        ) from None
    is_real = _dates(year, month, day).month == month
    spare = np.where(is_real & (calendar != "360_day") | (month != 2), 0, np.maximum(day - 28, 0))
    return _dates(year, month, day - spare) + spare * SPARE_DAY


def at_midnight(step: float, units: str, calendar: str) -> bool:
    is_clock = re.match(r"(day|hour|minute|second)s? since", units)
    return bool(is_clock) and library("cftime").num2date(step, units, calendar).hour == 0


def _dates(year: Any, month: Any, day: Any) -> pd.DatetimeIndex:
    months = np.asarray(12 * (year - 1970) + month - 1).astype(int).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + np.asarray(day - 1).astype(int)
    return pd.DatetimeIndex(days.astype("datetime64[us]"))


def every_day(dates: pd.DatetimeIndex, first: pd.Timestamp, last: pd.Timestamp) -> pd.DatetimeIndex:
    """All that the calendar of `dates` has. It lacks a 31st or a 29 February that none is on."""
    days = pd.date_range(first, last, unit=dates.unit)
    if not (dates.day == 31).any():
        days = days[days.day != 31]
    if not ((dates.day == 29) & (dates.month == 2)).any():
        days = days[(days.day != 29) | (days.month != 2)]
    return days.union(dates)


def days_in_months(dates: pd.DatetimeIndex, calendar: str) -> np.ndarray:
    days = dates.days_in_month.to_numpy()
    lengths = {"360_day": np.full_like(days, 30), "noleap": np.where(days == 29, 28, days)}
    return np.asarray(lengths.get(calendar, days))


def on_real_days(dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """A year of 360 days spread over the real one, which leaves five or six days empty."""
    number = 30 * (dates.month - 1) + dates.day + (dates - dates.normalize()) // SPARE_DAY
    return _dates(dates.year, 1, np.round(number * (365 + dates.is_leap_year) / 360))
