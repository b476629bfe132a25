"""Known truths to simulate from: the learners' own, and seven that no learner produced.

Each of the seven adds a term in z, the standardised dryness, to the log odds b that the predictors
which no world changes give, and is scaled to the observed event rate.

threshold         log(4) where z is in its top quarter
saturating        1.5 tanh(z)
interaction       0.5 z + 0.3 z b, with b standardised, and log(2) where both are above average
cluster_effect    0.6 z, and a normal effect of SD 1 that a cluster shares
block_effect      0.6 z, and a normal effect of SD 0.5 that a block shares
yearly_slope      z times a slope of mean 0.6 and SD 0.3 that a year shares
surrounding_days  0.5 z + 0.3 times the standardised dryness of the next three days

What is shared is drawn anew in each replicate, and is the same in every world.

For a count or an amount, b is the log of the mean. A daily count varies far less from row to row
than a rare event does, so the terms shrink until they stand out from the noise no more than there.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.polynomial.hermite_e import hermegauss
from scipy.optimize import brentq
from threadpoolctl import threadpool_limits

from butfor.arrays import Floats, Integers, Outcomes
from butfor.climate.twins import OBSERVED
from butfor.learning.crossfit import score, trained_without
from butfor.learning.encoding import encode, fit_encoder, numeric_columns
from butfor.learning.sample import Sample, stretched

SURROUNDING_DAYS = "surrounding_days"
INDEPENDENT_TRUTHS = (
    "threshold",
    "saturating",
    "interaction",
    "cluster_effect",
    "block_effect",
    "yearly_slope",
    SURROUNDING_DAYS,
)
_SLOPE, _SLOPE_SPREAD = 0.6, 0.3
_EVENT_NOISE = 3  # the coefficient of variation of an event that one row in ten has


class Truth(NamedTuple):
    """Probabilities with a row for each row, and a column for each world, `observed` first."""

    given: Floats
    """Those that the outcomes are drawn from."""
    target: Floats
    """Those whose ratio is to be found. They differ where the slope does: a claim about climate
    is one about the long run, not about the years that happened to be seen."""


@dataclass(frozen=True)
class Truths:
    sample: Sample
    of_learners: dict[str, Floats]
    background: Floats
    dryness: Floats
    following: Floats | None = None
    """The dryness of the next days, where it could be built."""
    are_counts: bool = False

    @classmethod
    def of(
        cls,
        sample: Sample,
        predictions: pd.DataFrame,
        windows: Sequence[str] = (),
        *,
        are_counts: bool = False,
    ) -> "Truths":
        by_learner = predictions[list(sample.predictors)].groupby("learner", sort=False)
        of_learners = {learner: table.to_numpy() for learner, table in by_learner}
        after = (
            _standardised(sample.predictors.column(windows[0]).to_numpy(float)) if windows else None
        )
        return cls(sample, of_learners, _background(sample), _dryness(sample), after, are_counts)

    def draw(self, truth: str, rng: np.random.Generator) -> Truth:
        if truth in self.of_learners:
            own = self.of_learners[truth].astype(float)
            return Truth(own, own)
        if truth == "yearly_slope":
            return self.with_varying_slope(self.sample.periods["year"], rng)
        term = stretched(self._term(truth, rng), 1 / self.sample.stretches)
        return self.adding(self._strength * term)

    def outcomes(self, means: Floats, rng: np.random.Generator) -> Outcomes:
        """Draws with these means, and with as much noise as the table's own outcomes have.

        A count is negative binomial. An amount is its mean times a real row's ratio of outcome to
        prediction, which keeps the table's zeros and its tail.
        """
        seen, family = self.sample.events, self.sample.family
        if seen.dtype == bool:
            return means > rng.random(means.T.shape).T
        fits = [each[:, 0] for each in self.of_learners.values()] or [family.baseline]
        fitted = np.mean(fits, axis=0, dtype=float)
        if not self.are_counts:
            ratios = seen / fitted * fitted.sum() / seen.sum()
            amounts: Floats = means * rng.choice(ratios, means.shape, p=fitted / fitted.sum())
            return amounts
        excess = max(family.dispersion(seen, fitted) - 1, 1e-6)
        return rng.poisson(rng.gamma(means / excess, excess)).astype(float)

    @property
    def _strength(self) -> float:
        if self.sample.events.dtype == bool:
            return 1.0
        variation = np.sqrt(self.sample.family.unit / self.sample.events.mean())
        return float(min(1, variation / _EVENT_NOISE))

    def _means(self, linear: Floats) -> Floats:
        """For an array whose first axis is the rows."""
        return self.sample.family.mean(linear.T).T

    def adding(self, term: Floats) -> Truth:
        log_odds = self.background[:, None] + term
        probabilities = self._means(log_odds + self._level(log_odds[:, :1], np.ones(1)))
        return Truth(probabilities, probabilities)

    def with_varying_slope(self, groups: Integers, rng: np.random.Generator) -> Truth:
        """The long run is an integral over the slope, by Gauss-Hermite quadrature."""
        scores, weights = hermegauss(9)
        slopes, weights = _SLOPE + _SLOPE_SPREAD * scores, weights / weights.sum()
        z = self._strength * self.dryness
        background = self.background[:, None]
        base = background + self._level(background + z[:, :1] * slopes, weights)
        drawn = _SLOPE + shared_effect(groups, _SLOPE_SPREAD, rng)
        each = (w * self._means(base + slope * z) for slope, w in zip(slopes, weights, strict=True))
        return Truth(self._means(base + drawn * z), reduce(np.add, each))

    def _level(self, log_odds: Floats, weights: Floats) -> float:
        """The intercept that gives the observed event rate, over a weighted mixture of columns."""
        rate = self.sample.events.mean()
        return float(
            brentq(lambda level: (self._means(log_odds + level) @ weights).mean() - rate, -50, 50)
        )

    def _term(self, truth: str, rng: np.random.Generator) -> Floats:
        z = stretched(self.dryness, self.sample.stretches)
        term: Floats
        match truth:
            case "threshold":
                term = np.log(4) * (z > np.quantile(z[:, 0], 0.75))
            case "saturating":
                term = 1.5 * np.tanh(z)
            case "interaction":
                b = _standardised(self.background[:, None])
                term = 0.5 * z + 0.3 * z * b + np.log(2) * ((z > 0) & (b > 0))
            case "cluster_effect":
                term = _SLOPE * z + shared_effect(self.sample.clusters, 1, rng)
            case "block_effect":
                term = _SLOPE * z + shared_effect(self.sample.blocks.codes, 0.5, rng)
            case _:
                assert self.following is not None, truth
                term = 0.5 * z + 0.3 * stretched(self.following, self.sample.stretches)
        return term


def shared_effect(groups: Integers, spread: float, rng: np.random.Generator) -> Floats:
    """A column of normal draws, one for each group."""
    return rng.normal(0, spread, int(groups.max()) + 1)[groups, None]


def _standardised(worlds: Floats) -> Floats:
    """By the mean and SD of the first column, the observed world's."""
    standard: Floats = (worlds - worlds[:, 0].mean()) / (worlds[:, 0].std() or 1)
    return standard


def _background(sample: Sample) -> Floats:
    fixed = sample.in_scenarios([]).without(sample.predictors.changed)
    everything = np.ones(len(sample.events), bool)
    if fixed.predictors.observed.columns.empty:
        return np.zeros(len(everything))
    with threadpool_limits(1):  # threads would sum in a different order each time
        model = trained_without(fixed, sample.events, seed=0)("logistic", {"penalty": 1.0})
        return sample.family.link(score(fixed, [model], everything).ravel())


def _dryness(sample: Sample) -> Floats:
    """Vapour pressure deficit if the worlds change it; else the first number that they change."""
    observed = sample.predictors[OBSERVED]
    changed = numeric_columns(observed[sample.predictors.changed])
    if not changed:
        return np.zeros((len(observed), len(sample.predictors)))
    driver = ["vpd"] if "vpd" in changed else changed[:1]
    encoder = fit_encoder(observed[driver])
    return np.column_stack([encode(t[driver], encoder)[:, 0] for t in sample.predictors.values()])
