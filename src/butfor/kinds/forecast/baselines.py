"""Forecasts that need no model of the weather. One is worth only what it adds to the best."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from butfor.arrays import Flags, Floats, Integers
from butfor.kinds.forecast.holdout import forward_folds, resampling_blocks
from butfor.kinds.forecast.outside import as_log_odds, can_learn_from, spread_of, too_short
from butfor.kinds.forecast.pool import fit_pool, pooled
from butfor.kinds.forecast.rows import RECENT, USUAL
from butfor.learning.learner import MARGIN
from butfor.learning.metrics import log_losses
from butfor.learning.split import Split
from butfor.skill.baselines import RULES

CELL_DEGREES = [4, 2, 1, 1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32]
GRID_OFFSETS = [0, 4 / 3, 8 / 3]  # degrees; averaging shifted grids hides the cells' edges
PRIOR_ROWS = [3, 10, 30, 100, 300, 1_000, 3_000, 10_000, 100_000]

Groups = list[Integers]
"""Ever finer codes for each row. A row that belongs to no group has -1."""
Fold = tuple[Flags, Flags]


def rule_scores(cases: pd.DataFrame) -> pd.DataFrame:
    """By rule, the forecasts of every row after the early years, each from earlier years."""
    groupings: dict[str, list[Groups]] = {"base_rate": [[]], "season": [_seasons(cases)]}
    if "latitude" in cases:
        groupings["location"] = [_cells(cases, offset) for offset in GRID_OFFSETS]
    elif "place" in cases and cases["place"].nunique() > 1:
        groupings["location"] = [[cases["place"].to_numpy(int)]]
    events, is_test = cases["event"].to_numpy(), (cases["role"] == "test").to_numpy()
    folds = [*forward_folds(cases), (~is_test, is_test)]
    found = {}
    for name, each in groupings.items():
        prior = _best_prior(events, each, folds[:-1])
        found[name] = np.concatenate([_averaged(events, each, fold, prior) for fold in folds])
    index = np.concatenate([cases.index[scored] for _, scored in folds])

    def regression(terms: pd.DataFrame) -> Floats:
        return np.concatenate([Split(terms, events, *fold).by_default() for fold in folds])

    if (recent := cases.filter(like=RECENT)).size:
        fits = {"latest": regression(recent.iloc[:, :1]), "all": regression(recent)}
        found["persistence"] = _together(logit(pd.DataFrame(fits, index)), cases)
    if (usual := cases.filter(like=USUAL)).size:
        found["fire_history"] = regression(usual.join(recent))
    scores = pd.DataFrame(found, index)
    return scores.assign(**{RULES: _together(logit(scores.drop(columns="base_rate")), cases)})


def outside_scores(values: pd.Series, cases: pd.DataFrame) -> pd.Series:
    """Calibrated on the training years, if they hold it, which leaves its ranking as it is."""
    spread = spread_of(values)
    log_odds = as_log_odds(values.dropna(), spread).to_frame()
    past = cases[values.notna() & (cases["role"] != "test")]
    if can_learn_from(past["event"]):
        return pd.Series(_together(log_odds, past), log_odds.index)
    if spread:
        raise too_short([values.name])
    return expit(log_odds[values.name])


def _together(log_odds: pd.DataFrame, cases: pd.DataFrame) -> Floats:
    past = cases[cases.index.isin(log_odds.index) & (cases["role"] != "test")]
    events, known = past["event"].to_numpy(), log_odds.loc[past.index]
    best_first = sorted(known, key=lambda name: log_losses(events, expit(known[name].values)).sum())
    return pooled(fit_pool(known[best_first], events, resampling_blocks(past)), log_odds)


def nested_rates(events: Flags, groups: Groups, fold: Fold, *, prior_rows: float) -> Floats:
    """(events + m r) / (rows + m) in each group, where r is the rate of the group around it."""
    training, scored = fold
    y = events[training]
    rates = np.full(scored.sum(), y.mean())
    for codes in groups:
        seen, wanted = codes[training] + 1, codes[scored] + 1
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
        losses = (log_losses(events[f[1]], _averaged(events, groupings, f, prior)) for f in folds)
        return float(sum(each.sum() for each in losses))

    return min(PRIOR_ROWS, key=loss)


def _seasons(cases: pd.DataFrame) -> Groups:
    """Months, then thirds of months."""
    month = cases["month"].astype(float)
    return [pd.factorize(key)[0] for key in (month, 3 * month + cases["date"].dt.day // 11)]


def _cells(cases: pd.DataFrame, offset: float) -> Groups:
    north, east = (cases[name].astype(float) + offset for name in ("latitude", "longitude"))
    return [pd.factorize(north // size * 1e9 + east // size)[0] for size in CELL_DEGREES]
