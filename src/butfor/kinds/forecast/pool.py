"""Combining forecasts, calibrating them, and keeping them in step with recent events."""

from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.signal import lfilter
from scipy.special import expit, logit, softmax

from butfor.arrays import Flags, Floats, Integers
from butfor.learning.learner import MARGIN
from butfor.learning.metrics import clustered_standard_error, log_losses

# A few years cannot show that the simplest forecast knows nothing, so it keeps some slope.
LEAST_SLOPE, MOST_SLOPE = 0.1, 3
SLIGHT = 0.02  # a weight that is not worth fitting and storing a learner for
# Ways to follow recent events: a half-life in days, and the events that hold the odds back.
FOLLOWERS = [(14, 3), (60, 5), (365, 10)]
HEAD_START, MEMORY = 3, 1500  # of not following, in log loss; and the days that a loss counts for


class Pool(TypedDict):
    intercept: float
    weights: dict[str, float]


def pooled(pool: Pool, log_odds: Mapping[str, Any]) -> Floats:
    """expit(intercept + the weighted sum of the members' log odds)."""
    total = sum(weight * np.asarray(log_odds[name]) for name, weight in pool["weights"].items())
    probabilities: Floats = expit(pool["intercept"] + total).clip(MARGIN, 1 - MARGIN)
    return probabilities


def fit_pool(log_odds: pd.DataFrame, events: Flags, blocks: Integers) -> Pool:
    """Between the first member, calibrated, and the best sum of all, as far as that is credible."""
    x = np.column_stack([np.ones(len(events)), log_odds])
    others = x.shape[1] - 2
    simple = _regression(x, events, [(LEAST_SLOPE, MOST_SLOPE), *[(0, 0)] * others])
    best = _regression(x, events, [(0, MOST_SLOPE)] * (1 + others)) if others else simple
    share = credibility(events, expit(x @ best), expit(x @ simple), blocks)
    mixed = simple + share * (best - simple)
    is_slight = (mixed < SLIGHT) & (np.arange(len(mixed)) > 1)
    intercept = mixed[0] + mixed[is_slight] @ x[:, is_slight].mean(axis=0)
    weights = pd.Series(mixed[1:], log_odds.columns)[~is_slight[1:]]
    return Pool(intercept=float(intercept), weights=weights.to_dict())


def credibility(events: Flags, new: Floats, old: Floats, blocks: Integers) -> float:
    """z^2 / (1 + z^2), where `new` saves z standard errors of `old`'s log loss; or 0."""
    saved = log_losses(events, old) - log_losses(events, new)
    gain, error = saved.mean(), clustered_standard_error(saved - saved.mean(), blocks)
    return float(gain**2 / (gain**2 + error**2)) if gain > 0 else 0.0


def spell_of(events: Flags, probabilities: Floats, blocks: Integers) -> float:
    """How many events it takes to say as much as one that is independent of the others."""
    excess = events - probabilities
    error = len(events) * clustered_standard_error(excess - excess.mean(), blocks)
    return max(1.0, error**2 / int(events.sum()))


def followed(
    probabilities: Floats, outcomes: Floats, issued: Integers, known: Integers, spell: float = 1
) -> Floats:
    """With the odds scaled by recent events over those expected, as far as that has paid so far.

    A forecast uses the outcomes that were `known` before the day when it is `issued`. NaN is none.
    Events that come in spells count for less, and only their slow drift is followed.
    """
    first, seen = min(issued.min(), known.min()), ~np.isnan(outcomes)

    def recent(values: Floats, half_life: float) -> Floats:
        by_day = np.bincount(
            known[seen] - first + 1, values[seen] / spell, issued.max() - first + 1
        )
        sums: Floats = lfilter([1], [1, -(0.5 ** (1 / half_life))], by_day)[issued - first]
        return sums

    def log_odds(events: Floats, half_life: float, prior: float) -> Floats:
        return np.log((prior + recent(events, half_life)) / (prior + recent(1 - events, half_life)))

    followers = FOLLOWERS if spell == 1 else FOLLOWERS[-1:]
    shifts = [0, *(log_odds(outcomes, *way) - log_odds(probabilities, *way) for way in followers)]
    ways = np.array([expit(logit(probabilities) + shift) for shift in shifts])
    records = np.array([-recent(log_losses(outcomes > 0, way), MEMORY) for way in ways])
    records[0] += HEAD_START
    mixed: Floats = (softmax(records, axis=0) * ways).sum(axis=0).clip(MARGIN, 1 - MARGIN)
    return mixed


def _regression(x: Floats, events: Flags, slopes: list[tuple[float, float]]) -> Floats:
    """Logistic, with an intercept and then bounded slopes."""

    def loss(beta: Floats) -> tuple[float, Floats]:
        linear = x @ beta
        return (np.logaddexp(0, linear) - events * linear).sum(), (expit(linear) - events) @ x

    bounds = [(None, None), *slopes]
    beta: Floats = minimize(loss, np.zeros(x.shape[1]), jac=True, bounds=bounds).x
    return beta
