"""Station archives' own layouts, as a row for each day or month. Values keep their units."""

from typing import TextIO

import pandas as pd
from pandas.api.types import is_integer_dtype

from butfor.errors import ButforError
from butfor.tables.limits import check_size
from butfor.tables.times import days_of

_DLY_LINE = r"[\w-]{11}\d{6}\w{4}(?:[ \d-]{4}\d...){31}"
_DLY_WIDTH = 269
_GHCN_GAP = -9999


def read_dly(file: TextIO) -> pd.DataFrame:
    """GHCN-Daily: a line for each month and element, with a value and three flags for each day."""
    lines = pd.Series(file.read().splitlines(), dtype="str").str.rstrip()
    lines = lines[lines != ""].str.ljust(_DLY_WIDTH)
    check_size(rows=len(lines))
    if len(bad := lines.index[~lines.str.fullmatch(_DLY_LINE)]):
        raise ButforError(f"Line {bad[0] + 1} is not in GHCN-Daily's fixed-width layout.")
    year, month = lines.str[11:15].astype(int), lines.str[15:17].astype(int)
    keys = pd.DataFrame({"station": lines.str[:11], "element": lines.str[17:21]})
    days = (
        keys.assign(
            date=days_of(year, month, day),
            value=lines.str[at : at + 5].astype(int),
            failed=lines.str[at + 6] != " ",
        )
        for day, at in enumerate(range(21, _DLY_WIDTH, 8), start=1)
    )
    return _by_element(pd.concat(days).dropna(subset="date"))


def from_station_layout(table: pd.DataFrame) -> pd.DataFrame:
    """A table without a header, rearranged if its values show it to be one of these layouts."""
    columns = [table[name] for name in table]
    if len(columns) == 8 and _is_ghcn(*columns[:3]):
        station, date, element, value, _, flag = columns[:6]
        long = {"station": station, "element": element, "value": value, "failed": flag.notna()}
        return _by_element(
            pd.DataFrame(long).assign(date=pd.to_datetime(date.astype("str"), format="%Y%m%d"))
        )
    if len(columns) == 14 and all(map(is_integer_dtype, columns[:2])):
        return _from_day_by_month(table) if set(columns[1]) == set(range(1, 32)) else table
    if len(columns) == 13 and columns[0].is_unique and columns[0].isin(range(1600, 2400)).all():
        return _from_year_by_month(table)
    return table


def without_failed(table: pd.DataFrame) -> pd.DataFrame:
    """GHCN-Daily with a header. Each value has flags, of which the second is a failed check."""
    if {"DATA_VALUE", "Q_FLAG"} <= set(table):
        table["DATA_VALUE"] = table["DATA_VALUE"].mask(table["Q_FLAG"].notna())
    if "DATE" in table and (table["DATE"].astype("str").str.len() > len("2020-01")).all():
        for name in (name for name in table if f"{name}_ATTRIBUTES" in table):
            failed = table[f"{name}_ATTRIBUTES"].astype("str").str.match(r"[^,]?,[A-Z],")
            table[name] = table[name].mask(failed)
    return table


def _is_ghcn(station: pd.Series, date: pd.Series, element: pd.Series) -> bool:
    patterns = [(station, r"[A-Z]{2}[\w-]{9}"), (date, r"\d{8}"), (element, r"[A-Z]\w{3}")]
    return all(values.astype("str").str.fullmatch(each).all() for values, each in patterns)


def _by_element(long: pd.DataFrame) -> pd.DataFrame:
    """A column for each element. A value that failed NOAA's quality checks is a gap."""
    value = long["value"].mask(long["failed"] | (long["value"] == _GHCN_GAP)).astype(float)
    wide = long.assign(value=value).pivot(
        index=["station", "date"], columns="element", values="value"
    )
    return wide.rename_axis(columns=None).reset_index()


def _from_day_by_month(grid: pd.DataFrame) -> pd.DataFrame:
    """The older HadCET: a year, a day of the month, and a value for each month."""
    named = grid.set_axis(["year", "day", *range(1, 13)], axis=1)
    long = named.melt(["year", "day"], var_name="month")
    long["date"] = days_of(long["year"], long["month"], long["day"])
    return long[["date", "value"]].dropna(subset="date").sort_values("date", ignore_index=True)


def _from_year_by_month(grid: pd.DataFrame) -> pd.DataFrame:
    """Climate Explorer's monthly series: a year, and a value for each month."""
    long = grid.set_axis(["year", *range(1, 13)], axis=1).melt("year", var_name="month")
    return long.astype({"month": int}).sort_values(["year", "month"], ignore_index=True)
