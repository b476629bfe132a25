"""Dates, months, years and seasons, as people write them."""

from datetime import date
from typing import Literal

import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from butfor.messages import refuse_cells
from butfor.tables.values import labels, per_distinct, texts

DateOrder = Literal["day_first", "month_first", "year_first", "excel"]

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: number
    for number, name in enumerate(_MONTHS.split(), start=1)
    for spelling in (str(number), name, name[:3], name[:4])
}
_YEAR = r"[12]\d{3}"
_YEAR_AND_NUMBER = rf"^({_YEAR}) ?[-/\N{{EN DASH}}] ?(\d{{1,2}}|{_YEAR})$"
_THREE_NUMBERS = r"^(\d{1,2})[-/. ] ?(\d{1,2})[-/. ] ?(\d{4}|\d{2})(?:,?[ T](.*))?$"
_YEAR_LEADS = rf"{_YEAR}(?:[-/.]\d\d?[-/.]\d\d?(?:[ T].*)?|\d{{4}}(?:[ T]?\d\d:?\d\d.*)?)"
_NAMES_MONTH = r"(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_ZONE = r"(:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?) ?(?:Z|UTC|GMT|[A-Z]{1,2}[SD]?T|[+-]\d\d(?::?\d\d)?)$"
_POSITIONS = {"day_first": (2, 1, 0), "month_first": (2, 0, 1), "year_first": (0, 1, 2)}


def read_times(values: pd.Series, *, order: DateOrder | None = None) -> pd.DataFrame:
    """The `date`, `year` and `month` of each value, as far as it gives them.

    A season such as 2008-09 has its first year and no month. Times stay on the clock as written:
    a fire's day and month are local ones.
    """
    if is_datetime64_any_dtype(values):
        return _from_dates(values.dt.tz_localize(None))
    text = texts(values)
    if order == "excel":
        days = pd.to_numeric(text, errors="coerce")
        refuse_cells(text, text.notna() & ~days.between(61, 200_000), "is not an Excel day number.")
        return _from_dates(pd.to_datetime(days, unit="D", origin="1899-12-30").dt.round("s"))
    periods = _periods(text)
    return _from_dates(_dates(text, order)) if periods is None else periods


def read_months(values: pd.Series) -> pd.Series:
    """1 to 12, from numbers or English names."""
    text = labels(values).str.rstrip(".")
    refuse_cells(values, text.notna() & ~text.isin(_MONTH_NUMBERS), "is not a month.")
    return text.map(_MONTH_NUMBERS).astype("Int64")


def _frame(dates: pd.Series, years: pd.Series, months: pd.Series | None) -> pd.DataFrame:
    frame = pd.DataFrame({"date": dates, "year": years, "month": months}, index=years.index)
    return frame.astype({"date": "datetime64[us]", "year": "Int64", "month": "Int64"})


def _from_dates(dates: pd.Series) -> pd.DataFrame:
    return _frame(dates, dates.dt.year, dates.dt.month)


def _periods(text: pd.Series) -> pd.DataFrame | None:
    """Years, seasons or months; None where the column holds anything else."""
    no_dates = pd.Series(pd.NaT, index=text.index)
    is_year = text.str.fullmatch(_YEAR)
    if (is_year | text.isna()).all():
        return _frame(no_dates, text.astype(float), None)
    if not (text.dropna().str.len() <= 11).all():
        return None
    compact = text.str.replace(rf"^({_YEAR})(\d\d)$", r"\1-\2", regex=True)
    parts = compact.str.extract(_YEAR_AND_NUMBER).astype(float)
    year, second = parts[0], parts[1]
    if year.count() + is_year.sum() < text.count():
        return None
    is_season = (second == year + 1) | (second == (year + 1) % 100)
    if (is_season | second.isna()).all():
        return _frame(no_dates, year.fillna(text.where(is_year).astype(float)), None)
    refuse_cells(
        text,
        text.notna() & ~second.between(1, 12),
        "is not a year and month, but the column is not all seasons such as 2008-09 either.",
    )
    return _frame(no_dates, year, second)


def _dates(text: pd.Series, order: DateOrder | None) -> pd.Series:
    refuse_cells(
        text,
        text.str.fullmatch(r"\d{5}(?:\.\d+)?"),
        "is not a date. If it is a spreadsheet's day number, set `dates: excel`.",
    )
    spelled = text.str.replace(_ZONE, r"\1", regex=True)
    parts = spelled.dropna().drop_duplicates().str.extract(_THREE_NUMBERS).dropna(subset=[0])
    if len(parts):
        iso = _as_iso(parts, order or _evident_order(parts, text))
        spelled = spelled.map(dict(zip(spelled[parts.index], iso, strict=True))).fillna(spelled)
    dates = per_distinct(spelled.astype("str"), _parse)
    refuse_cells(text, text.notna() & dates.isna(), "is not a date, a year or a season.")
    return dates


def _parse(text: pd.Series) -> pd.Series:
    # The parser would make up what a value lacks, so it sees only those with a year and a month.
    has_year = text.str.contains(r"\d{4}|\d\d?[a-z]*[-/ ,.]+(?:[A-Za-z]+[-/ ,.]+)?\d\d(?: |$)")
    complete = text.str.fullmatch(_YEAR_LEADS) | (text.str.contains(_NAMES_MONTH) & has_year)
    dates = pd.to_datetime(text.where(complete), format="mixed", errors="coerce", utc=True)
    # It would also read 2020-13-01 as 13 January.
    month = text.str.extract(rf"^{_YEAR}[-/.]?(\d\d?)", expand=False).astype(float)
    return dates.dt.tz_localize(None).mask(month > 12)


def _as_iso(parts: pd.DataFrame, order: str) -> pd.Series:
    year, month, day = (parts[position].astype(int) for position in _POSITIONS[order])
    # Observations lie in the past, so 68 is 1968.
    recent = (2000 + year).where(2000 + year <= date.today().year, 1900 + year)
    year = year.where(year >= 100, recent)
    days = year.map("{:04}".format) + month.map("-{:02}".format) + day.map("-{:02}".format)
    return (days + " " + parts[3].fillna("")).str.strip()


def _evident_order(parts: pd.DataFrame, text: pd.Series) -> str:
    """The one order of day, month and year that the whole column allows."""
    first, second, third = (parts[position].astype(int) for position in range(3))
    values = text[parts.index]
    # Days take more values than two-digit years do.
    if third.between(1, 31).all() and second.max() <= 12 and third.nunique() > first.nunique():
        refuse_cells(
            values,
            first != third,
            "could start with its year. Set `dates` to year_first, day_first or month_first.",
        )
    if first.max() > 12:
        refuse_cells(
            values, second > 12, "has its month first, but other dates have the day first."
        )
        return "day_first"
    if second.max() <= 12:
        refuse_cells(
            values,
            first != second,
            "could have its day or its month first, and no other date settles it. "
            "Set `dates: day_first` or `dates: month_first`.",
        )
    return "month_first"
