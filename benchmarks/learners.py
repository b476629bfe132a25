"""What a learner adds to the response model: python benchmarks/learners.py [SEED [N]]

The response model is additive, so these truths have interactions. The tables are generated, with
6,000 rows and a world 1.5 K cooler, and the learner is LightGBM, untuned.

additive     0.08 per K, and no interaction
by wind      the slope in temperature grows with the wind
hidden       wind and slope raise the risk only together, and such days are also 4 K warmer
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from butfor.seeds import rng_for
from known import comparison_on, log_headline, log_ratio

SEED, REPLICATES = (*map(int, sys.argv[1:]), *(1, 50)[len(sys.argv) - 1 :])
ROWS, WARMING = 6000, -1.5
STUDY = {
    "hazard": "wildfire",
    "time": "date",
    "event": "large",
    "weather": {"temperature": {"column": "temperature", "units": "degC"}},
    "predictors": ["temperature", "wind", "slope"],
    "worlds": {"past": {"warming": WARMING}},
    "complete": True,
}


def setting(truth: str):
    """The comparison, and each row's true risk in both worlds."""
    rng = rng_for(SEED, truth)
    wind, slope = rng.normal(size=(2, ROWS, 1))
    both = (wind * slope > 0) * (truth == "hidden")
    temperature = rng.normal(20, 5, (ROWS, 1)) + 4 * both
    per_k = 0.08 + 0.08 * wind * (truth == "by wind")
    risks = expit(-3 + 0.4 * wind + 1.5 * both + per_k * (temperature - 20 + [0, WARMING]))
    dates = pd.Timestamp("2005-01-01") + pd.to_timedelta(rng.integers(0, 6570, ROWS), unit="D")
    table = pd.DataFrame(np.c_[temperature, wind, slope], columns=STUDY["predictors"])
    table = table.assign(date=dates, large=rng.random(ROWS) < risks[:, 0])
    return comparison_on(table, STUDY), risks


if __name__ == "__main__":
    records = []
    with threadpool_limits(1):
        for truth in ("additive", "by wind", "hidden"):
            comparison, risks = setting(truth)
            true = log_ratio(risks)
            for number in range(REPLICATES):
                outcome = rng_for(SEED, truth, number).random(ROWS) < risks[:, 0]
                for name, learners in {"none": [], "lightgbm": ["lightgbm"]}.items():
                    estimate, lower, upper = log_headline(comparison, outcome, learners).values()
                    records.append((truth, name, true, estimate - true, lower <= true <= upper))
    table = pd.DataFrame(records, columns=["truth", "learner", "true", "bias", "coverage"])
    print(table.groupby(["truth", "learner"], sort=False).mean().round(3).to_string())
