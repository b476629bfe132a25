"""The speed of the kind `extremes`.

python benchmarks/extremes_speed.py fits [--samples 1000]   # against a loop over scipy.stats
python benchmarks/extremes_speed.py scale                   # ten times the stations or emitters
"""

import argparse
import time

import numpy as np
import pandas as pd
from scipy import optimize, stats

from butfor.kinds.extremes.model import Model
from butfor.kinds.extremes.records import Records
from extremes_coverage import Scenario
from measure import KEDRO, measure, scratch_workspace

STUDY = """
study:
  kind: extremes
  hazard: heat
  table: stations.csv
  time: year
  id: station
  coordinates: {latitude: lat, longitude: lon}
  variable: {column: value, units: degC}
  event: {year: 2024}
  worlds: {preindustrial: {}, firms: {emitter: {table: firms.csv}}}
effort: quick
"""
SIZES = [(400, 1), (4000, 1), (1, 100), (1, 1000)]  # stations and emitters


def scipy_fit(values, warming, start):
    def loss(theta):
        location, log_scale, shape, trend = theta
        return -stats.genextreme.logpdf(
            values, -shape, location + trend * warming, np.exp(log_scale)
        ).sum()

    return optimize.minimize(loss, start, method="Nelder-Mead")


def fits(samples):
    """Both sides refit the same resamples of 76 years, and start from the whole record's fit."""
    rng, model = np.random.default_rng(0), Model(penalised=False, guarded=False)
    record = Records.of(Scenario(years=76).record(rng), ["warming"], "upper")
    start = model.fit(record).points
    began = time.process_time()
    resamples = record.resampled(0, samples, rng)
    ours = model.fit(resamples, np.repeat(start, samples, axis=0))
    between = time.process_time()
    points = record.values[0], record.covariates[0, :, 0]
    theirs = [
        scipy_fit(*(np.repeat(each, counts.astype(int)) for each in points), start[0])
        for counts in resamples.seen
    ]
    fast, slow = between - began, time.process_time() - between
    gains = np.array([fit.fun for fit in theirs]) - ours.losses
    gaps = np.abs(np.array([fit.x for fit in theirs]) - ours.points).max(axis=1)
    print(f"butfor {fast:.3f} CPU s, scipy {slow:.1f} CPU s: {slow / fast:.0f} times as fast")
    print(f"{(~ours.converged).sum()} failed; {(gaps < 1e-3).sum()} agree within 0.001")
    print(f"scipy's likelihood is the higher in {(gains < -1e-6).sum()}")


def scale():
    rng = np.random.default_rng(0)
    for stations, emitters in SIZES:
        places = rng.uniform([30, -120], [48, -80], (stations, 2))
        table = pd.concat(
            Scenario().record(rng).assign(station=f"s{number}", lat=lat, lon=lon)
            for number, (lat, lon) in enumerate(places)
        )
        firms = {"emitter": [f"firm {n}" for n in range(emitters)], "year": 1990, "gt_co2": 0.5}
        with scratch_workspace() as folder:
            table.to_csv(folder / "stations.csv", index=False)
            pd.DataFrame(firms).to_csv(folder / "firms.csv", index=False)
            (folder / "conf/scale").mkdir()
            (folder / "conf/scale/parameters.yml").write_text(STUDY)
            cost = measure([KEDRO, "run", "--env=scale", "--params=workers=1"], folder, quiet=True)
        print(f"{stations} stations, {emitters} emitters: {cost}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["fits", "scale"])
    parser.add_argument("--samples", type=int, default=1000)
    given = parser.parse_args()
    fits(given.samples) if given.what == "fits" else scale()
