"""A first study file for a weather record, with what the file cannot tell marked to fill in."""

import re
from pathlib import Path

import pandas as pd

from butfor.schema import FILL_IN
from butfor.sources.netcdf import is_netcdf, opened
from butfor.study import guesses
from butfor.study.draft import CITED, file_lines, scalar, time_lines
from butfor.tables.reading import ReadOptions, read_table
from butfor.tables.times import times_of

_TEMPLATE = """\
# Fill in every marked value, and check the rest: it is guessed from the table.
# butfor's docs/reference/study-extremes.md describes every key.
study:
  kind: extremes
  title: {title}
{cited}
{reading}
  hazard: {hazard}
  variable: {variable}
  # To name it in the report, add a label there, such as `label: rainfall`.

  # One number a year: the most extreme run of days in a season. Yearly extremes need no index.
  # A season may span the new year, and then goes by the year in which it ends.
  # index: {{days: 3, months: {months}}}

  # Or {{value: X}}; or {{at_least: X}}, to count days. X is in the variable's units.
  event:
    year: {mark}

  worlds:
    preindustrial: {{}}  # without human-induced warming
    # two_degrees: {{global_warming: 2}}  # K above 1850-1900
"""
_VARIABLES = {"heat": "temperature", "cold": "temperature", "precipitation": "precipitation"}
_LOWS = r"(?i)min|^tn|tmmn"
_DATA_SETS = r"(?i)data_?set|source|product"
_POSITIONS = {"latitude": r"(?i)lat(itude)?", "longitude": r"(?i)lon(g|gitude)?"}


def draft_file(path: Path, written: str, options: ReadOptions) -> str:
    """The text of `conf/<study>/parameters.yml`. `parse` refuses it until it is filled in."""
    is_grid = is_netcdf(path)
    lines, found = _of_grid(path, written) if is_grid else _of_table(path, written, options)
    hazard = f"{FILL_IN}  # heat, cold, precipitation, drought or fire_weather"
    choices = [f"  # For {name}: {keys}" for name, keys in found.items()]
    variable = "\n".join([f"{{column: {FILL_IN}, units: {FILL_IN}}}", *choices])
    if len(found) == 1 and not is_grid:
        ((hazard, variable),) = found.items()
    return _TEMPLATE.format(
        mark=FILL_IN,
        cited=CITED,
        title=scalar(path.name.split(".")[0] or "Untitled study"),
        reading="\n".join(lines),
        hazard=hazard,
        variable=variable,
        months=[12, 1, 2] if hazard == "cold" else [6, 7, 8],
    )


def _of_table(path: Path, written: str, options: ReadOptions) -> tuple[list[str], dict[str, str]]:
    options = guesses.guess_sheet(path, options)
    table = read_table(path, options=options).rename(columns=str)
    codes = guesses.guess_missing(table)
    table = guesses.without_codes(table, codes)
    times = guesses.time_candidates(table)
    series = _series_lines(table, times[0]) if len(times) == 1 else []
    return [file_lines(written, options, codes), time_lines(times), *series], _variables(table)


def _of_grid(path: Path, written: str) -> tuple[list[str], dict[str, str]]:
    lines = [
        f"  table: {scalar(written)}",
        "  # box: {south: 45, north: 52, west: -123, east: -119}  # or shape: FILE.geojson",
    ]
    with opened([path], dated=False) as fields:
        stated = {name: each.attrs.get("units") for name, each in fields if "date" in each.dims}
    return lines, {
        scalar(name): f"{{column: {scalar(name)}, units: {scalar(units or FILL_IN)}}}"
        for name, units in stated.items()
    }


def _variables(table: pd.DataFrame) -> dict[str, str]:
    """The `variable` for each hazard that some column could serve."""
    found, lows = {}, [name for name in table if re.search(_LOWS, name)]
    for hazard, variable in _VARIABLES.items():
        columns = table[lows] if hazard == "cold" else table.drop(columns=lows)
        if guess := guesses.guess_reading(columns, variable):
            units, *others = guess.units
            note = f"  # {' or '.join(guess.units)}" if others else ""
            column, units = scalar(guess.columns[0]), FILL_IN if others else units
            found[hazard] = f"{{column: {column}, units: {units}}}{note}"
    return found


def _series_lines(table: pd.DataFrame, time: guesses.TimeGuess) -> list[str]:
    """Where times repeat, the column that tells the series apart."""
    times = times_of(time.time, table.get, order=next(iter(time.dates), None)).dropna(how="all")
    if times.duplicated().mean() < 0.2:
        return []
    labels = [name for name in table if 1 < table[name].nunique() <= len(table) / 10]
    apart = [name for name in labels if not times.assign(series=table[name]).duplicated().any()]
    if not apart:
        return [f"  id: {FILL_IN}  # times repeat: name the stations' column, or use `by`"]
    if re.search(_DATA_SETS, apart[0]):
        return [f"  by: {scalar(apart[0])}  # data sets, side by side"]
    lines = [f"  id: {scalar(apart[0])}  # stations, which are averaged and mapped"]
    axes = {k: name for k, like in _POSITIONS.items() for name in table if re.fullmatch(like, name)}
    if len(axes) == 2:
        lines.append(f"  coordinates: {{{', '.join(map(': '.join, axes.items()))}}}")
    return lines
