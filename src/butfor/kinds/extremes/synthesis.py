"""World Weather Attribution's synthesis of observations and climate models (Otto et al. 2024).

It averages variances, so more models do not narrow the interval. Each side of an interval is
treated on its own.
"""

from typing import Literal

import numpy as np
import pandas as pd
import scipy
from scipy.special import ndtri

from butfor.arrays import Floats
from butfor.kinds.extremes.answers import INTERVAL

Scale = Literal["ratio", "percent", "absolute"]
COLUMNS = ["group", "name", *INTERVAL, "wide_lower", "wide_upper", "stand_in"]
SIDES = np.array([-1, 1])


@np.errstate(all="ignore")
def synthesise(
    observed: pd.DataFrame, models: pd.DataFrame, scale: Scale, confidence: float = 0.95
) -> pd.DataFrame:
    """From rows of `name`, `estimate`, `lower` and `upper`; either table may be empty.

    Each row comes back in its `group`, `dataset` or `model`, with its limits also widened by its
    group's spread. Then come `observations`, `models`, `weighted` and `unweighted`. `stand_in`
    marks a row whose infinities were replaced, and each that follows from one. A row with no
    finite limit is left out.
    """
    k = round(ndtri((1 + confidence) / 2), 2)
    groups = {"observations": observed, "models": models}
    given = {g: to_additive(each[INTERVAL].to_numpy(float), scale) for g, each in groups.items()}
    rows, pooled = [], []
    for (group, table), member in zip(groups.items(), ("dataset", "model"), strict=True):
        values = finite(given[group], np.vstack(list(given.values())))
        usable = np.isfinite(values).all(axis=1)
        if not usable.any():
            continue
        estimates, halves = values[usable, 0], np.abs(values[usable, 1:] - values[usable, :1])
        marks = np.isinf(given[group]).sum(axis=1) > 0
        pool = _pool_models if member == "model" else _pool_observations
        mean, half, spread = pool(estimates, halves, k)
        members = zip(table["name"][usable], marks[usable], estimates, halves, strict=True)
        for name, mark, at, own in members:
            rows.append([member, name, *_limits(at, own, np.hypot(own, k * spread)), mark])
        rows.append([group, group.capitalize(), *_limits(mean, half), marks.any()])
        pooled.append([mean, *half])
    if len(pooled) == 2:
        means, halves = np.array(pooled)[:, 0], np.array(pooled)[:, 1:]
        mark = any(row[-1] for row in rows)
        for group, weights in (("weighted", halves.sum(axis=1) ** -2), ("unweighted", None)):
            half = np.sqrt(np.average(halves**2, weights=weights, axis=0))
            mean = np.average(means, weights=weights)
            rows.append([group, group.capitalize(), *_limits(mean, half), mark])
    table, numbers = pd.DataFrame(rows, columns=COLUMNS), COLUMNS[2:-1]
    table[numbers] = from_additive(table[numbers].to_numpy(dtype=float), scale)
    return table.astype({"stand_in": bool})


def _pool_observations(estimates: Floats, halves: Floats, k: float) -> tuple[float, Floats, float]:
    """Data sets share their weather, so averaging them gains nothing."""
    spread = float(estimates.std(ddof=1)) if len(estimates) > 1 else 0.0
    return float(estimates.mean()), np.hypot(halves.mean(axis=0), k * spread), spread


def _pool_models(estimates: Floats, halves: Floats, k: float) -> tuple[float, Floats, float]:
    """The spread between models is what brings their chi-squared down to its expectation."""

    def weights(spread: float) -> Floats:
        return np.asarray(1 / ((halves.mean(axis=1) / k) ** 2 + spread**2))

    def excess(spread: float) -> float:
        gaps = estimates - np.average(estimates, weights=weights(spread))
        facing = np.where(gaps > 0, halves[:, 0], halves[:, 1])
        return float(np.sum(gaps**2 / ((facing / k) ** 2 + spread**2)) - (len(estimates) - 1))

    is_spread = len(estimates) > 1 and excess(0) > 0
    spread = scipy.optimize.brentq(excess, 0, 2 * np.ptp(estimates)) if is_spread else 0.0
    variances = np.average(halves**2 + (k * spread) ** 2, weights=weights(spread), axis=0)
    return float(np.average(estimates, weights=weights(spread))), np.sqrt(variances), spread


@np.errstate(invalid="ignore")
def finite(values: Floats, others: Floats) -> Floats:
    """Replace infinities in rows of (estimate, lower, upper), above and then below.

    An infinite limit is put three times as far out as the other. An infinite estimate first
    becomes the group's furthest finite limit, or failing that its furthest replaced one, or
    failing that the furthest of the `others`.
    """
    for _ in ("above", "below"):
        estimate, lower, upper = values.T
        inferred = np.where(upper == np.inf, estimate + 3 * (estimate - lower), upper)
        known = next((x for x in (upper, inferred) if np.isfinite(x).any()), others[:, 2])
        furthest = known[np.isfinite(known)].max(initial=-np.inf)
        # Where that is below the row's own lower limit, the row cannot be placed.
        stand_in = np.where(furthest > lower, furthest, np.nan)
        estimate = np.where(estimate == np.inf, stand_in, estimate)
        upper = np.where(upper == np.inf, estimate + 3 * (estimate - lower), upper)
        values, others = -np.column_stack([estimate, upper, lower]), -others[:, [0, 2, 1]]
    return values


def to_additive(values: Floats, scale: Scale) -> Floats:
    if scale == "absolute":
        return values
    return np.log(values) if scale == "ratio" else np.log1p(values / 100)


def from_additive(values: Floats, scale: Scale) -> Floats:
    if scale == "absolute":
        return values
    return np.exp(values) if scale == "ratio" else 100 * np.expm1(values)


def _limits(mean: float, half: Floats, wide: Floats | float = np.nan) -> list[float]:
    return [mean, *(mean + SIDES * half), *(mean + SIDES * wide)]
