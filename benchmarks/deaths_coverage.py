"""How often the interval for deaths holds the truth: python benchmarks/deaths_coverage.py RECORD N

RECORD is a key of `RECORDS`, and N the replicates of each truth. This is a run's own self-test, on
the real temperatures that tests/public.py finds. The method was developed on another seed.
"""

import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from butfor.kinds.deaths.self_test import Experiment, replicate, scores_of
from butfor.kinds.deaths.series import series_of
from butfor.kinds.deaths.specifications import specifications_for
from butfor.kinds.deaths.truths import TRUTHS

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
import mortality  # noqa: E402
from public import public_file  # noqa: E402


def london(months=range(1, 13)):
    table = mortality.london(dayfirst=True)
    return table[(table["year"] > 2000) & table["month"].isin(months)], mortality.study(
        "all", "tmean"
    )


def cities():
    table = pd.read_csv(public_file("mortality/four_cities_generated.csv.gz"))
    return table[table["date"] < "2014"], mortality.study("deaths", "temp", daily={"by": "city"})


def provinces():
    table = pd.read_csv(ROOT / "data/raw/italy_weekly.csv.gz")
    table = table[table["location"].isin(table["location"].unique()[::9]) & (table["year"] < 2020)]
    time = {"year": "year", "week": "woy"}
    return table, mortality.study("mort", "temp", time=time, daily={"by": "location"})


RECORDS = {
    "london": london,
    "summers": lambda: london(range(6, 10)),
    "cities": cities,
    "weeks": provinces,
}

if __name__ == "__main__":
    name, count = sys.argv[1], int(sys.argv[2])
    places = series_of(*mortality.made(*RECORDS[name](), "days"))
    specifications = specifications_for(places[0].step, is_all_year=name != "summers", lags=None)
    usual = Experiment(places, specifications, "heat", risk=1.2, dispersion=1.2, seed=1)
    with threadpool_limits(1):
        found = pd.concat(replicate(usual, (truth, n)) for truth in TRUTHS for n in range(count))
        none = pd.concat(replicate(replace(usual, risk=1), ("seasons", n)) for n in range(count))
    every = pd.concat([found, found.assign(truth="all five"), none.assign(truth="no heat effect")])
    print(
        scores_of(every, ["truth", "figure"])
        .drop(columns="replicates")
        .unstack()
        .round(3)
        .to_string()
    )
