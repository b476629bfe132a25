"""Cross-fitted models of which world a row belongs to (Chou et al. 2025, section 4.2.5).

A score is the probability that a row is of the observed world. Score tables are indexed by world
and row, and hold the scores of the `observed` row and of its `counterfactual` twin.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from sklearn.preprocessing import SplineTransformer

from butfor.arrays import Floats
from butfor.climate.worlds import OBSERVED, Worlds, unrounded_worlds
from butfor.learning.blocks import Folds
from butfor.learning.crossfit import Sample, cross_fit, holding_out, in_row_order
from butfor.learning.encoding import encode, fit_encoder
from butfor.learning.learner import Hyperparameters
from butfor.learning.parallel import Compute
from butfor.learning.registry import learner_named
from butfor.learning.seeds import rng_for
from butfor.study.observations import Observations
from butfor.study.settings import Settings

SIDES = ["observed", "counterfactual"]


def spline_propensity(worlds: Worlds, folds: Folds, settings: Settings) -> pd.DataFrame:
    """Logistic regression on splines: too smooth to tell the worlds apart by their decimals."""
    names = list(worlds.scenarios["world"].unique())
    sample = Sample.of(worlds.predictors, folds.cases).in_scenarios(names)
    tasks = [(world, block) for world in names for block in sample.block_names]
    scores = Compute.of(settings).map(_spline_scores, sample, tasks, label="Comparing worlds")
    scored = [sample.blocks == block for block in sample.block_names]
    return _score_table(
        {w: in_row_order([scores[w, block] for block in sample.block_names], scored) for w in names}
    )


def _spline_scores(sample: Sample, task: tuple[str, str]) -> Floats:
    world, block = task
    both = _stacked(sample, world)
    training, table = both.blocks != block, both.predictors[OBSERVED]
    x = encode(table, fit_encoder(table[training]))
    continuous = [j for j in range(x.shape[1]) if len(pd.unique(x[training, j])) > 5]
    if continuous:
        splines = SplineTransformer(n_knots=6).fit(x[training][:, continuous])
        x = np.c_[x, splines.transform(x[:, continuous])]
    logistic = learner_named("logistic")
    model = logistic.fit(
        logistic.prepare(x[training]), both.events[training], {"penalty": 1.0}, seed=0
    )
    return logistic.predict(model, x[~training]).reshape(2, -1).T


def lightgbm_propensity(
    found: Observations, tables: Mapping[str, pd.DataFrame], folds: Folds, settings: Settings
) -> pd.DataFrame:
    """The paper's LightGBM, on the study's own readings spread over their rounding intervals.

    On readings as recorded it would separate the worlds by their decimals, at any warming. It is
    only displayed, so it is not tuned.
    """
    rng = rng_for(settings.seed, "rounding")
    unrounded = unrounded_worlds(found.cases, found.columns, settings.study, tables, rng)
    sample = Sample.of(unrounded, folds.cases)
    names = [scenario for scenario in sample.predictors if scenario != OBSERVED]
    shared = sample, learner_named("lightgbm").default(settings.trees), settings.seed
    return _score_table(Compute.of(settings).map(_lightgbm_scores, shared, names, label="Shift"))


def _lightgbm_scores(shared: tuple[Sample, Hyperparameters, int], world: str) -> Floats:
    sample, hyperparameters, seed = shared
    both = _stacked(sample, world)
    splits = {block: holding_out(both, block) for block in both.block_names}
    choices = dict.fromkeys(splits, hyperparameters)
    return cross_fit(splits, "lightgbm", both.events, choices, seed=seed).reshape(2, -1).T


def importance_weights(propensity: pd.DataFrame) -> dict[str, Floats]:
    """By world, each observed row's odds of belonging to it: (1 - score) / score."""
    odds = 1 / propensity["observed"] - 1
    return {world: odds.loc[world].to_numpy() for world in odds.index.unique("world")}


def _stacked(sample: Sample, world: str) -> Sample:
    """Both worlds as one sample, whose event is to be observed. Twins share a block."""
    table = pd.concat([sample.predictors[OBSERVED], sample.predictors[world]], ignore_index=True)
    twice = np.tile(np.arange(len(sample.events)), 2)
    is_observed = np.arange(len(twice)) < len(sample.events)
    return Sample({OBSERVED: table}, is_observed, sample.blocks[twice], sample.clusters[twice])


def _score_table(scores: dict[str, Floats]) -> pd.DataFrame:
    rows = [(world, row) for world, pairs in scores.items() for row in range(len(pairs))]
    index = pd.MultiIndex.from_tuples(rows, names=["world", "row"])
    return pd.DataFrame(np.concatenate([np.empty((0, 2)), *scores.values()]), index, SIDES)
