"""One interval for each world, over sampling, learners, the size of the warming and humidity.

The scenarios are a grid of humidity by warming, with an estimate and its sampling limits at each
node. Between the nodes these are interpolated. The share by which vapour follows saturation is
uniform from 0 to 1, and the logarithm of the warming is split-normal over its 5-95% range.
"""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from butfor.arrays import Floats
from butfor.climate.warming import RANGE_SCORE
from butfor.climate.worlds import HUMIDITIES
from butfor.kinds.impacts import estimators
from butfor.kinds.impacts.estimate import with_attributable_fraction

SOURCES = ("sampling", "learners", "warming", "humidity")
_ENDS = ("", "_lower", "_upper")
# Equally likely values of each assumption, so that nothing here is random.
_SHARES = (np.arange(50) + 0.5) / 50
_SCORES = ndtri((np.arange(400) + 0.5) / 400)


def total_intervals(
    headline: pd.DataFrame,
    estimates: pd.DataFrame,
    scenarios: pd.DataFrame,
    confidence: float,
    ceiling: float = 1.0,
) -> pd.DataFrame:
    """A row per world: RR, FAR and ATE, the sampling limits of RR, and each source's share.

    `headline` has a row per scenario, and `estimates` the learners' targeted ones behind it.
    No difference can exceed `ceiling`.
    """
    with np.errstate(divide="ignore"):
        margins = np.log(estimates["risk_ratio_upper"] / estimates["risk_ratio"])
    nodes = scenarios.join(headline.set_index("scenario")).assign(
        one_learner=margins.groupby(estimates["scenario"]).mean()
    )
    rows = [
        {"world": world} | _total(of_world, world, confidence, ceiling)
        for world, of_world in nodes.groupby("world", sort=False)
    ]
    return with_attributable_fraction(pd.DataFrame(rows))


def spanning_total(
    ways: Sequence[pd.DataFrame], scenarios: pd.DataFrame, confidence: float, ceiling: float
) -> pd.DataFrame:
    """By world, the first way's answer within limits that span all. A way is its estimates."""
    is_warmer = scenarios["is_warmer"].to_dict()
    first, *others = (estimators.headline(each, is_warmer) for each in ways)
    headlines = [reduce(estimators.spanning, others, first), *others]
    totals = (
        total_intervals(headline, estimates, scenarios, confidence, ceiling)
        for headline, estimates in zip(headlines, ways, strict=True)
    )
    return reduce(estimators.spanning, totals)


def _total(nodes: pd.DataFrame, world: str, confidence: float, ceiling: float) -> dict[str, float]:
    main = nodes.loc[world]
    if main["humidity"] != "central":  # it is pinned, or plays no part
        nodes = nodes[nodes["humidity"] == main["humidity"]]
    weights, score = interpolation(nodes), float(ndtri((1 + confidence) / 2))
    with np.errstate(divide="ignore"):
        ratios = np.log(nodes[[f"risk_ratio{end}" for end in _ENDS]].to_numpy(float))
    lower, upper = np.exp(mixed_limits(weights, ratios, score))
    differences = nodes[[f"ate{end}" for end in _ENDS]].to_numpy(float)
    ate_lower, ate_upper = mixed_limits(weights, differences, score)
    shares = _shares(weights, ratios, nodes["one_learner"].to_numpy(), score)
    # The sampling interval bounds the whole from within: doubt about a world adds no precision.
    return {
        **main[["observed_risk", "counterfactual_risk", "risk_ratio"]],
        "risk_ratio_lower": min(main["risk_ratio_lower"], lower),
        "risk_ratio_upper": max(main["risk_ratio_upper"], upper),
        "ate": main["ate"],
        "ate_lower": max(-ceiling, min(main["ate_lower"], ate_lower)),
        "ate_upper": min(ceiling, max(main["ate_upper"], ate_upper)),
        "sampling_risk_ratio_lower": main["risk_ratio_lower"],
        "sampling_risk_ratio_upper": main["risk_ratio_upper"],
    } | {f"{source}_share": share for source, share in shares.items()}


def interpolation(nodes: pd.DataFrame) -> Floats:
    """The weight of each node (last axis) at each humidity (first) and warming (second)."""
    by_humidity = {name: np.ones(1) for name in nodes["humidity"]}
    if len(by_humidity) > 1:
        by_humidity = {
            name: (1 - 2 * np.abs(_SHARES - share)).clip(0) for name, share in HUMIDITIES.items()
        }
    by_warming = _warming_weights(nodes.groupby("warming")["mean_warming"].first().to_dict())
    weights = [
        np.outer(by_humidity[node.humidity], by_warming[node.warming])
        for node in nodes.itertuples()
    ]
    return np.stack(weights, axis=-1)


def _warming_weights(means: Mapping[str, float]) -> dict[str, Floats]:
    """Straight in the warming, from the central one through the low or high one and beyond."""
    if len(means) == 1:
        return {"central": np.ones(1)}
    weights = {}
    # A range that reaches zero has no logarithm, so there the warming itself is normal.
    has_logarithm = means["low"] * means["central"] > 0 and means["high"] * means["central"] > 0
    for size, side in [("low", -1), ("high", 1)]:
        reach = (side * _SCORES / RANGE_SCORE).clip(0)
        multiple = means[size] / means["central"] if has_logarithm else 1
        weights[size] = reach if multiple == 1 else (multiple**reach - 1) / (multiple - 1)
    return weights | {"central": 1 - weights["low"] - weights["high"]}


def mixed_limits(weights: Floats, nodes: Floats, score: float) -> tuple[float, float]:
    """Quantiles of a mixture of normal errors. A node is an estimate and its two limits.

    `score` is the normal quantile that those limits stand for, and that these do.
    """
    if not np.isfinite(nodes).all():
        return -np.inf, np.inf
    centre, lower, upper = (weights @ nodes).reshape(-1, 3).T
    return -_upper_limit(-centre, -lower, score), _upper_limit(centre, upper, score)


def _upper_limit(centres: Floats, limits: Floats, score: float) -> float:
    limits = np.maximum(limits, centres)
    if np.ptp(limits) < 1e-13:
        return float(limits.max())
    errors = ((limits - centres) / score).clip(1e-16)

    def excess(limit: float) -> float:
        return float(ndtr((limit - centres) / errors).mean() - ndtr(score))

    return float(brentq(excess, limits.min() - 1e-9, limits.max() + 1e-9, xtol=1e-14))


def _shares(weights: Floats, ratios: Floats, one_learner: Floats, score: float) -> dict[str, float]:
    """Of the variance of log RR. Warming and humidity multiply, and split their joint part."""
    if not np.isfinite(ratios).all():
        return dict.fromkeys(SOURCES, 0.0) | {"sampling": 1.0}
    centre = weights @ ratios[:, 0]
    warming, humidity = centre.mean(axis=0).var(), centre.mean(axis=1).var()
    joint = max(0, centre.var() - warming - humidity) if min(centre.shape) > 1 else 0
    sampling = np.mean((weights @ one_learner / score) ** 2)
    envelope = np.mean((weights @ (ratios[:, 2] - ratios[:, 1]) / (2 * score)) ** 2)
    parts = np.array(
        [sampling, max(0, envelope - sampling), warming + joint / 2, humidity + joint / 2]
    )
    with np.errstate(invalid="ignore"):
        return dict(zip(SOURCES, parts / parts.sum(), strict=True))
