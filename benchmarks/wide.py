"""Every interface, on an input and on ten times as much: python benchmarks/wide.py [NAME ...]

All inputs are generated. It prints the table of docs/reference/performance.md, and fails if ten
times the input takes over twelve times the time or memory.
"""

import argparse
import compileall
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml

from measure import BUTFOR, KEDRO, Cost, measure, scratch_workspace

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

import generated  # noqa: E402

GROWTH, MOST = 10, 12
TABLE = "data/raw/table.csv"
RUN = [KEDRO, "run", "--env", "study"]
API = """
import sys, pandas, yaml, butfor.api
settings = yaml.safe_load(open(sys.argv[1]))
butfor.api.attribute(pandas.read_csv(sys.argv[2]), **settings).write_report("report")
"""

Timings = Iterator[tuple[str, Cost]]


def write(root: Path, table: pd.DataFrame, study: dict, **settings: object) -> Path:
    table.to_csv(root / TABLE, index=False)
    (path := root / "conf/study/parameters.yml").parent.mkdir()
    path.write_text(yaml.safe_dump({"study": study | {"table": TABLE}} | settings))
    return path


def butfor(root: Path, *words: str) -> Cost:
    return measure([BUTFOR, *words], root, quiet=True)


def fire_table(rows: int) -> pd.DataFrame:
    table, rng = generated.fires(rows, seed=7), np.random.default_rng(7)
    return table.assign(
        latitude=rng.uniform(50, 58, rows).round(3),
        longitude=rng.uniform(-120, -110, rows).round(3),
        hectares=(table["large"] * rng.lognormal(4, 1, rows)).round(1),
    )


def fire_study(**changes: object) -> dict:
    worlds = {"preindustrial": {}, "emitter": {"emitter": {"gt_co2": 20}}}
    placed = {"latitude": "latitude", "longitude": "longitude"}
    return generated.study(region="NWN", coordinates=placed, by="fuel", worlds=worlds, **changes)


def events(root: Path, rows: int) -> Timings:
    write(root, table := fire_table(rows), fire_study(), effort="quick")
    yield "`kedro run`: events by group, an emitter, a map", measure(RUN, root, quiet=True)
    large = table.loc[table["large"].idxmax(), "fire"]
    for command in (["event", large], ["pdf"], ["bundle"]):
        yield f"`butfor {command[0]}`", butfor(root, *command, "--env", "study")
    yield "`butfor verify`", butfor(root, "verify", "study.zip")


def amounts(root: Path, rows: int) -> Timings:
    study = fire_study(event=None, outcome={"column": "hectares", "kind": "amount"})
    path = write(root, fire_table(rows), study, effort="quick")
    with TemporaryDirectory() as elsewhere:  # in no workspace, so nothing is recorded
        command = [sys.executable, "-c", API, str(path), str(root / TABLE)]
        yield "`butfor.api`: the same with amounts", measure(command, Path(elsewhere), quiet=True)


def counts(root: Path, places: int) -> Timings:
    dates, rng = pd.date_range("2005-01-01", "2014-12-31"), np.random.default_rng(7)
    season = -10 * np.cos(2 * np.pi * dates.day_of_year.to_numpy() / 365)
    heat = (15 + season + rng.normal(0, 3, (places, len(dates)))).round(1)
    table = pd.MultiIndex.from_product([range(places), dates], names=["city", "date"]).to_frame()
    table["heat"] = heat.ravel()
    table["deaths"] = rng.poisson(30 * np.exp(0.001 * (table["heat"] - 18) ** 2))
    study = {"hazard": "heat", "region": "MED", "time": "date", "daily": {"by": "city"}}
    study["outcome"] = {"column": "deaths", "kind": "count"}
    study["weather"] = {"temperature": {"column": "heat", "units": "degC"}}
    write(root, table, study | {"worlds": {"preindustrial": {}}})
    yield "`kedro run`: ten years of deaths, standard effort", measure(RUN, root, quiet=True)


def stations(root: Path, number: int) -> Timings:
    years, rng = np.arange(1941, 2021), np.random.default_rng(7)
    places = pd.DataFrame(
        {"lat": rng.uniform(35, 48, number), "lon": rng.uniform(-120, -106, number)}
    )
    table = places.reset_index(names="station").merge(pd.Series(years, name="year"), how="cross")
    shared = np.tile(rng.normal(0, 1, len(years)) + (years - 1941) / 80, number)
    table["tmax"] = (35 + shared + rng.normal(0, 1, len(table))).round(1)
    study = {"kind": "extremes", "hazard": "heat", "region": "WNA", "id": "station", "time": "year"}
    study["coordinates"] = {"latitude": "lat", "longitude": "lon"}
    study["variable"] = {"column": "tmax", "units": "degC"}
    write(root, table, study | {"event": {"year": 2018}, "worlds": {"preindustrial": {}}})
    yield "`kedro run`: extremes with a map, standard effort", measure(RUN, root, quiet=True)


def predictions(root: Path, rows: int) -> Timings:
    write(root, fire_table(3000), generated.study(worlds={}), effort="quick", workers=1)
    measure([*RUN, "--pipeline", "forecast"], root, quiet=True)
    fire_table(rows).to_csv(root / "new.csv", index=False)
    yield "`butfor predict`", butfor(root, "predict", "new.csv", "--env", "study")


def drafts(root: Path, columns: int) -> Timings:
    table, rng = fire_table(5000), np.random.default_rng(7)
    others = {
        f"other_{n}": rng.normal(size=5000).round(2) if n % 4 else rng.choice([*"abcde"], 5000)
        for n in range(columns - table.shape[1])
    }
    table.join(pd.DataFrame(others)).to_csv(root / "wide.csv", index=False)
    yield "`butfor new --table`, of 5,000 rows", butfor(root, "new", ".", "--table", "wide.csv")


CASES = {
    events: (10_000, "fires"),
    amounts: (10_000, "fires"),
    counts: (2, "cities"),
    stations: (40, "stations"),
    predictions: (50_000, "rows"),
    drafts: (40, "columns"),
}


def timed(case, size: int) -> dict[str, Cost]:
    with scratch_workspace() as root:
        return dict(case(root, size))


if __name__ == "__main__":
    named = {case.__name__: case for case in CASES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(named), help=", ".join(named))
    chosen, worst = [named[name] for name in parser.parse_args().names], 0.0
    compileall.compile_dir(ROOT / "src", quiet=1)  # as installing does
    print("| What | Input | Cost | For ten times the input | Time | Memory |\n" + "|---" * 6 + "|")
    for case in chosen:
        size, unit = CASES[case]
        smaller, larger = timed(case, size), timed(case, GROWTH * size)
        for what, small in smaller.items():
            large = larger[what]
            time, memory = large.seconds / small.seconds, large.gigabytes / small.gigabytes
            print(f"| {what} | {size:,} {unit} | {small} | {large} | {time:.1f}x | {memory:.1f}x |")
            worst = max(worst, time, memory)
    sys.exit(worst > MOST)
