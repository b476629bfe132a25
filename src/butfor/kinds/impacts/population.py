"""From a table that over-samples events back to the population that it was drawn from.

Models are fitted on the table as it is. Sampling by the outcome only adds a constant to the log
odds (Prentice and Pyke 1979), so their risks are moved back by it, and averaged with weights.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from butfor.arrays import Flags, Floats, Outcomes
from butfor.errors import ButforError
from butfor.kinds.impacts.changes import Change
from butfor.learning.weights import population_weights, with_odds_raised
from butfor.response.model import Fit
from butfor.study.events import Study

# Few real tables of fires have so many events, and most samples that were balanced do.
SUSPECT_RATE = 0.2


@dataclass(frozen=True)
class Population:
    weights: Floats
    """Q / H for events and (1 - Q) / (1 - H) for the rest: Q is its event rate, H the table's."""
    offset: float
    """What it adds to the table's log odds."""

    @classmethod
    def of(cls, events: Flags | Floats, rate: float | None) -> "Population":
        """`events` may be probabilities. Without a rate, the table is the population."""
        if rate is None:
            return cls(np.broadcast_to(1.0, len(events)), 0.0)
        weights = population_weights(events, population_rate=rate)
        return cls(weights, float(logit(rate) - logit(events.mean())))

    def risks(self, predictions: Any) -> Any:
        """Of a table or an array of them."""
        return with_odds_raised(predictions, self.offset)

    def mean(self, values: Floats) -> float:
        return float((self.weights * values).mean())

    def centred(self, influence: Floats, events: Outcomes) -> Floats:
        """Among events and among the rest, since the sampling, not chance, set their numbers."""
        if not self.offset:
            return influence
        among = [influence[:, rows].mean(axis=1, keepdims=True) for rows in (events, ~events)]
        return np.asarray(influence - np.where(events, *among))

    def convexity_bias(self, fit: Fit, change: Change, risks: Floats, weights: Floats) -> Floats:
        """How far noise in the coefficients moves a weighted mean of a scenario's risks.

        The population's small risks are convex in their log odds, and in a small sample that adds
        up to a standard error.
        """
        if not self.offset:
            return np.zeros(len(risks))
        covariance = np.linalg.inv(fit.hessian)[np.ix_(change.columns, change.columns)]
        x = change.values.times(np.eye(len(covariance)))
        raised = ((x @ covariance) * x).sum(axis=1) * risks * (1 - risks) * (0.5 - risks)
        bias: Floats = np.abs((weights * raised).mean(axis=1))
        return bias


def refuse_unstated_sampling(events: pd.Series, study: Study) -> None:
    """A ratio of risks depends on the base rate, so a balanced sample would understate it."""
    is_stated = study.population_rate or study.complete
    if (
        study.event
        and study.hazard == "wildfire"
        and events.mean() >= SUSPECT_RATE
        and not is_stated
    ):
        raise ButforError(
            f"{events.mean():.0%} of the rows are events, which suggests a sample that favours "
            "them. The risk ratio depends on the true share. Which is it?\n"
            "- Rows were sampled by their outcome: give the share of events in the whole "
            "population as `population_rate`, such as 0.02.\n"
            "- They were not: set `complete: true`."
        )
