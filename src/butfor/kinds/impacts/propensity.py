"""Cross-fitted models of which world a row belongs to (Chou et al. 2025, section 4.2.5).

A score is the probability that a row is of the observed world. Score tables are indexed by world
and row, and hold the scores of the `observed` row and of its `counterfactual` twin.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.preprocessing import SplineTransformer

from butfor.arrays import Floats
from butfor.climate.worlds import Worlds
from butfor.learning.blocks import Folds
from butfor.learning.fold import Fold
from butfor.learning.learner import Hyperparameters
from butfor.learning.parallel import Compute
from butfor.learning.sample import Sample
from butfor.seeds import rng_for
from butfor.study.settings import Settings

SIDES = ["observed", "counterfactual"]
# To learn from. Twins differ only by the warming, so a few thousand pairs show it plainly.
MOST_PAIRS = 5_000
_UNSTRETCHED = np.ones(2)


def score_propensity(worlds: Worlds, folds: Folds, settings: Settings) -> pd.DataFrame:
    """Logistic regression on splines: too smooth to tell the worlds apart by their decimals."""
    sample = Sample.of(worlds.twins.in_scenarios(worlds.scenarios["world"].unique()), folds.cases)
    return propensity_scores(sample, "logistic", {"penalty": 1.0}, settings)


def propensity_scores(
    sample: Sample, learner: str, shape: Hyperparameters, settings: Settings
) -> pd.DataFrame:
    names, rows = list(sample.predictors.changes), range(len(sample.events))
    found = Compute.here(settings).map(_scores, (sample, learner, shape), names, label="Shift")
    index = pd.MultiIndex.from_product([names, rows], names=["world", "row"])
    return pd.DataFrame(np.concatenate([np.empty((0, 2)), *found.values()]), index, SIDES)


def _scores(shared: tuple[Sample, str, Hyperparameters], world: str) -> Floats:
    """A row and its twin share a block, and are drawn together."""
    whole, name, hyperparameters = shared
    sample = whole.in_scenarios([world])
    rows, scores = len(sample.events), np.empty((len(sample.events), 2))
    drawn = np.sort(rng_for(0, "propensity").permutation(rows)[:MOST_PAIRS])
    x = sample.design.twins(drawn, _UNSTRETCHED)
    expand = _with_splines(x) if name == "logistic" else np.asarray
    x, is_observed = expand(x), np.tile([True, False], len(drawn))
    for block in sample.block_names:
        training = (sample.blocks[drawn] != block).repeat(2)
        model = Fold(x, is_observed, training).fit(name, hyperparameters, seed=0)
        held_out = np.flatnonzero(sample.blocks == block)
        for some in np.array_split(held_out, 1 + len(held_out) // MOST_PAIRS):
            twins = expand(sample.design.twins(some, _UNSTRETCHED))
            scores[some] = model.predict(twins).reshape(-1, 2)
    return scores


def _with_splines(x: Floats) -> Callable[[Floats], Floats]:
    continuous = [j for j, column in enumerate(x.T) if len(np.unique(column.round(5))) > 5]
    if not continuous:
        return np.asarray
    splines = SplineTransformer(n_knots=6).fit(x[:, continuous])
    return lambda new: np.c_[new, splines.transform(new[:, continuous])]
