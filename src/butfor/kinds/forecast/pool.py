"""Combining forecasts, calibrating them, and keeping them in step with recent events."""

from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.signal import lfilter
from scipy.special import expit, logit, softmax

from butfor.arrays import Flags, Floats, Integers
from butfor.learning.fold import folds_of
from butfor.learning.learner import MARGIN
from butfor.learning.metrics import clustered_standard_error, log_losses

# A few years cannot show that the simplest forecast knows nothing, so it keeps some slope.
LEAST_SLOPE, MOST_SLOPE = 0.1, 3
SLIGHT = 0.15  # of the largest weight: not worth fitting and storing a learner for
STRETCHES = 5
# Ways to follow recent events: a half-life in days, and the events that hold the odds back.
FOLLOWERS = [(14, 3), (60, 5), (365, 10)]
MEMORY = 1500  # the days that a way's log loss counts for
HEAD_START = 3  # in log loss, of not following events that come in spells


class Pool(TypedDict):
    intercept: float
    weights: dict[str, float]


def pooled(pool: Pool, log_odds: Mapping[str, Any]) -> Floats:
    """expit(intercept + the weighted sum of the members' log odds)."""
    total = sum(weight * np.asarray(log_odds[name]) for name, weight in pool["weights"].items())
    probabilities: Floats = expit(pool["intercept"] + total).clip(MARGIN, 1 - MARGIN)
    return probabilities


def best_sum(log_odds: pd.DataFrame, events: Flags) -> Pool:
    """A logistic regression in which no member counts against the event."""
    x = np.column_stack([np.ones(len(events)), log_odds])

    def loss(beta: Floats) -> tuple[float, Floats]:
        linear = x @ beta
        return (np.logaddexp(0, linear) - events * linear).sum(), (expit(linear) - events) @ x

    bounds = [(None, None), (LEAST_SLOPE, MOST_SLOPE), *[(0, MOST_SLOPE)] * (x.shape[1] - 2)]
    intercept, *slopes = minimize(loss, np.zeros(x.shape[1]), jac=True, bounds=bounds).x.tolist()
    return Pool(intercept=intercept, weights=dict(zip(log_odds, slopes, strict=True)))


def fit_pool(log_odds: pd.DataFrame, events: Flags, blocks: Integers) -> Pool:
    """From the first member towards the best sum of all, as far as that is credible; calibrated."""
    rivals = log_odds, log_odds.iloc[:, :1]
    new, old = (_held_out(each, events, blocks) for each in rivals)
    share = credibility(events, new, old, blocks)
    best, simple = (pd.Series(best_sum(each, events)["weights"]) for each in rivals)
    mixed = (share * best).add((1 - share) * simple, fill_value=0)
    kept = mixed[mixed >= SLIGHT * mixed.max()]
    shares = kept / kept.sum()
    level = best_sum((log_odds[shares.index] @ shares).to_frame("sum"), events)
    return Pool(intercept=level["intercept"], weights=(level["weights"]["sum"] * shares).to_dict())


def _held_out(log_odds: pd.DataFrame, events: Flags, blocks: Integers) -> Floats:
    """Each stretch of time by the best sum of the others. On its own rows, more always helps."""
    stretches, found = STRETCHES * blocks // (blocks.max() + 1), np.empty(len(events))
    for others, own in folds_of(stretches):
        found[own] = pooled(best_sum(log_odds[others], events[others]), log_odds[own])
    return found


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
    mixed: Floats = (softmax(records, axis=0) * ways).sum(axis=0)
    if spell > 1:  # all or nothing: even a slight shift would reorder forecasts that are tied
        mixed = np.where(records[1] > records[0] + HEAD_START, ways[1], ways[0])
    return mixed.clip(MARGIN, 1 - MARGIN)
