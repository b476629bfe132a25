"""Hindcasts: each learner's forecasts of the training years, each from the years before it."""

import json
from functools import partial

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats, Integers
from butfor.errors import ButforError
from butfor.kinds.forecast.holdout import forward_folds, resampling_blocks
from butfor.kinds.forecast.pool import credibility
from butfor.kinds.forecast.rows import Rows
from butfor.learning.metrics import log_losses
from butfor.learning.parallel import Compute
from butfor.learning.split import Split
from butfor.learning.tuning import Shortlist, draw_candidates
from butfor.seeds import rng_for, seed_for
from butfor.study.settings import Settings

# Ranking a learner's candidates, and weighing the learners, take fewer rows than the last fit.
ROWS_TO_RANK, ROWS_TO_WEIGH = 2_000, 6_000
# A candidate replaces its learner's default only if it gains two standard errors.
CLEARLY_BETTER = 0.8


def learners_of(settings: Settings) -> tuple[str, ...]:
    """The network, and for a daily table the ridge, join the default learners but no others."""
    options = settings.forecast
    is_default = settings.learners == Settings.model_fields["learners"].default
    joining = {
        "ridge": is_default and options.is_daily,
        "neural_network": is_default if options.neural_network is None else options.neural_network,
    }
    return tuple(dict.fromkeys([*settings.learners, *filter(joining.get, joining)]))


def validate(
    rows: Rows, predictors: pd.DataFrame, settings: Settings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every candidate's `log_loss`, and by row the hindcasts of those that are `chosen`."""
    draw = partial(draw_candidates, count=settings.candidates, trees=settings.trees)
    candidates = {name: draw(name, seed=settings.seed) for name in learners_of(settings)}
    records, hindcasts = [], []
    for design, cases, x in rows.by_design(predictors):
        events, folds = cases["event"].to_numpy(), forward_folds(cases)
        if x[folds[0][0]].nunique(dropna=False).max() < 2:
            raise ButforError("No predictor varies in the training years.")
        thinned = partial(_thinned, events, rng_for(settings.seed, "thin"))
        split = partial(Split, x, events, sizes=cases.get("size"))
        earlier, ranked = folds[-2]  # the last before the calibration
        ranked = thinned(ranked, ROWS_TO_RANK)
        splits = [split(thinned(earlier, ROWS_TO_RANK), ranked)]
        splits += [split(thinned(earlier, ROWS_TO_WEIGH), scored) for earlier, scored in folds]
        search = splits, events[ranked], resampling_blocks(cases[ranked]), candidates, settings.seed
        found = Compute.of(settings).map(
            _hindcast, search, list(candidates), label=f"Validating ({design})"
        )
        records += [
            (design, learner, number, json.dumps(shape), losses[number], number == chosen)
            for learner, (losses, chosen, _) in found.items()
            for number, shape in enumerate(candidates[learner])
        ]
        index = np.concatenate([cases.index[scored] for _, scored in folds])
        hindcasts.append(pd.DataFrame({name: each[-1] for name, each in found.items()}, index))
    columns = ["design", "learner", "candidate", "hyperparameters", "log_loss", "chosen"]
    return pd.DataFrame(records, columns=columns), pd.concat(hindcasts).rename_axis("row")


def _thinned(events: Flags, rng: np.random.Generator, rows: Flags, enough: int) -> Flags:
    """About `enough` of the rows, or as many more as hold a fifth of that of each outcome."""
    rarer = min(events[rows].sum(), (~events[rows]).sum())
    kept = rows.copy()
    kept[rows] = rng.random(rows.sum()) * min(rows.sum(), 5 * rarer) < enough
    return kept


def _hindcast(
    search: tuple[list[Split], Flags, Integers, Shortlist, int], learner: str
) -> tuple[list[float], int, Floats]:
    (ranking, *folds), events, blocks, candidates, seed = search
    shapes, seed = candidates[learner], seed_for(seed, learner)
    tried = ranking.scores(learner, shapes, seed)
    losses = [float(log_losses(events, each).mean()) for each in tried]
    best = int(np.argmin(losses))
    chosen = best if credibility(events, tried[best], tried[0], blocks) > CLEARLY_BETTER else 0
    return losses, chosen, np.hstack([f.scores(learner, [shapes[chosen]], seed)[0] for f in folds])
