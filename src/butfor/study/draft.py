"""A first study file for a table, with what the table cannot tell marked to fill in."""

import json
import re
from pathlib import Path

import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from butfor.errors import ButforError
from butfor.messages import listed, shown
from butfor.schema import FILL_IN
from butfor.tables.headers import header_key
from butfor.tables.limits import MAX_LEVELS
from butfor.tables.times import DateOrder, read_times
from butfor.tables.units import Deficit, RelativeHumidity, Temperature
from butfor.tables.values import labels

# What such columns are usually called, as patterns on `header_key`.
_TIME_NAMES = (r"date|(^|_)time", r"(^|_)(year|yr|season)($|_)")
_TEMPERATURE_NAME = r"(?!.*dew)((.*_)?temp.*|t2m?|tas(max)?|t_?(max|mean|air)(_.*)?|t)$"
_HUMIDITY_NAMES = {
    "relative_humidity": r"(?!.*specific)(.*humid.*|(.*_)?(rh|hurs)(_.*)?)$",
    "dew_point": r".*dew|(td|d2m)$",
    "vpd": r".*vpd",
}
_UNITS = {
    "temperature": Temperature.known_units,
    "relative_humidity": RelativeHumidity.known_units,
    "dew_point": Temperature.known_units,
    "vpd": Deficit.known_units,
}
_YAML_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}

_TEMPLATE = """\
# Fill in every marked value, and check the rest: it is guessed from the table's headers.
# butfor's docs/study-file.md describes every key.
study:
  title: {title}
  hazard: {mark}  # wildfire, or another hazard that temperature drives
  table: {path}
  # missing: [-9999]  # codes that stand for a gap
{id}
{time}
  # year: COLUMN  # overrides the year of `time`
  # cluster: COLUMN  # rows that share it (a day, a fire) are not independent

  # Which rows are events? Use above, at_least, below, at_most or equals. For a column of yes/no
  # or 1/0, delete the second line.
  event:
    column: {mark}
    above: {mark}

  # The columns that a warming changes. There may also be other_temperatures, fuel_moisture, and
  # humidity as relative_humidity, dew_point, vpd, or mixing_ratio with pressure.
  weather:
{weather}

  # Uncomment what is known before the event. Anything recorded afterwards leaks the outcome.
  predictors:
{predictors}
  # Uncomment the predictors that are categories.
  categorical:
{categorical}

  worlds:
    preindustrial:
      # K from the table's years to this world, negative for a cooler one: one number, or
      # twelve (January to December) in brackets.
      warming: {mark}
      # range: [LOW, HIGH]  # the climate models' ends, as multiples of that warming
"""


def draft_study(table: pd.DataFrame, path_as_written: str) -> str:
    """The text of `conf/<study>/parameters.yml`. `parse` refuses it until it is filled in."""
    table = table.rename(columns=str)
    numeric = [name for name in table if is_numeric_dtype(table[name])]
    time, row_id = _time_column(table), _id_column(table)
    temperature = _first_match(numeric, _TEMPERATURE_NAME)
    weather = {"temperature": temperature} | _humidity_column(numeric)
    others = [name for name in table if name not in (time, row_id, *weather.values())]
    sure = [temperature, *([weather.get("vpd", "vpd")] if len(weather) > 1 else [])]
    categorical = [name for name in others if name not in numeric]
    return _TEMPLATE.format(
        mark=FILL_IN,
        title=_scalar(Path(path_as_written).name.split(".")[0] or "Untitled study"),
        path=_scalar(path_as_written),
        id=f"  id: {_scalar(row_id)}" if row_id else "  # id: [COLUMN]  # what identifies a row",
        time=_time_lines(table, time),
        weather=_weather_lines(table, weather),
        predictors="\n".join(
            [f"    - {_scalar(name)}" for name in sure]
            + [f"    # - {_scalar(name)}  # {_summary(table[name])}" for name in others]
        ),
        categorical="\n".join(
            f"    # - {_scalar(name)}"
            for name in categorical
            if table[name].nunique() <= MAX_LEVELS
        ),
    )


def _scalar(name: str | None) -> str:
    """A name that YAML reads back as written, and in which Kedro resolves nothing."""
    if name is None:
        return FILL_IN
    if re.fullmatch(r"[A-Za-z][\w/.-]*", name) and name.lower() not in _YAML_WORDS:
        return name
    return json.dumps(name.replace("${", r"\${"), ensure_ascii=not name.isprintable())


def _summary(values: pd.Series) -> str:
    gaps = f"; {values.isna().sum():,} gaps" if values.hasnans else ""
    if is_numeric_dtype(values) and values.count():
        return f"{shown(values.min())} to {shown(values.max())}{gaps}"
    return listed(values.value_counts().index, most=3) + gaps


def _first_match(names: list[str], pattern: str) -> str | None:
    return next((name for name in names if re.match(pattern, header_key(name))), None)


def _humidity_column(numeric: list[str]) -> dict[str, str | None]:
    for measure, pattern in _HUMIDITY_NAMES.items():
        if name := _first_match(numeric, pattern):
            return {measure: name}
    return {}


def _time_column(table: pd.DataFrame) -> str | None:
    named = [name for each in _TIME_NAMES for name in table if re.search(each, header_key(name))]
    unnamed = [name for name in table if not is_numeric_dtype(table[name])]
    for name in named + unnamed:
        sample = table[name].dropna().head(100)
        if len(sample) and (_reads(sample, "day_first") or _reads(sample, "month_first")):
            return str(name)
    return None


def _reads(values: pd.Series, order: DateOrder | None = None) -> bool:
    try:
        read_times(values, order=order)
    except ButforError:
        return False
    return True


def _id_column(table: pd.DataFrame) -> str | None:
    for name in table:
        values = table[name]
        is_named_so = re.search(r"(^|_)id$", header_key(name)) and not is_float_dtype(values)
        if is_named_so and labels(values).nunique() == len(values):
            return str(name)
    return None


def _time_lines(table: pd.DataFrame, time: str | None) -> str:
    lines = f"  time: {_scalar(time)}  # dates, years, or seasons such as 2008-09"
    if time and not _reads(table[time]):
        lines += f"\n  dates: {FILL_IN}  # day_first or month_first"
    return lines


def _weather_lines(table: pd.DataFrame, weather: dict[str, str | None]) -> str:
    lines = []
    for key, name in weather.items():
        units = " or ".join(_UNITS[key])
        seen = f"; the column holds {_summary(table[name])}" if name else ""
        lines += [
            f"    {key}:",
            f"      column: {_scalar(name)}",
            f"      units: {FILL_IN}  # {units}{seen}",
        ]
    return "\n".join(lines)
