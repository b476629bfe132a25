"""Known truths to simulate from: the learners' own, and four that no learner produced.

Each of the four adds a term in z, the standardised dryness, to the log odds that the predictors
which no world changes give, and is scaled to the observed event rate.

threshold       log(4) where z is in its top quarter
saturating      1.5 tanh(z)
cluster_effect  0.6 z, and a normal effect of SD 1 that a cluster shares
block_effect    0.6 z, and a normal effect of SD 0.5 that a block shares

Shared effects are drawn anew in each replicate, and are the same in every world.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit
from threadpoolctl import threadpool_limits

from butfor.arrays import Floats
from butfor.climate.worlds import OBSERVED
from butfor.learning.crossfit import Sample
from butfor.learning.encoding import encode, fit_encoder, numeric_columns
from butfor.learning.registry import learner_named

INDEPENDENT_TRUTHS = ("threshold", "saturating", "cluster_effect", "block_effect")


@dataclass(frozen=True)
class Truths:
    sample: Sample
    of_learners: dict[str, Floats]
    background: Floats
    dryness: Floats

    @classmethod
    def of(cls, sample: Sample, predictions: pd.DataFrame) -> "Truths":
        by_learner = predictions[list(sample.predictors)].groupby("learner", sort=False)
        of_learners = {learner: table.to_numpy(float) for learner, table in by_learner}
        return cls(sample, of_learners, _background(sample), _dryness(sample))

    def probabilities(self, truth: str, rng: np.random.Generator) -> Floats:
        """A row for each row, and a column for each world, `observed` first."""
        if truth in self.of_learners:
            return self.of_learners[truth]
        log_odds = self.background[:, None] + self._term(truth, rng)
        rate = self.sample.events.mean()
        level = brentq(lambda level: expit(log_odds[:, 0] + level).mean() - rate, -50, 50)
        probabilities: Floats = expit(log_odds + level)
        return probabilities

    def _term(self, truth: str, rng: np.random.Generator) -> Floats:
        z = self.dryness
        term: Floats
        if truth == "threshold":
            term = np.log(4) * (z > np.quantile(z[:, 0], 0.75))
        elif truth == "saturating":
            term = 1.5 * np.tanh(z)
        else:
            by_cluster = truth == "cluster_effect"
            group, spread = (
                (self.sample.clusters, 1) if by_cluster else (self.sample.blocks.codes, 0.5)
            )
            term = 0.6 * z + rng.normal(0, spread, int(group.max()) + 1)[group, None]
        return term


def _background(sample: Sample) -> Floats:
    fixed = sample.predictors[OBSERVED].drop(columns=sample.changed_predictors())
    if fixed.columns.empty:
        return np.zeros(len(fixed))
    x, logistic = encode(fixed, fit_encoder(fixed)), learner_named("logistic")
    with threadpool_limits(1):  # threads would sum in a different order each time
        model = logistic.fit(logistic.prepare(x), sample.events, {"penalty": 1.0}, seed=0)
        log_odds: Floats = logit(logistic.predict(model, x))
    return log_odds


def _dryness(sample: Sample) -> Floats:
    """Vapour pressure deficit if the worlds change it; else the first number that they change."""
    observed = sample.predictors[OBSERVED]
    changed = numeric_columns(observed[sample.changed_predictors()])
    if not changed:
        return np.zeros((len(observed), len(sample.predictors)))
    driver = ["vpd"] if "vpd" in changed else changed[:1]
    encoder = fit_encoder(observed[driver])
    return np.column_stack([encode(t[driver], encoder)[:, 0] for t in sample.predictors.values()])
