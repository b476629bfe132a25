"""A first study file for a table of dates, deaths and temperatures."""

import re
from pathlib import Path

import pandas as pd

from butfor.schema import FILL_IN
from butfor.study import guesses
from butfor.study.draft import CITED, file_lines, reading_lines, scalar, time_lines
from butfor.study.hazards import names_deaths
from butfor.tables.reading import ReadOptions, read_table

_TEMPLATE = """\
# Fill in every marked value, and check the rest: it is guessed from the table.
# butfor's docs/tutorials/deaths.md goes through such a study.
study:
  kind: deaths
  title: {title}
{cited}
  hazard: heat  # or cold, to lead the report with that
  region: {mark}  # the IPCC reference region, such as WNA, MED or NEU
{file}
{time}
  outcome:
    column: {deaths}
    kind: count
    units: deaths
  weather:
{weather}
  {places}  # the column of places, which are pooled
  # by: COLUMN  # groups that share a day, such as ages
  # fit: {{until: 2019}}  # learn the curve from these years alone
  episodes:
    # summer: {{from: 2003-06-01, to: 2003-08-31}}
  worlds:
    preindustrial: {{}}  # each day loses the human-induced warming of its year and month
"""


def draft_file(path: Path, path_as_written: str, options: ReadOptions) -> str:
    options = guesses.guess_sheet(path, options)
    table = read_table(path, options=options).rename(columns=str)
    codes = guesses.guess_missing(table)
    table = guesses.without_codes(table, codes)
    # The field's curves are of the day's mean, so that comes before its extremes.
    means = table[[name for name in table if not re.search("max|min|^t[xn]", name.casefold())]]
    temperature = guesses.guess_reading(means, "temperature")
    temperature = temperature or guesses.guess_reading(table, "temperature")
    times = guesses.time_candidates(table)
    taken = {name for guess in (*times, temperature) if guess for name in guess.columns}
    numbers = table.drop(columns=list(taken)).select_dtypes("number")
    counts = [name for name, values in numbers.items() if (values.dropna() % 1 == 0).all()]
    deaths = [name for name in counts if names_deaths(name)]
    place = temperature and times and _place(table, times[0].columns, temperature.columns[0])
    return _TEMPLATE.format(
        mark=FILL_IN,
        cited=CITED,
        title=scalar(Path(path_as_written).name.split(".")[0] or "Untitled study"),
        file=file_lines(path_as_written, options, codes),
        time=time_lines(times),
        deaths=scalar(deaths[0])
        if len(deaths) == 1
        else f"{FILL_IN}  # {' or '.join(map(scalar, deaths or counts))}",
        weather=reading_lines(table, "temperature", temperature, indent="    "),
        places=f"daily: {{by: {scalar(place)}}}" if place else "# daily: {by: COLUMN}",
    )


def _place(table: pd.DataFrame, time: list[str], temperature: str) -> str | None:
    """The column with fewest levels that leaves each day one temperature, if it has several."""

    def settles(names: list[str]) -> bool:
        return bool(table.groupby([*time, *names])[temperature].nunique().max() <= 1)

    others = table.drop(columns=[*time, temperature]).nunique().sort_values(kind="stable").index
    return None if settles([]) else next((name for name in others if settles([name])), None)
