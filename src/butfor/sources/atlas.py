"""Warming by climate model and month, from the IPCC WGI Atlas's regional series.

Source: Iturbide et al. (2022), doi:10.1038/s41597-022-01739-y.
"""

import re
from pathlib import Path

import pandas as pd

from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.messages import about, listed
from butfor.study.events import Study
from butfor.study.worlds import LAST_HISTORICAL_YEAR, AtlasWarming
from butfor.tables.headers import column
from butfor.tables.times import read_times
from butfor.tables.values import numbers, refuse_fill_values

_FILE_NAME = re.compile(r"CMIP6_(?P<model>.+)_(?P<experiment>[^_]+)_(?P<run>r\d\w+)\.csv")
_YEARS_SHORT = 2  # some runs end in 2098 or 2099


def atlas_files(warming: AtlasWarming, root: Path) -> dict[str, dict[str, Path]]:
    """By model and experiment, the files of every model that ran all the experiments needed."""
    needed = {
        *_experiments(warming.baseline, warming.baseline_scenario),
        *_experiments(warming.period, warming.scenario),
    }
    runs: dict[tuple[str, str], dict[str, Path]] = {}
    for path in sorted((root / warming.atlas).glob("*.csv")):
        if (name := _FILE_NAME.fullmatch(path.name)) and name["experiment"] in needed:
            runs.setdefault((name["model"], name["run"]), {})[name["experiment"]] = path
    models: dict[str, dict[str, Path]] = {}
    for (model, _), files in runs.items():
        if set(files) == needed:
            models.setdefault(model, files)  # one run each, so that models weigh the same
    if not models:
        raise ButforError(
            f"{warming.atlas} has no climate model with files for {' and '.join(sorted(needed))}, "
            "named like CMIP6_MIROC6_historical_r1i1p1f1.csv. They are in the GitHub repository "
            "IPCC-WG1/Atlas."
        )
    return models


def read_atlas_warming(warming: AtlasWarming, root: Path) -> pd.DataFrame:
    """`model`, `month` and `warming`: the month's mean over the period minus the baseline's.

    A model whose series lack those years is left out, as several skip 1901-1949. The `note`,
    which every row has, names the models for the report.
    """
    changes, lacking = {}, {}
    for model, files in atlas_files(warming, root).items():
        series = {name: _read_series(path, warming.region) for name, path in files.items()}
        try:
            period = _monthly_means(series, warming.period, warming.scenario)
            baseline = _monthly_means(series, warming.baseline, warming.baseline_scenario)
            changes[model] = period - baseline
        except ButforError as error:
            lacking[model] = f"Climate model {model}: {error}"
    if not changes:
        raise ButforError(f"No climate model has the years. {next(iter(lacking.values()))}")
    note = f"Climate models used: {listed(changes, most=len(changes))}."
    if lacking:
        note += f" Left out for lack of years: {listed(lacking, most=len(lacking))}."
    return (
        pd.concat(changes, names=["model", "month"])
        .rename("warming")
        .reset_index()
        .astype({"month": int})
        .assign(note=note)
    )


def models_named(study: Study, tables: Frames) -> dict[str, str]:
    """By world, which of the Atlas's models its warming rests on. Any other world has no words."""
    notes = {
        name: tables[name].get("note", [""])[0]
        for name, world in study.worlds.items()
        if isinstance(world.warming, AtlasWarming)
    }
    return dict.fromkeys(study.worlds, "") | notes


def _experiments(years: tuple[int, int], scenario: str | None) -> dict[str, tuple[int, int]]:
    """The years that each experiment contributes."""
    first, last = years
    spans = {
        "historical": (first, min(last, LAST_HISTORICAL_YEAR)),
        re.sub(r"\W", "", (scenario or "").lower()): (max(first, LAST_HISTORICAL_YEAR + 1), last),
    }
    return {name: span for name, span in spans.items() if span[0] <= span[1]}


def _read_series(path: Path, region: str) -> pd.DataFrame:
    with about(path.name):
        # The Atlas gives its files of precipitation, and those of the sea, the same names.
        content = path.read_bytes()
        if re.search(rb"#Variable: *(?!tas)\w", content):
            raise ButforError("This file holds another variable than temperature (tas).")
        if re.search(rb"#Area:.*sea", content):
            raise ButforError(
                "This file's means include the sea, which warms less than land. Use those marked "
                "`#Area: land only`, from the Atlas's folder CMIP6_tas_land."
            )
        try:
            # One published layout, and a hundred files: `read_table` would be needlessly slow.
            table = pd.read_csv(path, comment="#")
        except ValueError as error:
            raise ButforError(f"This is not an Atlas series: {error}") from None
        temperature = numbers(column(table, region))
        refuse_fill_values(temperature)
        return read_times(column(table, "date")).assign(temperature=temperature)


def _monthly_means(
    series: dict[str, pd.DataFrame], years: tuple[int, int], scenario: str | None
) -> pd.Series:
    spans = _experiments(years, scenario).items()
    rows = pd.concat(series[name][series[name]["year"].between(*span)] for name, span in spans)
    by_month = rows.groupby("month")["temperature"]
    covered = by_month.count().reindex(range(1, 13), fill_value=0).min()
    if covered < max(1, years[1] - years[0] + 1 - _YEARS_SHORT):
        raise ButforError(f"The region has values for only {covered} of {years[0]}-{years[1]}.")
    return by_month.mean()
