"""Foretell real later decades from the earlier ones, by the record, the models, and both.

    python benchmarks/extremes_decades.py DATA [--stations design]

DATA holds us_stations/yearly.csv.gz (NOAA's GHCN-Daily, as compiled by Lai and Dzombak) and
iberia/ (ECA&D). Each station is fitted from 1950 up to 1995, and again up to 2005. What followed is
the change of its mean from those years to the later ones, for each K of warming between the two.

An error is the root mean square over stations, net of the two means' own noise, and an interval
has that noise added. The `strict` figures allow only for the later mean's noise.
 `plain` is the record's least-squares trend, and `record` butfor's own answer
from the record alone. The method was designed on every other US station (`design`) alone.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from butfor.answers.interval import Interval
from butfor.climate.builtin import human_warming
from butfor.kinds.extremes.fitted import Fitted
from butfor.kinds.extremes.physics import built_in, regions_of, weighed
from butfor.kinds.extremes.settings import ExtremesStudy
from butfor.seeds import rng_for

HAZARDS = {"TXx": ("heat", "degC"), "TNn": ("cold", "degC"), "Rx1day": ("precipitation", "mm")}
CUTS, DRAWS = (1995, 2005), 1000


def stations(data):
    us = pd.read_csv(data / "us_stations/yearly.csv.gz").query("year >= 1950")
    is_design = us["station"].isin(sorted(us["station"].unique())[::2])
    daily = pd.read_csv(data / "iberia/Tx_mat.csv", index_col="Date", parse_dates=True) / 10
    hottest = daily.groupby(daily.index.year).max().rename_axis(index="year", columns="station")
    where = pd.read_csv(data / "iberia/geo_peninsula_zones.csv")
    where = where.assign(
        station="X" + where["STAID"].astype(str), lat=where["LAT"], lon=where["LON"]
    )
    iberia = hottest.stack().rename("TXx").reset_index().merge(where[["station", "lat", "lon"]])
    return {"design": us[is_design], "held_out": us[~is_design], "iberia": iberia}


def foretold(rows, index, cut, rng):
    """One station's errors and hits."""
    hazard, units = HAZARDS[index]
    study = ExtremesStudy(
        hazard=hazard, time="year", variable={"column": index, "units": units}, event={"year": cut}
    )
    rows = rows.assign(value=rows[index], warming=human_warming(rows["year"]) - human_warming(cut))
    rows["level"] = np.log(rows["value"]) if study.is_relative else rows["value"]
    early, late = rows[rows["year"] <= cut], rows[rows["year"] > cut]
    if len(early) < 30 or len(late) < 10:
        return None
    gap = late["warming"].mean() - early["warming"].mean()
    followed = (late["level"].mean() - early["level"].mean()) / gap
    plain, level = np.polyfit(early["warming"], early["level"], 1)
    later = late["level"].var() / len(late)
    earlier = (early["level"] - level - plain * early["warming"]).var(ddof=2) / len(early)
    fitted = Fitted.of(study.fitting, early, ["warming"], study.tail, return_period=2)
    record = next(fitted.each(DRAWS, rng))
    prior = built_in(study, regions_of(study, *rows[["lat", "lon"]].iloc[0]), np.nan)
    both, noise = weighed([record], prior, rng)[0].response, (earlier + later) / gap**2
    estimates = {
        "plain": plain,
        "record": record.response[0],
        "models": prior.mean,
        "both": both[0],
    }
    hits = {
        name: not Interval.of_draws(0, rng.normal(both[1:], np.sqrt(variance)), 0.95).excludes(
            followed
        )
        for name, variance in (("covers", noise), ("strict_covers", later / gap**2))
    }
    squares = {name: (each - followed) ** 2 - noise for name, each in estimates.items()}
    return squares | {"later_only": earlier / gap**2} | hits


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--stations", nargs="+", default=["design", "held_out", "iberia"])
    given, errors = parser.parse_args(), ["plain", "record", "models", "both"]
    found = pd.DataFrame(
        {"stations": name, "index": index, "cut": cut, **row}
        for name, table in stations(given.data).items()
        if name in given.stations
        for index in table.columns.intersection(list(HAZARDS))
        for cut in CUTS
        for station, rows in table.dropna(subset=index).groupby("station")
        if (row := foretold(rows, index, cut, rng_for(0, station, index, cut)))
    )
    groups = found.groupby(["stations", "index", "cut"], sort=False)
    table = groups.mean().assign(count=groups.size())
    strict = np.sqrt(table[errors].add(table.pop("later_only"), axis=0).clip(lower=0))
    table[errors] = np.sqrt(table[errors].clip(lower=0))
    table["ratio"] = table["both"] / table["plain"]
    table["strict_ratio"] = strict["both"] / strict["plain"]
    table["to_own"] = strict["both"] / strict["record"]
    print(table.round(3).to_string())
    print(found.groupby(["stations", "index"])[["covers", "strict_covers"]].mean().round(3))
    print(table.groupby("stations")[["ratio", "strict_ratio", "to_own"]].mean().round(2))


if __name__ == "__main__":
    main()
