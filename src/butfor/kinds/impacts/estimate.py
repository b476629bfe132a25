"""What an estimator returns. Every ratio is the warmer world's risk over the cooler world's."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

Risk = TypeVar("Risk")


@dataclass(frozen=True)
class Estimate:
    """Limits are NaN for an estimator that has no interval."""

    observed_risk: float
    counterfactual_risk: float
    risk_ratio: float
    ate: float
    risk_ratio_lower: float = np.nan
    risk_ratio_upper: float = np.nan
    ate_lower: float = np.nan
    ate_upper: float = np.nan
    log_standard_error: float = np.nan
    """Of log RR, where the interval comes from one."""


def warmer_and_cooler(
    observed: Risk, counterfactual: Risk, *, is_warmer: bool
) -> tuple[Risk, Risk]:
    """Order the two worlds, given whether the counterfactual one is the warmer."""
    return (counterfactual, observed) if is_warmer else (observed, counterfactual)


def point_estimate(observed: float, counterfactual: float, *, is_warmer: bool) -> Estimate:
    """RR = warmer / cooler and ATE = warmer - cooler. A ratio of 0 or infinity is a result."""
    warmer, cooler = warmer_and_cooler(observed, counterfactual, is_warmer=is_warmer)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.divide(warmer, cooler)
    return Estimate(float(observed), float(counterfactual), float(ratio), float(warmer - cooler))


def with_attributable_total(
    estimates: pd.DataFrame, observed: pd.Series | float, is_warmer: pd.Series | bool
) -> pd.DataFrame:
    """Add how much more the warmer world has than the cooler, given the observed total.

    That total is known, so the limits are the ratio's.
    """
    totals = {}
    for end in ("", "_lower", "_upper"):
        ratio = estimates[f"risk_ratio{end}"].astype(float)
        totals[f"attributable{end}"] = observed * np.where(is_warmer, ratio - 1, 1 - 1 / ratio)
    return estimates.assign(**totals)


def with_attributable_fraction(estimates: pd.DataFrame) -> pd.DataFrame:
    """Add FAR = 1 - 1 / RR, the share of the warmer world's risk that the cooler world lacks."""
    ends = ("", "_lower", "_upper")
    return estimates.assign(**{f"far{end}": 1 - 1 / estimates[f"risk_ratio{end}"] for end in ends})
