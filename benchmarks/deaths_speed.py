"""Deaths beside R's dlnm, in CPU seconds: python benchmarks/deaths_speed.py RSCRIPT FOLDER

FOLDER holds london.csv. Both go from a data frame to the heat deaths and those due to warming, with
draws: 1,000 in R and 2,000 here. R pools Italy's provinces only if it has mixmeta.

A thousand places over 20 years of days: python benchmarks/deaths_speed.py PLACES
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from butfor.kinds.deaths import fitting
from butfor.kinds.deaths.burden import Warming, burden
from butfor.kinds.deaths.curves import response_of
from butfor.kinds.deaths.series import series_of
from butfor.kinds.deaths.specifications import specifications_for

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
import harm  # noqa: E402
import mortality  # noqa: E402


def totals(rows: pd.DataFrame, step: int, until: str, span: list, warming: float, count: int):
    """`rows` has `place`, `date`, `temperature` and `deaths`, and is taken on trust, as in R."""
    fitting._time_spline.cache_clear()
    year = (rows["date"].to_numpy("datetime64[M]").astype(int) - 3) // 12
    known = {"group": "", "step": step, "exposure": 1.0, "case": 0}
    places = series_of(
        rows.assign(year=year - year.min(), is_fitted=rows["date"] <= until, **known)
    )
    specifications = specifications_for(step, is_all_year=True, lags=None)[:count]
    response = response_of(places, specifications, fitting.fit_places(places, specifications))
    first, last = np.array(span, "datetime64[D]").astype(int)

    def weights(series):
        return 1.0 * ((first <= series.days) & (series.days <= last))[None]

    worlds = None, Warming.uniform(-warming, 1)
    return [burden(response, weights, world)[0, 0].estimate for world in worlds]


def beside_dlnm(rscript: str, folder: str) -> None:
    files = {"london": Path(folder, "london.csv"), "italy": ROOT / "data/raw/italy_weekly.csv.gz"}
    london, italy = map(pd.read_csv, files.values())
    london = london.assign(place="", date=pd.to_datetime(london["date"], dayfirst=True))
    weeks = italy["year"].astype(str) + italy["woy"].astype(str).str.zfill(2) + "1"
    italy = italy.assign(place=italy["location"], date=pd.to_datetime(weeks, format="%G%V%u"))
    asked = {
        "london": (
            london.assign(temperature=london["tmean"], deaths=1.0 * london["all"]),
            1,
            "2013",
            ["1990", "2013"],
            1,
        ),
        "italy": (
            italy.assign(temperature=italy["temp"], deaths=1.0 * italy["mort"]),
            7,
            "2020-01-13",
            ["2022-05-30", "2022-09-04"],
            1.9,
        ),
    }
    for name, arguments in asked.items():
        command = [rscript, Path(__file__).with_name("deaths_dlnm.R"), name, files[name]]
        theirs, pooled, *found = map(float, subprocess.check_output(command).split())
        print(f"{name}: R {theirs:.2f} s, {np.round(found)}{'' if pooled else ', no mixmeta'}")
        for count in (1, 4):
            times = []
            for _ in range(5):
                start = time.process_time()
                found = totals(*arguments, count)
                times.append(time.process_time() - start)
            speed = f"{min(times):.3f} s, {theirs / min(times):.1f} times as fast"
            print(f"  {count} of 4 specifications: {speed}, {np.round(found)}")


def many(places: int) -> None:
    """The pipeline's own steps, up to the table of answers, with one worker."""
    columns = ["date", "temperature", "deaths"]
    table = pd.concat(harm.city(20, seed=n)[columns].assign(place=n) for n in range(places))
    start = time.process_time()
    mortality.answers(table, mortality.study(daily={"by": "place"}))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{len(table):,} rows: {time.process_time() - start:.0f} s, {peak:.1f} GB")


if __name__ == "__main__":
    with threadpool_limits(1):
        beside_dlnm(*sys.argv[1:]) if sys.argv[2:] else many(int(sys.argv[1]))
