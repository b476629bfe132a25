"""Forecasts that know no weather. A model is worth only what it adds to the best of them."""

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats, Integers
from butfor.kinds.forecast.holdout import Fold, forward_folds
from butfor.learning.learner import MARGIN
from butfor.learning.metrics import log_losses

CELL_DEGREES = [4, 2, 1, 1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32]
GRID_OFFSETS = [0, 4 / 3, 8 / 3]  # degrees; averaging shifted grids hides the cells' edges
PRIOR_ROWS = [3, 10, 30, 100, 300, 1_000, 3_000, 10_000, 100_000]

Groups = list[Integers]
"""Ever finer codes for each row. A row that belongs to no group has -1."""


def baseline_scores(cases: pd.DataFrame) -> dict[str, Floats]:
    """For the test rows: `base_rate`, `season` and, given coordinates, `location`."""
    groupings: dict[str, list[Groups]] = {"base_rate": [[]], "season": [_seasons(cases)]}
    if "latitude" in cases:
        groupings["location"] = [_cells(cases, offset) for offset in GRID_OFFSETS]
    events, is_test = cases["event"].to_numpy(), (cases["role"] == "test").to_numpy()
    folds, final = forward_folds(cases), Fold(~is_test, is_test)
    return {
        name: _averaged(events, each, final, _best_prior(events, each, folds))
        for name, each in groupings.items()
    }


def nested_rates(events: Flags, groups: Groups, fold: Fold, *, prior_rows: float) -> Floats:
    """(events + m r) / (rows + m) in each group, where r is the rate of the group around it."""
    y = events[fold.training]
    rates = np.full(fold.scored.sum(), y.mean())
    for codes in groups:
        seen, wanted = codes[fold.training] + 1, codes[fold.scored] + 1
        rows, hits = (np.bincount(seen, w, minlength=codes.max() + 2)[wanted] for w in (None, y))
        rates = np.where(wanted > 0, (hits + prior_rows * rates) / (rows + prior_rows), rates)
    return rates.clip(MARGIN, 1 - MARGIN)


def _averaged(events: Flags, groupings: list[Groups], fold: Fold, prior_rows: float) -> Floats:
    rates = [nested_rates(events, groups, fold, prior_rows=prior_rows) for groups in groupings]
    mean: Floats = np.mean(rates, axis=0)
    return mean


def _best_prior(events: Flags, groupings: list[Groups], folds: list[Fold]) -> float:
    """Tuned as the learners are, so that a baseline is not made to look weak."""

    def loss(prior: float) -> float:
        losses = (
            log_losses(events[f.scored], _averaged(events, groupings, f, prior)) for f in folds
        )
        return float(sum(each.sum() for each in losses))

    return min(PRIOR_ROWS, key=loss)


def _seasons(cases: pd.DataFrame) -> Groups:
    """Months, then thirds of months."""
    month = cases["month"].astype(float)
    return [pd.factorize(key)[0] for key in (month, 3 * month + cases["date"].dt.day // 11)]


def _cells(cases: pd.DataFrame, offset: float) -> Groups:
    north, east = (cases[name].astype(float) + offset for name in ("latitude", "longitude"))
    return [pd.factorize(north // size * 1e9 + east // size)[0] for size in CELL_DEGREES]
