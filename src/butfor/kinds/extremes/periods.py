"""The period that a value of rain covers. It is read once, so that totals add up from there on."""

import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from butfor.errors import ButforError
from butfor.kinds.extremes.index import Step, step_of
from butfor.kinds.extremes.inputs import Inputs, Rain, Water
from butfor.messages import shown
from butfor.sources.calendars import days_in_months
from butfor.sources.netcdf import dates_in
from butfor.tables.values import labels


def over_own_periods(
    field: pd.DataFrame, rain: Rain, study: Inputs, *, calendar: str = "standard"
) -> pd.DataFrame:
    """Each value as the total of its day or month; or as a day's, if the index is a rate.

    A yearly value is the index already, unless that is a total and the value a rate.
    """
    step, is_total = step_of(field.index), study.index.take == "sum"
    if step == "month" and not rain.per and rain.unit.size == 1000 and _is_rain(rain, study):
        raise _unknown_period(rain, "Monthly metres may be a month's total or, as in ERA5, a day's")
    per = rain.per or step
    if step == "year":
        return field * _days("year", field, study, calendar) if is_total and per == "day" else field
    wanted: Step = "day" if study.is_rate and not is_total else step
    if per == wanted:
        return field
    return field * _days(wanted, field, study, calendar) / _days(per, field, study, calendar)


def _days(period: Step, field: pd.DataFrame, study: Inputs, calendar: str) -> Any:
    if period == "month":
        return days_in_months(field.index, calendar)[:, None]
    year = study.index.length if step_of(field.index) == "year" else 365.25
    return year if period == "year" else 1


def _is_rain(rain: Rain, study: Inputs) -> bool:
    """A drought's depth may be a level, but nobody adds those up."""
    return not isinstance(rain, Water) or study.index.take == "sum"


def _unknown_period(rain: Rain, doubt: str) -> ButforError:
    return ButforError(
        f"{doubt}. Say which {shown(rain.column)} is, with `units: {rain.units}/month` or "
        f"`units: {rain.units}/day`."
    )


def with_stated_period(rain: Rain, parts: list[Any], study: Inputs) -> Rain:
    """A depth in netCDF files, with the period that their other attributes give it."""
    dates, stated = dates_in(parts), parts[0].attrs
    if rain.per or (step := step_of(dates)) == "day":
        return rain
    if str(stated.get("GRIB_stepType")).startswith("avg"):  # ERA5's means of daily totals
        month = dates[0].month
        if step == "year" and (study.index.take, study.index.months) != ("sum", (month,)):
            keys = f"`index: {{take: sum, months: {month}}}`"
            raise ButforError(f"It holds one month a year. Set {keys}.")
        return rain.model_copy(update={"units": f"{rain.units}/day"})
    is_mean = re.search(r"time: mean\W*$", str(stated.get("cell_methods")))
    if is_mean and step == "month" and _is_rain(rain, study):
        raise _unknown_period(rain, "The file holds monthly means, of a day's rain or a month's")
    return rain


def is_stamped_at_end(part: Any, stamped: str | None) -> bool:
    """Whether a total belongs to the day before its date, as raw ERA5-Land's do."""
    time, dates = part["date"].attrs, part.indexes["date"]
    if stamped:
        return stamped == "end"
    methods = part.attrs.get("cell_methods", "")
    is_total = part.attrs.get("GRIB_stepType") == "accum"
    is_reduced = {"bounds", "time_shift"} & set(time) or "time:" in methods
    if is_reduced or not (is_total and time["at_midnight"] and step_of(dates) == "day"):
        return False
    if time["units"].startswith("seconds since 1970") or dates[0].day == 2 or dates[-1].day == 1:
        return True
    raise ButforError(
        f"{part.attrs['file']} has totals dated at midnight. If each is of the day before, as in "
        "ERA5-Land, set `variable.stamped: end`, and otherwise `start`."
    )


def spread_totals(rain: pd.Series, table: pd.DataFrame, order: pd.DataFrame) -> pd.Series:
    """Share a reading that covers several days evenly among them, so that it is no record day.

    Some column then gives their number: it is 1 or blank as a rule, and k where the reading before
    is k days old. `order` has each row's place and `date`.
    """
    dates = order.sort_values(list(order))["date"]
    values = rain[dates.index]
    since = dates[values.notna()].diff().dt.days.reindex(dates.index)
    for name in table if (since > 1).any() else []:
        days = table.loc[dates.index, name]
        days = days if is_numeric_dtype(days) else pd.to_numeric(labels(days), errors="coerce")
        is_long = days.between(2, 99) & values.notna()
        is_rare = 0 < is_long.sum() < (days.fillna(1) == 1).sum()
        if is_rare and (days == since)[is_long].mean() > 0.5:
            shares = values.to_numpy(copy=True)
            numbers = dates.to_numpy("datetime64[D]").astype(int)
            for end, count in zip(np.flatnonzero(is_long), days[is_long].astype(int), strict=True):
                rows = np.arange(max(end - count + 1, 0), end + 1)
                rows = rows[np.isin(numbers[end] - numbers[rows], range(count))]
                shares[rows] = np.nansum(shares[rows]) / count
            return pd.Series(shares, dates.index, name=rain.name).reindex(rain.index)
    return rain
