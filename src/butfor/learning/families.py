"""What kind of outcome a row has: its link, its variance, its loss, and how a learner fits it.

Both links are canonical, so one regression serves both, and its fit keeps the observed total.
In an array, rows run along the last axis.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import xlogy

from butfor.arrays import Flags, Floats, Integers, Outcomes
from butfor.errors import ButforError
from butfor.learning.learner import MARGIN, Hyperparameters, RateLearner, Rates
from butfor.learning.registry import LEARNERS, learner_named

_LARGEST_LOG = 200  # so that a Newton step which overshoots is halved, and does not overflow


class Family:
    """Yes or no, with the logit as link."""

    ceiling = 1.0
    """The largest mean that a row can have."""
    unit = 1.0
    """How much of the outcome is as much evidence as one event. Penalties scale by it."""
    baseline: Any = 1.0
    """What each row's mean is proportional to, before any predictor is known."""

    def link(self, means: Floats) -> Floats:
        risks = means.astype(float).clip(MARGIN, 1 - MARGIN)
        linear: Floats = np.log(risks / (1 - risks))  # several times as fast as scipy's
        return linear

    def mean(self, linear: Floats) -> Floats:
        means: Floats = 1 / (1 + np.exp(-np.maximum(linear, -_LARGEST_LOG)))
        return means

    def slope(self, means: Floats) -> Floats:
        """Of the mean in the linear predictor. Times the dispersion, it is the variance."""
        return means * (1 - means)

    def cumulant(self, linear: Floats) -> Floats:
        """The log likelihood is y linear - cumulant."""
        values: Floats = np.maximum(linear, 0) + np.log1p(np.exp(-np.abs(linear)))
        return values

    def dispersion(self, outcomes: Outcomes, means: Floats) -> float:
        return 1.0

    def losses(self, outcomes: Outcomes, means: Floats) -> Floats:
        """Each row's -log of the probability given to what happened."""
        given = np.where(outcomes, means, 1 - means.astype(float))
        losses: Floats = -np.log(given.clip(MARGIN))
        return losses

    def ranked(self, outcomes: Outcomes, means: Floats) -> tuple[Flags, Floats]:
        """The rows that a good model scores highest, and its scores."""
        return outcomes, means

    def subset(self, keep: Flags | Integers) -> "Family":
        return self

    def fit(
        self, learner: str, prepared: Any, y: Outcomes, shape: Hyperparameters, *, seed: int
    ) -> Any:
        return learner_named(learner).fit(prepared, y, shape, seed=seed)

    def predict(self, learner: str, model: Any, twins: Floats) -> Floats:
        """`twins` holds each row in every scenario, side by side."""
        return learner_named(learner).predict(model, twins)


@dataclass(frozen=True)
class QuasiPoisson(Family):
    """Counts and amounts, as quasi-Poisson: a log link, and a variance in step with the mean.

    Only the mean must be right, since intervals come from the residuals. The link is the log of a
    row's mean over its baseline, so no number depends on the outcome's units.
    """

    baseline: Floats = field()
    unit: float = 1.0
    ceiling = np.inf

    def link(self, means: Floats) -> Floats:
        linear: Floats = np.log((means / self.baseline).clip(MARGIN))
        return linear

    def mean(self, linear: Floats) -> Floats:
        means: Floats = self.baseline * np.exp(np.minimum(linear, _LARGEST_LOG))
        return means

    def slope(self, means: Floats) -> Floats:
        return means

    def cumulant(self, linear: Floats) -> Floats:
        return self.mean(linear)

    def dispersion(self, outcomes: Outcomes, means: Floats) -> float:
        """As a ratio of sums, which one surprise in a row of tiny mean cannot blow up."""
        return float(((outcomes - means) ** 2).sum() / means.sum())

    def losses(self, outcomes: Outcomes, means: Floats) -> Floats:
        """Half the Poisson deviance."""
        means = np.maximum(means, MARGIN * self.baseline)
        losses: Floats = (xlogy(outcomes, outcomes / means) - outcomes + means) / self.unit
        return losses

    def ranked(self, outcomes: Outcomes, means: Floats) -> tuple[Flags, Floats]:
        return outcomes > self.baseline, means / self.baseline

    def subset(self, keep: Flags | Integers) -> "QuasiPoisson":
        return replace(self, baseline=self.baseline[keep])

    def fit(
        self, learner: str, prepared: Any, y: Outcomes, shape: Hyperparameters, *, seed: int
    ) -> Any:
        rates = Rates(y / self.baseline, self.baseline / self.unit)
        return rate_learner(learner).fit(prepared, rates, shape, seed=seed)

    def predict(self, learner: str, model: Any, twins: Floats) -> Floats:
        rates = rate_learner(learner).predict_rate(model, twins)
        return rates * self.baseline.repeat(len(rates) // len(self.baseline))


EVENTS = Family()


def family_of(cases: pd.DataFrame) -> Family:
    """`event` is yes or no, or else how much happened, beside each row's `exposure`."""
    if cases["event"].dtype == bool:
        return EVENTS
    outcomes, exposure = cases["event"].to_numpy(), cases["exposure"].to_numpy()
    plain = QuasiPoisson(exposure * outcomes.sum() / exposure.sum())
    return replace(plain, unit=plain.dispersion(outcomes, plain.baseline))


def rate_learner(name: str) -> RateLearner:
    if isinstance(learner := learner_named(name), RateLearner):
        return learner
    able = [each for each in LEARNERS if isinstance(learner_named(each), RateLearner)]
    raise ButforError(
        f"The learner '{name}' fits only yes-or-no events, not an `outcome`.\n"
        f"Choose from {', '.join(able)}."
    )
