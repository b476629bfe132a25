"""Forecasts that need no model of the weather. One is worth only what it adds to the best."""

import numpy as np
import pandas as pd
from scipy.special import logit

from butfor.arrays import Flags, Floats, Integers
from butfor.kinds.forecast.daily import season_of
from butfor.kinds.forecast.holdout import forward_folds
from butfor.kinds.forecast.pool import best_sum, pooled
from butfor.kinds.forecast.rows import RECENT, USUAL
from butfor.learning.learner import MARGIN
from butfor.learning.metrics import log_losses
from butfor.learning.split import Split
from butfor.skill.baselines import RULES

CELL_DEGREES = [4, 2, 1, 1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32]
GRID_OFFSETS = [0, 4 / 3, 8 / 3]  # degrees; averaging shifted grids hides the cells' edges
PRIOR_ROWS = np.array([[3, 10, 30, 100, 300, 1_000, 3_000, 10_000, 100_000]]).T

Groups = list[pd.Series]
"""Ever finer keys for each row. A row without one belongs to no group."""


def rule_scores(cases: pd.DataFrame) -> pd.DataFrame:
    """By rule, the forecasts of every row after the early years, each from earlier years."""
    events, is_test = cases["event"].to_numpy(), (cases["role"] == "test").to_numpy()
    folds = [*forward_folds(cases), (~is_test, is_test)]
    rows = np.concatenate([np.flatnonzero(scored) for _, scored in folds])
    found, past = pd.DataFrame(index=cases.index[rows]), ~is_test[rows]

    def regression(terms: pd.DataFrame) -> Floats:
        return np.concatenate([Split(terms, events, *fold).by_default() for fold in folds])

    for name, groupings in _groupings(cases).items():
        rates = np.mean([nested_rates(events, each, folds, PRIOR_ROWS) for each in groupings], 0)
        # Tuned as the learners are, so that a baseline is not made to look weak.
        found[name] = min(rates, key=lambda each: log_losses(events[rows], each)[past].sum())
    found["trend"] = regression(season_of(cases["month"] / 12).assign(year=cases["year"]))
    if (recent := cases.filter(like=RECENT)).size:
        fits = {"latest": regression(recent.iloc[:, :1]), "all": regression(recent)}
        found["persistence"] = _together(logit(pd.DataFrame(fits, found.index)), cases)
    if (usual := cases.filter(like=USUAL)).size:
        found["fire_history"] = regression(usual.join(recent))
    return found.assign(**{RULES: _together(logit(found), cases)})


def _together(log_odds: pd.DataFrame, cases: pd.DataFrame) -> Floats:
    past = cases.loc[log_odds.index].query("role != 'test'")
    return pooled(best_sum(log_odds.loc[past.index], past["event"].to_numpy()), log_odds)


def nested_rates(
    events: Flags, groups: Groups, folds: list[tuple[Flags, Flags]], prior_rows: Integers
) -> Floats:
    """(events + m r) / (rows + m) in each group, where r is the rate of the group around it.

    A row for each m in `prior_rows`, and a column for each scored row of each fold.
    """
    levels, found = [pd.factorize(keys)[0] + 1 for keys in groups], []
    for training, scored in folds:
        rates = np.full((len(prior_rows), scored.sum()), events[training].mean())
        for codes in levels:
            counted = training & (codes > 0)
            rows, hits = (np.bincount(codes, w)[codes[scored]] for w in (counted, counted & events))
            rates += (hits - rows * rates) / (rows + prior_rows)
        found.append(rates)
    return np.hstack(found).clip(MARGIN, 1 - MARGIN)


def _groupings(cases: pd.DataFrame) -> dict[str, list[Groups]]:
    """By rule. The season goes by months, and then by thirds of months."""
    month = cases["month"].astype(float)
    found = {"base_rate": [[]], "season": [[month, 3 * month + cases["date"].dt.day // 11]]}
    if "latitude" in cases:
        found["location"] = [_cells(cases, offset) for offset in GRID_OFFSETS]
    elif "place" in cases and cases["place"].nunique() > 1:
        found["location"] = [[cases["place"].astype(float)]]
    else:
        return found
    by_month = [[month, *(12 * keys + month for keys in each)] for each in found["location"]]
    return found | {"local_season": by_month}


def _cells(cases: pd.DataFrame, offset: float) -> Groups:
    north, east = (cases[name].astype(float) + offset for name in ("latitude", "longitude"))
    return [north // size * 1e9 + east // size for size in CELL_DEGREES]
