"""From each row's influence to a margin of error, when rows depend on one another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import ncf

from butfor.arrays import Flags, Floats, Integers
from butfor.learning.learner import MARGIN
from butfor.learning.metrics import clustered_standard_error

# In standard errors. The step is smooth and additive, so a truth with a jump leaves up to one.
# Coarser groups allow for less, since their own errors and quantiles are larger already.
CLUSTERS_BIAS, PERIODS_BIAS = 1.0, 0.5


@dataclass(frozen=True)
class Spread:
    """The margin under one grouping, allowing for groups that are few or that dominate.

    Let h be a group's share of the variance that the model expects. The fit has absorbed that
    share of the group's own residual, so its influence is divided by 1 - h, as a jackknife
    would. The degrees of freedom are the effective number of groups, 1 / sum(h^2), or the
    number that hold an event if that is fewer, less one.
    """

    groups: Integers
    inflation: Floats
    quantile: float

    @classmethod
    def of(
        cls, variances: Floats, groups: Integers, events: Flags, level: float, bias: float
    ) -> "Spread":
        if not variances.any():
            return cls(groups, np.ones(len(groups)), np.inf)
        shares = np.bincount(groups, variances) / variances.sum()
        freedom = min(1 / (shares @ shares), len(np.unique(groups[events]))) - 1
        quantile = _critical_value(level, freedom, bias) if freedom >= 1 else np.inf
        return cls(groups, 1 / (1 - shares[groups]).clip(MARGIN), quantile)

    def standard_error(self, influence: Floats) -> float:
        return clustered_standard_error(influence * self.inflation, self.groups)

    def margin(self, influence: Floats) -> float:
        error = self.standard_error(influence)
        return self.quantile * error if error else 0


def spreads_of(
    variances: Floats, groupings: Sequence[Integers], events: Flags, level: float
) -> list[Spread]:
    """One for each grouping, of which the first is the clusters."""
    return [
        Spread.of(variances, groups, events, level, PERIODS_BIAS if place else CLUSTERS_BIAS)
        for place, groups in enumerate(groupings)
    ]


def widest(spreads: Sequence[Spread], influence: Floats) -> tuple[float, float]:
    """The largest margin, and the standard error behind it."""
    spread = max(spreads, key=lambda each: each.margin(influence))
    return spread.margin(influence), spread.standard_error(influence)


def _critical_value(level: float, freedom: float, bias: float) -> float:
    """The quantile of |t| when the estimate is off by `bias`. Its square is a shifted F."""
    return float(np.sqrt(ncf.ppf(level, 1, freedom, bias**2)))
