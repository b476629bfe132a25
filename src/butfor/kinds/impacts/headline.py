"""One interval for each world, from every learner's estimate in every scenario.

It takes in, in turn: the learners, by their envelope; the size of the warming and the humidity, by
mixing over them; and the surrounding days, by spanning the specifications that the data leave open.

The scenarios are a grid of humidity by warming, with an estimate and its sampling limits at each
node. Between the nodes these are interpolated. The share by which vapour follows saturation is
uniform from 0 to 1, and the logarithm of the warming is split-normal over its 5-95% range.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from butfor.arrays import Floats
from butfor.climate.emissions import RANGE_SCORE
from butfor.climate.worlds import HUMIDITIES
from butfor.kinds.impacts.estimate import RATIO

SOURCES = ("sampling", "learners", "warming", "humidity", "surrounding_days")
SHARES = [f"{source}_share" for source in SOURCES]
# Equally likely values of each assumption, so that nothing here is random.
_HUMIDITIES = (np.arange(50) + 0.5) / 50
_SCORES = ndtri((np.arange(400) + 0.5) / 400)


def over_learners(estimates: pd.DataFrame) -> pd.DataFrame:
    """By scenario, the geometric mean of the learners' ratios, within their envelope.

    The learners share one data set, so pooling them by inverse variance would invent precision.
    """
    scenarios, values = estimates["scenario"].to_numpy(), estimates[["observed_risk", *RATIO]]
    rows = []
    for scenario in dict.fromkeys(scenarios):
        observed, ratios, lower, upper = values.to_numpy(float)[scenarios == scenario].T
        with np.errstate(divide="ignore"):
            ratio = np.exp(np.log(ratios).mean())
        rows.append((scenario, observed.mean(), ratio, lower.min(), upper.max()))
    return pd.DataFrame(rows, columns=["scenario", *values])


def headline(
    specifications: Sequence[pd.DataFrame], scenarios: pd.DataFrame, confidence: float
) -> pd.DataFrame:
    """By world, the first specification's ratio, within limits that span every one's.

    Each is given as its learners' estimates. The sampling limits are the first one's.
    """
    first, *_ = each = [_over_assumptions(own, scenarios, confidence) for own in specifications]
    lower = np.min([own["risk_ratio_lower"] for own in each], axis=0)
    upper = np.max([own["risk_ratio_upper"] for own in each], axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        width = np.log(first["risk_ratio_upper"] / first["risk_ratio_lower"])
        kept = ((width / np.log(upper / lower)) ** 2).fillna(1)
    first[SHARES] = first[SHARES[:-1]].mul(kept, axis=0).assign(rest=1 - kept).to_numpy()
    return first.assign(risk_ratio_lower=lower, risk_ratio_upper=upper)


def _over_assumptions(
    estimates: pd.DataFrame, scenarios: pd.DataFrame, confidence: float
) -> pd.DataFrame:
    with np.errstate(divide="ignore"):
        margins = np.log(estimates["risk_ratio_upper"] / estimates["risk_ratio"])
    nodes = scenarios.join(over_learners(estimates).set_index("scenario"), how="inner")
    nodes["one_learner"] = margins.groupby(estimates["scenario"]).mean()
    return pd.DataFrame(
        {"world": world} | _mixed(of_world, of_world.loc[world], confidence)
        for world, of_world in nodes.groupby("world", sort=False)
    )


def _mixed(nodes: pd.DataFrame, main: pd.Series, confidence: float) -> dict[str, float]:
    if main["humidity"] != "central":  # it is pinned, or plays no part
        nodes = nodes[nodes["humidity"] == main["humidity"]]
    weights, score = interpolation(nodes), float(ndtri((1 + confidence) / 2))
    with np.errstate(divide="ignore"):
        ratios = np.log(nodes[RATIO].to_numpy(float))
    lower, upper = np.exp(mixed_limits(weights, ratios, score))
    shares = _shares(weights, ratios, nodes["one_learner"].to_numpy(), score)
    # The sampling interval bounds the whole from within: doubt about a world adds no precision.
    return {
        **main[["observed_risk", "risk_ratio"]],
        "risk_ratio_lower": min(main["risk_ratio_lower"], lower),
        "risk_ratio_upper": max(main["risk_ratio_upper"], upper),
        **main[RATIO[1:]].add_prefix("sampling_"),
    } | dict(zip(SHARES[:-1], shares, strict=True))


def interpolation(nodes: pd.DataFrame) -> Floats:
    """The weight of each node (last axis) at each humidity (first) and warming (second)."""
    by_humidity = {name: np.ones(1) for name in nodes["humidity"]}
    if len(by_humidity) > 1:
        by_humidity = {
            name: (1 - 2 * np.abs(_HUMIDITIES - share)).clip(0)
            for name, share in HUMIDITIES.items()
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


def _shares(weights: Floats, ratios: Floats, one_learner: Floats, score: float) -> Floats:
    """Of the variance of log RR. Warming and humidity multiply, and split their joint part."""
    if not np.isfinite(ratios).all():
        return np.array([1.0, 0, 0, 0])
    centre = weights @ ratios[:, 0]
    warming, humidity = centre.mean(axis=0).var(), centre.mean(axis=1).var()
    joint = max(0, centre.var() - warming - humidity) if min(centre.shape) > 1 else 0
    sampling = np.mean((weights @ one_learner / score) ** 2)
    envelope = np.mean((weights @ (ratios[:, 2] - ratios[:, 1]) / (2 * score)) ** 2)
    parts = np.array(
        [sampling, max(0, envelope - sampling), warming + joint / 2, humidity + joint / 2]
    )
    with np.errstate(invalid="ignore"):
        return np.asarray(parts / parts.sum())
