"""Regression forests of the gain scores, one for each condition and seed (section 6.2)."""

from dataclasses import dataclass
from itertools import product
from typing import Annotated

import numpy as np
import pandas as pd

from butfor.kinds.precursors.crossover import Crossover, refuse_few
from butfor.kinds.precursors.forest import Forest, grow
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.learning.parallel import Compute
from butfor.seeds import rng_for, seed_for


@dataclass(frozen=True)
class Gains:
    fits: Annotated[pd.DataFrame, "condition rows variance_explained top_predictor"]
    """By condition: `rows`, out-of-bag `variance_explained`, and how far the seeds agree."""
    importance: Annotated[pd.DataFrame, "condition seed predictor increase rank"]
    """By condition, seed and predictor: the `increase` of the squared error, and its `rank`."""


def fit_gains(crossover: Crossover, settings: HeatwaveSettings) -> Gains:
    tasks = list(product(crossover.conditions["condition"], range(settings.seeds)))
    done = Compute.of(settings).map(_fit, (crossover, settings), tasks, label="Gain forests")
    runs = pd.concat(done.values(), ignore_index=True)
    fits = pd.DataFrame(_summary(rows) for _, rows in runs.groupby("condition", sort=False))
    return Gains(fits, runs.drop(columns=["rows", "variance_explained"]))


def gain_forest(
    crossover: Crossover, settings: HeatwaveSettings, *, condition: str, seed: int
) -> tuple[Forest, list[str]]:
    """With its predictors' names. Trees route a gap, so a place needs only some predictor."""
    gains = crossover.scores.loc[condition, "gain"].dropna()
    x = crossover.predictors.loc[condition].loc[gains.index].dropna(how="all")
    day = settings.study.design.periods[condition].predictor_day.date()
    refuse_few(len(x), condition, f"predictors on {day}")
    x = x.dropna(axis=1, how="all")
    own_seed = seed_for(settings.seed, "gains", condition, seed)
    return grow(x, gains[x.index].to_numpy(), trees=settings.trees, seed=own_seed), list(x)


def _fit(shared: tuple[Crossover, HeatwaveSettings], task: tuple[str, int]) -> pd.DataFrame:
    (crossover, settings), (condition, seed) = shared, task
    forest, names = gain_forest(crossover, settings, condition=condition, seed=seed)
    increase = pd.Series(forest.importance(rng_for(settings.seed, "shuffle", *task)))
    ranked = {"predictor": names, "increase": increase, "rank": increase.rank(ascending=False)}
    table = pd.DataFrame({"condition": condition, "seed": seed} | ranked)
    return table.assign(rows=len(forest.y), variance_explained=forest.variance_explained())


def _summary(runs: pd.DataFrame) -> dict[str, object]:
    ranks = runs.pivot(index="predictor", columns="seed", values="rank")
    firsts = ranks.idxmin().value_counts(normalize=True)
    pairs = np.triu_indices(ranks.shape[1], k=1)
    explained = runs.drop_duplicates("seed")["variance_explained"]
    return {
        "condition": runs["condition"].iloc[0],
        "rows": runs["rows"].iloc[0],
        "variance_explained": explained.mean(),
        "variance_explained_lowest": explained.min(),
        "variance_explained_highest": explained.max(),
        "top_predictor": firsts.index[0],
        "top_share": firsts.iloc[0],
        # Spearman's correlation, averaged over all pairs of seeds.
        "rank_correlation": pd.Series(ranks.corr().to_numpy()[pairs]).mean(),
    }
