"""The speed of the kind `extremes`.

python benchmarks/extremes_speed.py fits [--samples 1000]   # against a loop over scipy.stats
python benchmarks/extremes_speed.py studies                 # one series, and 424 stations
"""

import argparse
import time

import numpy as np
from scipy import optimize, stats

from butfor.kinds.extremes.model import Model
from butfor.kinds.extremes.records import Records
from extremes_coverage import Scenario
from measure import KEDRO, measure, scratch_workspace

STUDIES = {
    "one series": "--env fort_collins",
    "424 stations": "--env us_heat --params study.where=null",
    "Alberta, quick": "--env alberta --params effort=quick",
}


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


def studies(names):
    with scratch_workspace() as folder:
        costs = {name: measure([KEDRO, "run", *STUDIES[name].split()], folder) for name in names}
    for name, cost in costs.items():
        print(f"{name}: {cost}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["fits", "studies"])
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=list(STUDIES))
    given = parser.parse_args()
    fits(given.samples) if given.what == "fits" else studies(given.only)
