"""Dates, months, years and seasons, as people write them."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pandas.api.types import is_datetime64_any_dtype
from pydantic import Discriminator, Tag, model_validator

from butfor.messages import refuse_cells
from butfor.schema import Schema, Text
from butfor.tables.values import DECLARE_MISSING, labels, numbers, per_distinct, texts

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
ZONE = r"(:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?) ?(?:Z|UTC|GMT|[A-Z]{1,2}[SD]?T|[+-]\d\d(?::?\d\d)?)$"
_POSITIONS = {"day_first": (2, 1, 0), "month_first": (2, 0, 1), "year_first": (0, 1, 2)}
_JULIAN_DATE = r"2[3-5]\d{5}(?:\.\d+)?"  # the years 1585 to 2406
_YEAR_AND_DAY = rf"^({_YEAR})-?(\d{{3}})$"


class DateParts(Schema):
    """The columns of a date that is split over several. A list gives year, month and day."""

    year: Text
    """The column of years."""
    month: Text | None = None
    """The column of months."""
    day: Text | None = None
    """The column of days of the month. Leave it out for a table of months."""
    day_of_year: Text | None = None
    """The column of days of the year, in place of `month` and `day`."""
    week: Text | None = None
    """The column of ISO weeks, in place of `month` and `day`. A week goes by its Monday."""

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, given: Any) -> Any:
        is_full = isinstance(given, list) and len(given) == 3
        return dict(zip(("year", "month", "day"), given, strict=True)) if is_full else given

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if len(time_columns(self)) != 2 + bool(self.day) or (self.day and not self.month):
            raise ValueError("takes `year` with `month` (and `day`), `day_of_year` or `week`.")
        return self

    def __str__(self) -> str:
        return ", ".join(time_columns(self))


Time = Annotated[
    Annotated[Text, Tag("[column]")] | Annotated[DateParts, Tag("[parts]")],
    Discriminator(lambda v: "[parts]" if isinstance(v, dict | list | DateParts) else "[column]"),
]


def time_columns(time: str | DateParts) -> list[str]:
    return [time] if isinstance(time, str) else list(filter(None, dict(time).values()))


def times_of(
    time: str | DateParts, column: Callable[[str], pd.Series], *, order: DateOrder | None = None
) -> pd.DataFrame:
    """`read_times` for a time in one column or in several. `column` fetches one by name."""
    if isinstance(time, str):
        return read_times(column(time), order=order)
    years = _read_years(column(time.year))
    if time.week:
        return _from_weeks(years, column(time.week))
    months = read_months(column(time.month)) if time.month else None
    name = time.day or time.day_of_year
    if not name:
        return _frame(pd.Series(pd.NaT, index=years.index), years, months)
    days = numbers(column(name))
    dates = _days_of_year(years, days) if months is None else days_of(years, months, days)
    is_given = days.notna() & years.notna() & (months is None or months.notna())
    refuse_cells(
        days,
        is_given & dates.isna(),
        f"is no day of its {'month' if time.day else 'year'}. {DECLARE_MISSING}",
    )
    return _frame(dates, years, dates.dt.month if months is None else months)


def days_of(years: pd.Series, months: pd.Series, days: pd.Series | int) -> pd.Series:
    """Dates from their parts. A gap where one is missing, or where there is no such day."""
    parts = pd.DataFrame({"year": years, "month": months, "day": days}).astype(float)
    parts = parts.where(parts["day"].between(1, 31) & (parts["day"] % 1 == 0))
    return pd.to_datetime(parts, errors="coerce")


def _days_of_year(years: pd.Series, days: pd.Series) -> pd.Series:
    dates = pd.to_datetime(texts(years) + " " + texts(days // 1), format="%Y %j", errors="coerce")
    return dates.where(dates.dt.year == years)


def _from_weeks(years: pd.Series, cells: pd.Series) -> pd.DataFrame:
    weeks = labels(cells).str.replace(r"^.*w", "", regex=True)
    days = texts(years) + " " + weeks.mask(weeks == "99") + " 1"  # Eurostat's unknown week is 99
    mondays = pd.to_datetime(days, format="%G %V %u", errors="coerce")
    why = "is no ISO week of its year. Give the weeks' first days instead."
    refuse_cells(cells, days.notna() & mondays.isna(), why)
    return from_dates(mondays)


def _read_years(values: pd.Series) -> pd.Series:
    text = texts(values)
    refuse_cells(
        values,
        text.notna() & ~text.str.fullmatch(rf"{_YEAR}|\d\d?"),
        f"is not a year. {DECLARE_MISSING}",
    )
    return _with_century(text.astype(float))


def _with_century(years: pd.Series) -> pd.Series:
    """Observations lie in the past, so 68 is 1968."""
    recent = (2000 + years).where(2000 + years <= date.today().year, 1900 + years)
    return years.where(years >= 100, recent)


def read_times(values: pd.Series, *, order: DateOrder | None = None) -> pd.DataFrame:
    """The `date`, `year` and `month` of each value, as far as it gives them.

    A season such as 2008-09 has its first year and no month. Times stay on the clock as written:
    a fire's day and month are local ones.
    """
    if is_datetime64_any_dtype(values):
        return from_dates(values.dt.tz_localize(None))
    if order != "excel" and _all_like(values.astype("str"), rf"{_YEAR}-\d\d-\d\d"):
        with suppress(ValueError):  # the usual form, and the quickest to read
            return from_dates(pd.to_datetime(values.astype("str"), format="%Y-%m-%d"))
    text = texts(values)
    if order == "excel":
        days = pd.to_numeric(text, errors="coerce")
        refuse_cells(text, text.notna() & ~days.between(61, 200_000), "is not an Excel day number.")
        return from_dates(pd.to_datetime(days, unit="D", origin="1899-12-30").dt.round("s"))
    if _all_like(text, _JULIAN_DATE):
        days = pd.to_datetime(text.astype(float), unit="D", origin="julian")
        return from_dates(days.dt.round("s"))
    if _all_like(text, rf"{_YEAR}[-_/ ]?[Ww]\d\d?"):
        return _from_weeks(text.str[:4].astype(float), text)
    if _all_like(text, _YEAR_AND_DAY):
        parts = text.str.extract(_YEAR_AND_DAY).astype(float)
        dates = _days_of_year(parts[0], parts[1])
        refuse_cells(text, text.notna() & dates.isna(), "is not a year and one of its days.")
        return from_dates(dates)
    periods = _periods(text)
    return from_dates(_dates(text, order)) if periods is None else periods


def _all_like(text: pd.Series, pattern: str) -> bool:
    return bool(text.count() and text.dropna().str.fullmatch(pattern).all())


def read_months(values: pd.Series) -> pd.Series:
    """1 to 12, from numbers or English names."""
    text = labels(values)
    refuse_cells(
        values, text.notna() & ~text.isin(_MONTH_NUMBERS), f"is not a month. {DECLARE_MISSING}"
    )
    return text.map(_MONTH_NUMBERS).astype("Int64")


def _frame(dates: pd.Series, years: pd.Series, months: pd.Series | None) -> pd.DataFrame:
    frame = pd.DataFrame({"date": dates, "year": years, "month": months}, index=years.index)
    return frame.astype({"date": "datetime64[us]", "year": "Int64", "month": "Int64"})


def from_dates(dates: pd.Series) -> pd.DataFrame:
    return _frame(dates, dates.dt.year, dates.dt.month)


def _periods(text: pd.Series) -> pd.DataFrame | None:
    """Years, seasons or months; None where the column holds anything else."""
    no_dates = pd.Series(pd.NaT, index=text.index)
    is_year = text.str.fullmatch(_YEAR)
    if (is_year | text.isna()).all():
        return _frame(no_dates, text.astype(float), None)
    compact = text.str.replace(rf"^({_YEAR})(\d\d)$", r"\1-\2", regex=True)
    compact = compact[compact.str.fullmatch(_YEAR_AND_NUMBER)]
    parts = compact.str.extract(_YEAR_AND_NUMBER).astype(float).reindex(text.index)
    year, second = parts[0], parts[1]
    is_period = is_year | year.notna()
    if 2 * is_period.sum() <= text.count():
        return None
    refuse_cells(text, text.notna() & ~is_period, "is not a year or a season, as the others are.")
    is_season = (second == year + 1) | (second == (year + 1) % 100)
    if (is_season | second.isna()).all():
        return _frame(no_dates, year.fillna(text.where(is_year).astype(float)), None)
    if 2 * is_year.sum() > text.count():
        refuse_cells(text, second.notna() & ~is_season, "is not a year, as the others are.")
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
    refuse_cells(
        text,
        text.str.lower().isin(_MONTH_NUMBERS) & text.str.isalpha(),
        "is not a date but a month without a year. butfor tests itself on years that it has not "
        "seen, so every row needs one.",
    )
    spelled = text.str.replace(ZONE, r"\1", regex=True)
    parts = spelled.dropna().drop_duplicates().str.extract(_THREE_NUMBERS).dropna(subset=[0])
    if len(parts):
        iso = _as_iso(parts, order or _evident_order(parts, text))
        spelled = spelled.map(dict(zip(spelled[parts.index], iso, strict=True))).fillna(spelled)
    dates = per_distinct(spelled.astype("str"), lambda each: _parse(each, order))
    refuse_cells(text, text.notna() & dates.isna(), "is not a date, a week, a year or a season.")
    return dates


def _parse(text: pd.Series, order: DateOrder | None) -> pd.Series:
    # The parser would make up what a value lacks, so it sees only those with a year and a month.
    has_year = text.str.contains(r"\d{4}|\d\d?[a-z]*[-/ ,.]+(?:[A-Za-z]+[-/ ,.]+)?\d\d(?: |$)")
    complete = text.str.fullmatch(_YEAR_LEADS) | (text.str.contains(_NAMES_MONTH) & has_year)
    dates = pd.to_datetime(
        text.where(complete),
        format="mixed",
        errors="coerce",
        utc=True,
        yearfirst=order == "year_first",
    )
    # It would read 75 as 2075.
    is_ahead = ~text.str.contains(r"\d{4}") & (dates.dt.year > date.today().year)
    dates = dates.mask(is_ahead, dates - pd.DateOffset(years=100))
    # It would also read 2020-13-01 as 13 January.
    month = text.str.extract(rf"^{_YEAR}[-/.]?(\d\d?)", expand=False).astype(float)
    return dates.dt.tz_localize(None).mask(month > 12)


def _as_iso(parts: pd.DataFrame, order: str) -> pd.Series:
    year, month, day = (parts[position].astype(int) for position in _POSITIONS[order])
    year = _with_century(year)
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
