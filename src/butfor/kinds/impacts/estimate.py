"""The ways to state an effect. Every ratio is the warmer world's risk over the cooler world's."""

from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from butfor.answers.interval import ends
from butfor.arrays import Floats

Risk = TypeVar("Risk")

HEADLINE, NO_LEARNER, TARGETED = "headline", "no learner", "targeted"


RATIO, SAMPLING = ends("risk_ratio"), ends("sampling_risk_ratio")


def warmer_and_cooler(
    observed: Risk, counterfactual: Risk, *, is_warmer: bool
) -> tuple[Risk, Risk]:
    """Order the two worlds, given whether the counterfactual one is the warmer."""
    return (counterfactual, observed) if is_warmer else (observed, counterfactual)


def point_estimate(observed: float, counterfactual: float, *, is_warmer: bool) -> dict[str, float]:
    """RR = warmer / cooler and ATE = warmer - cooler. A ratio of 0 or infinity is a result."""
    warmer, cooler = warmer_and_cooler(observed, counterfactual, is_warmer=is_warmer)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = float(np.divide(warmer, cooler))
    risks = {"observed_risk": observed, "counterfactual_risk": counterfactual}
    return risks | {"risk_ratio": ratio, "ate": warmer - cooler}


def excess(ratios: Floats, is_warmer: ArrayLike) -> Floats:
    """What the warmer world has beyond the cooler, for each one that was observed."""
    with np.errstate(divide="ignore"):
        return np.where(is_warmer, ratios - 1, 1 - 1 / ratios)


def with_excess(
    table: pd.DataFrame, name: str, observed: ArrayLike, is_warmer: ArrayLike
) -> pd.DataFrame:
    """Add the excess of an amount that was observed. That is known, so the limits are RR's."""
    amounts = np.asarray(observed, float) * excess(table[RATIO].to_numpy(float).T, is_warmer)
    return table.assign(**dict(zip(ends(name), amounts, strict=True)))


def with_attributable_fraction(table: pd.DataFrame) -> pd.DataFrame:
    """Add FAR = 1 - 1 / RR, the share of the warmer world's risk that the cooler world lacks."""
    return with_excess(table, "far", 1, is_warmer=False)
