"""Hindcasts: each learner's forecasts of the training years, each from the years before it."""

import json

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats, Integers
from butfor.errors import ButforError
from butfor.kinds.forecast.holdout import forward_folds, resampling_blocks
from butfor.kinds.forecast.pool import credibility
from butfor.kinds.forecast.rows import Rows
from butfor.learning.learner import Hyperparameters
from butfor.learning.metrics import log_losses
from butfor.learning.parallel import Compute
from butfor.learning.seeds import rng_for, seed_for
from butfor.learning.split import Split
from butfor.learning.tuning import Shortlist, draw_candidates
from butfor.study.settings import Settings

# Ranking candidates takes fewer rows than fitting the winner does.
ENOUGH_ROWS, ENOUGH_OF_A_CLASS = 10_000, 2_000
# The candidates' trees are sized for a few hundred events. Many more can fill more leaves.
EVENTS_FOR_SMALL_TREES, MOST_GROWTH = 500, 8
# Every worker holds its own copies of the data, so larger tables are fitted in this process.
MOST_SHARED_CELLS = 40_000_000

# A candidate replaces its learner's default only if it gains two standard errors.
CLEARLY_BETTER = 0.8
SCREENING = -2  # the fold that tries every candidate: the last before the calibration

Search = tuple[list[Split], Flags, Integers, Shortlist, int]


def learners_of(settings: Settings) -> tuple[str, ...]:
    """The network, and for a daily table the ridge, join the default learners but no others."""
    options = settings.forecast
    is_default = settings.learners == Settings.model_fields["learners"].default
    joining = {
        "ridge": is_default and options.is_daily,
        "neural_network": is_default if options.neural_network is None else options.neural_network,
    }
    return tuple(dict.fromkeys([*settings.learners, *filter(joining.get, joining)]))


def compute_for(predictors: pd.DataFrame, settings: Settings) -> Compute:
    return Compute.of(settings) if predictors.size <= MOST_SHARED_CELLS else Compute()


def candidates_for(events: int, settings: Settings) -> Shortlist:
    """The learners' own candidates, with every other one grown to suit this many events."""
    growth = float(np.clip(np.sqrt(events / EVENTS_FOR_SMALL_TREES), 1, MOST_GROWTH))
    sizes = {"count": settings.candidates, "trees": settings.trees, "seed": settings.seed}
    return {
        learner: [
            candidate if number % 2 else _grown(candidate, growth)
            for number, candidate in enumerate(draw_candidates(learner, **sizes))
        ]
        for learner in learners_of(settings)
    }


def validate(
    rows: Rows, predictors: pd.DataFrame, settings: Settings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every candidate's `log_loss`, and by row the hindcasts of those that are `chosen`."""
    records, hindcasts = [], []
    for design, cases, x in rows.by_design(predictors):
        events, folds = cases["event"].to_numpy(), forward_folds(cases)
        rarer = cases["event"][cases["role"] != "test"].value_counts().min()
        candidates, splits = candidates_for(rarer, settings), []
        for number, (earlier, scored) in enumerate(folds):
            training = _thinned(earlier, events, rng_for(settings.seed, "thin", number))
            splits.append(Split(varying(x, training), events, training, scored, cases.get("size")))
        screened = folds[SCREENING][1]
        blocks = resampling_blocks(cases[screened])
        search = (splits, events[screened], blocks, candidates, settings.seed)
        found = compute_for(predictors, settings).map(
            _hindcast, search, list(candidates), label=f"Validating ({design})"
        )
        for learner, (losses, chosen, _) in found.items():
            records += [
                (design, learner, number, json.dumps(shape), losses[number], number == chosen)
                for number, shape in enumerate(candidates[learner])
            ]
        index = np.concatenate([cases.index[scored] for _, scored in folds])
        hindcasts.append(pd.DataFrame({name: each[-1] for name, each in found.items()}, index))
    columns = ["design", "learner", "candidate", "hyperparameters", "log_loss", "chosen"]
    return pd.DataFrame(records, columns=columns), pd.concat(hindcasts).rename_axis("row")


def varying(predictors: pd.DataFrame, rows: Flags) -> pd.DataFrame:
    """A network would keep its random first weights for a column that never varied."""
    names = [name for name in predictors if predictors[name][rows].nunique(dropna=False) > 1]
    if not names:
        raise ButforError("No predictor varies in the training years.")
    return predictors[names]


def _grown(candidate: Hyperparameters, growth: float) -> Hyperparameters:
    if "num_leaves" in candidate:
        return candidate | {"num_leaves": round(candidate["num_leaves"] * growth)}
    if "max_depth" in candidate:
        return candidate | {"max_depth": candidate["max_depth"] + round(np.log2(growth))}
    return candidate


def _thinned(rows: Flags, events: Flags, rng: np.random.Generator) -> Flags:
    rarer = min(events[rows].sum(), (~events[rows]).sum())
    share = max(ENOUGH_ROWS / rows.sum(), ENOUGH_OF_A_CLASS / max(rarer, 1))
    kept = rows.copy()
    kept[rows] = rng.random(rows.sum()) < share
    return kept


def _hindcast(search: Search, learner: str) -> tuple[list[float], int, Floats]:
    splits, events, blocks, candidates, seed = search
    shapes, seed = candidates[learner], seed_for(seed, learner)
    tried = splits[SCREENING].scores(learner, shapes, seed)
    losses = [float(log_losses(events, each).mean()) for each in tried]
    best = int(np.argmin(losses))
    chosen = best if credibility(events, tried[best], tried[0], blocks) > CLEARLY_BETTER else 0
    by_fold = [
        tried[chosen]
        if each is splits[SCREENING]
        else each.scores(learner, [shapes[chosen]], seed)[0]
        for each in splits
    ]
    return losses, chosen, np.concatenate(by_fold)
