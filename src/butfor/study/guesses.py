"""What a table's names and values suggest about it. A guess is None unless both agree."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from butfor.errors import ButforError
from butfor.study.zones import clock_of, is_in_utc
from butfor.tables.headers import header_key, header_words, stated_units
from butfor.tables.reading import ReadOptions, read_table, sheets_of
from butfor.tables.times import DateOrder, DateParts, read_months, time_columns, times_of
from butfor.tables.units import Deficit, Precipitation, Reading, RelativeHumidity, Temperature
from butfor.tables.values import blank_out, is_fill_value, labels

# Patterns on a header's words, as `header_words` joins them.
_ID = r"(.*_)?id"
_TIME = r"date|datum|fecha|yyyymm|^time$|(^|_)(timestamp|data|jour|day|year|yr|season)($|_)"
_START = r"^date$|start|discover|ignit|alarm|(^|_)(rep|report|reported|fire)_date"
_AFTERMATH = r"cont|(^|_)(out|end|ex|uc|bh)(_|$)|exting|attk|updat|modif|creat|edit|load"
_PARTS = {
    "week": r"(iso_?)?week|woy",
    "year": r"(fire_)?(year|yr|yyyy|yy|jahr|ano|año|année|annee)",
    "month": r"month|mon|mo|mm|mth|monat|mes|mois",
    "day": r"day|dy|dd|tag|dia|día|jour",
    "day_of_year": r"(discovery_)?doy|day_of_year|yday|jday|julian_day",
}
_NOT_A_READING = r"^(q|qn)_|flag|quality|attributes|accumulation|period|anom|count|hour"
_NOT_AIR = r"(?!.*(dew|soil|sea_|water|bright|wet_?bulb|ground|grass|apparent|wind|range))"
_TEMPERATURE = r"(.*_)?(temp|temperatur[ae]?|air_?t)(_.*)?|(t|t2m?|tas|tair|tmp|t_(sfc|air))"


@dataclass(frozen=True)
class Variable:
    reading: type[Reading]
    names: tuple[str, ...]
    """The best first."""


VARIABLES = {
    "temperature": Variable(
        Temperature,
        (
            rf"{_NOT_AIR}((?=.*max).*temp.*|(t|t2m|tas)_?max(_.*)?|tx[kx]?|tx\d+x|tmmx)",
            rf"{_NOT_AIR}(?!.*min)({_TEMPERATURE}(_.*)?|t_?(mean|avg)(_.*)?|tg|tmk|mean_?temp.*)",
            rf"{_NOT_AIR}(.*temp(eratur.*|_.*)?|(t|t2m|tas)_?min(_.*)?|tn[kn]?|tmmn)",
        ),
    ),
    "relative_humidity": Variable(
        RelativeHumidity,
        (r"un|ug|upm|hu", r"(?!.*(specific|absolute))(.*humid.*|(.*_)?(rh(2m)?|relh|hurs)(_.*)?)"),
    ),
    "dew_point": Variable(Temperature, (r".*dew.*|td|d2m",)),
    "vpd": Variable(Deficit, (r".*vpd.*",)),
    # KNMI's RH is rain, and only its values tell it from a humidity.
    "precipitation": Variable(
        Precipitation, (r".*(precip|prcp|rain).*|prec(tot.*)?|pr|rr|rsk|tp|ppt|rx\d+day", r"rh")
    ),
}


@dataclass(frozen=True)
class TimeGuess:
    time: str | DateParts
    dates: tuple[DateOrder, ...]
    """The settings of `dates` to choose from. Empty where the column needs none."""
    gaps: int
    in_utc: bool
    month: str | None
    """A column of months, where the time has none."""

    @property
    def columns(self) -> list[str]:
        return [*time_columns(self.time), *filter(None, [self.month])]


@dataclass(frozen=True)
class ReadingGuess:
    columns: list[str]
    """One, or two that fill each other's gaps."""
    units: list[str]
    """Those in which its values are weather. Only a single one is a guess."""


def guess_sheet(path: Path, options: ReadOptions) -> ReadOptions:
    """The options, with a sheet if a workbook has several and only one of them has times."""
    sheets = sheets_of(path)
    if options.sheet or len(sheets) < 2:
        return options
    choices = [options.model_copy(update={"sheet": sheet}) for sheet in sheets]
    dated = [choice for choice in choices if _has_times(path, choice)]
    return dated[0] if len(dated) == 1 else options


def _has_times(path: Path, options: ReadOptions) -> bool:
    try:
        return bool(time_candidates(read_table(path, options=options)))
    except ButforError:
        return False


def guess_missing(table: pd.DataFrame) -> list[float]:
    """The codes that look like a fill value in every column that holds them."""
    codes, real = set(), set()
    numeric = table.select_dtypes("number")
    for name in numeric.columns.drop(_matching(list(numeric), _ID)):
        codes |= set(numeric[name][is_fill_value(numeric[name])])
    for name in numeric:
        values = numeric[name]
        real |= set(values[values.isin(codes) & ~is_fill_value(values)])
    return sorted(float(f"{code:.7g}") for code in codes - real)


def without_codes(table: pd.DataFrame, codes: list[float]) -> pd.DataFrame:
    """The table that the other guesses should see."""
    return table.assign(
        **{name: blank_out(table[name], codes) for name in table.select_dtypes("number")}
    )


def guess_id(table: pd.DataFrame) -> str | None:
    for name in table:
        values = table[name]
        is_named_so = re.fullmatch(_ID, header_key(name)) and not is_float_dtype(values)
        if is_named_so and labels(values).nunique() == len(values):
            return str(name)
    return None


def time_candidates(table: pd.DataFrame) -> list[TimeGuess]:
    """The best that differ from each other: nearly the fullest, the finest, and named as starts."""
    tried = {time: _tried(table, time) for time in _time_forms(table)}
    found = list(filter(None, tried.values()))
    fullest = max((times["year"].count() for _, times in found), default=0)
    found = [
        each for each in found if each[1]["year"].count() >= max(0.9 * fullest, len(table) / 2)
    ]

    def merit(guess: TimeGuess, times: pd.DataFrame) -> tuple[bool, ...]:
        name = header_words(guess.columns[0])
        is_late, is_start = (bool(re.search(each, name)) for each in (_AFTERMATH, _START))
        return not is_late, bool(times["date"].count()), bool(times["month"].count()), is_start

    top = max((merit(*each) for each in found), default=None)
    best = [each for each in found if merit(*each) == top]

    # A few bad cells in a date are no reason to settle for its year.
    unread = [time for time in tried if not tried[time] and _is_meant_as_date(table, time)]
    if best and unread and not best[0][1]["date"].count():
        return []

    def differs(times: pd.DataFrame) -> bool:
        ours, theirs = (t.assign(date=t["date"].dt.normalize()) for t in (best[0][1], times))
        return len(ours.compare(theirs)) > len(table) / 10

    return [guess for n, (guess, times) in enumerate(best) if n == 0 or differs(times)]


def _is_meant_as_date(table: pd.DataFrame, time: str | DateParts) -> bool:
    if isinstance(time, str):
        return bool("date" in header_words(time) and table[time].notna().mean() >= 0.5)
    return time.day is None or is_numeric_dtype(table[time.day])  # not a weekday


def _month_column(table: pd.DataFrame) -> str | None:
    for name in _matching(list(table), _PARTS["month"]):
        with suppress(ButforError):
            return name if read_months(table[name]).count() else None
    return None


def _time_forms(table: pd.DataFrame) -> Iterator[str | DateParts]:
    names = list(table)
    is_unnamed = names[0] == "column_1" and "column_2" in names
    for name in names:
        values = table[name].dropna()
        # Elevations can look like years, and codes like anything, but not like yyyymmdd throughout.
        if is_numeric_dtype(values):
            is_evident = values.between(1e7, 3e7).all()
        else:
            is_evident = values.head(100).astype("str").str.contains(r"\d\d").any()
        if is_evident or re.search(_TIME, header_words(name)) or (is_unnamed and name == names[0]):
            yield name
    parts = {part: _matching(names, pattern) for part, pattern in _PARTS.items()}
    if is_unnamed:  # a count could pass for a month, but would not tell a year's rows apart
        keys = table.iloc[:, : min(3, len(names) - 1)]
        is_monthly = not keys.duplicated().any() and not keys.iloc[:, 0].is_unique
        parts = {"year": names[:1], "month": names[1:2] * is_monthly, "day": names[2:-1][:1]}
    elif not parts["month"]:
        parts["day_of_year"] += [day for day in parts["day"] if table[day].nunique() > 31]
    for form in (
        ("year", "month", "day"),
        ("year", "day_of_year"),
        ("year", "month"),
        ("year", "week"),
    ):
        if all(parts.get(part) for part in form):
            yield DateParts(**{part: parts[part][0] for part in form})


def _tried(table: pd.DataFrame, time: str | DateParts) -> tuple[TimeGuess, pd.DataFrame] | None:
    orders: list[DateOrder | None] = [None, "day_first", "month_first", "year_first"]
    if isinstance(time, str) and "date" in header_words(time) and is_numeric_dtype(table[time]):
        orders = [None, "excel"] if table[time].min() >= 10_000 else [None]
    readable = {}
    for order in orders:
        try:
            times_of(time, table.head(100).get, order=order)  # most columns fail at once
            readable[order] = times_of(time, table.get, order=order)
        except ButforError:
            continue
        if order is None:
            break
    if not readable:
        return None
    times = next(iter(readable.values()))
    in_utc = isinstance(time, str) and bool(
        clock_of(table, time) or is_in_utc(table[time], times["date"])
    )
    gaps = int(times["year"].isna().sum())
    month = None if times["month"].count() else _month_column(table)
    return TimeGuess(time, tuple(filter(None, readable)), gaps, in_utc, month), times


def guess_reading(table: pd.DataFrame, variable: str) -> ReadingGuess | None:
    """The column of one of `VARIABLES`: well named, mostly filled, and plausible in some unit."""
    numeric = [
        n for n in table.select_dtypes("number") if not re.search(_NOT_A_READING, header_words(n))
    ]
    named = [name for each in VARIABLES[variable].names for name in _matching(numeric, each)]
    units = {name: possible_units(table[name], variable) for name in named}
    plausible = [name for name in units if units[name]]
    for name in plausible:
        filled = table[name].notna()
        for other in plausible:
            is_rest = not (filled & table[other].notna()).any() and units[other] == units[name]
            if is_rest and header_words(other).startswith(header_words(name)) | header_words(
                name
            ).startswith(header_words(other)):
                return ReadingGuess([name, other], units[name])
        if filled.mean() >= 0.5:
            return ReadingGuess([name], units[name])
    return None


def possible_units(values: pd.Series, variable: str) -> list[str]:
    """The units in which a column could be this variable, narrowed by any that its header gives."""
    values, reading = values.dropna(), VARIABLES[variable].reading
    if values.nunique() < min(4, max(len(values), 2)):
        return []
    standard = next(iter(reading.known_units))
    is_whole = bool((values % 1 == 0).all())
    choices = [
        *reading.known_units,
        *[f"0.1 {standard}"] * (is_whole and variable != "relative_humidity"),
    ]
    fitting = []
    for units in choices:
        unit = reading(column=variable, units=units).unit
        converted = (values - unit.zero) * unit.size
        if _is_weather(converted, variable) and converted.between(*reading.bounds).mean() > 0.99:
            fitting.append(units)
    stated = stated_units(str(values.name))
    return [units for units in fitting if units in stated] or fitting


def _is_weather(values: pd.Series, variable: str) -> bool:
    if variable == "relative_humidity":  # unlike rain, which is often 0
        return bool(values.median() >= 10 and (values <= 0).mean() < 0.05)
    if variable == "precipitation":
        return bool(header_words(values.name) != "rh" or (values <= 0).mean() >= 0.05)
    if variable == "vpd":
        return bool(values.max() > 0.3)
    return bool(values.quantile(0.9) < 53 and values.quantile(0.95) > -30 and values.std() > 0.3)


def _matching(names: list[str], pattern: str) -> list[str]:
    return [name for name in names if re.fullmatch(pattern, header_words(name))]
