"""Alberta under a ladder of warmings: two checks' values beside the error that simulation finds.

The verdict's limits are read from this table. It takes the study's own predictors, fixed vapour,
and the response model with no learner.
"""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from butfor.kinds.impacts import shift
from butfor.kinds.impacts.propensity import propensity_scores
from butfor.kinds.impacts.truths import INDEPENDENT_TRUTHS
from butfor.schema import parse
from butfor.seeds import rng_for
from butfor.study.settings import Settings
from known import ROOT, alberta_study, comparison_on, truths_on

WARMINGS, REPLICATES = [1.5, 3, 4.5, 6, 8, 10], 20

if __name__ == "__main__":
    worlds = {f"rung{n}": {"warming": k, "humidity": "vapour"} for n, k in enumerate(WARMINGS)}
    study = alberta_study(worlds=worlds, surrounding_days=False)
    comparison = comparison_on(pd.read_csv(ROOT / study["table"]), study)
    truths, sample, errors = truths_on(comparison), comparison.sample, {}
    with threadpool_limits(1):
        for truth in INDEPENDENT_TRUTHS[:-1]:
            for number in range(REPLICATES):
                true = truths.draw(truth, rng := rng_for(1, truth, number))
                found = comparison.targeted(None, truths.outcomes(true.given, rng)[:, 0])
                here, *there = true.target.mean(axis=0)
                errors[truth, number] = np.abs(np.log(found["risk_ratio"] * here / there))
    settings = parse(Settings, {"study": study, "workers": 1})
    scores = propensity_scores(sample, "logistic", {"penalty": 1.0}, settings)
    errors = pd.concat(errors).unstack()
    table = {
        "shift": [shift.proxy_a_distance(scores.loc[world]) for world in worlds],
        "range": [shift.is_outside(sample, world, shift.BULK_TAIL).mean() for world in worlds],
        "hardest truth": errors.groupby(level=0).median().max().to_numpy(),
        "all truths": errors.median().to_numpy(),
    }
    print(pd.DataFrame(table, WARMINGS).round(3).to_string())
