"""From each row's influence to a margin of error, when rows depend on one another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ncfdtr, ncfdtri

from butfor.arrays import Floats, Integers, Outcomes
from butfor.learning.learner import MARGIN


@dataclass(frozen=True)
class ClusterRobust:
    """The cluster-robust error under one grouping, allowing for clusters that are few or dominate.

    Let h be a cluster's leverage: its share of the variance that the model expects. The fit has
    absorbed that share of the cluster's own residual, so its influence is divided by 1 - h, as a
    jackknife would. The degrees of freedom are the effective number of clusters, 1 / sum(h^2), or
    the number that hold an event if that is fewer, less one. Of a count or an amount, the clusters
    that hold it are counted by Kish's number, so a few huge fires count as few.
    """

    clusters: Integers
    inflation: Floats
    degrees_of_freedom: float
    bias: float
    """What the margin allows for, in standard errors."""
    quantile: float

    @classmethod
    def of(
        cls, variances: Floats, clusters: Integers, outcome: Outcomes, level: float, bias: float
    ) -> "ClusterRobust":
        """`variances` are those of each row's influence, as the model expects them."""
        if not variances.any():
            return cls(clusters, np.ones(clusters.max() + 1), 0, bias, np.inf)
        leverage = np.bincount(clusters, variances) / variances.sum()
        held = np.bincount(clusters, outcome)
        df = min(kish(leverage), kish(held > 0 if outcome.dtype == bool else held)) - 1
        # The square of a t statistic that is off by `bias` is a non-central F.
        quantile = float(np.sqrt(ncfdtri(1, df, bias**2, level))) if df >= 1 else np.inf
        return cls(clusters, 1 / (1 - leverage).clip(MARGIN), df, bias, quantile)

    def standard_error(self, influence: Floats) -> float:
        by_cluster = np.bincount(self.clusters, influence) * self.inflation
        return float(np.linalg.norm(by_cluster) / len(influence))

    def margin(self, influence: Floats) -> tuple[float, float]:
        """With the standard error behind it."""
        error = self.standard_error(influence)
        return self.quantile * error if error else 0, error

    def p_value(self, estimate: float, influence: Floats) -> float:
        """Of a true value of zero: 1 less the level whose margin just reaches it."""
        if self.degrees_of_freedom < 1 or not (error := self.standard_error(influence)):
            return 1.0
        return float(1 - ncfdtr(1, self.degrees_of_freedom, self.bias**2, (estimate / error) ** 2))


def widest(errors: Sequence[ClusterRobust], influence: Floats) -> tuple[float, float]:
    """The largest margin of several groupings, and the standard error behind it."""
    return max((each.margin(influence) for each in errors), key=lambda found: found[0])


def kish(sizes: Outcomes) -> float:
    """How many equal parts would be as concentrated as these."""
    sizes = sizes.astype(float)
    return float(sizes.sum() ** 2 / (sizes @ sizes)) if sizes.any() else 0.0
