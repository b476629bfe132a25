"""The paper's estimators (section 4.2.2), with their bootstrap over rows.

paper         mean(p1)                             against mean(y)
ppi           mean(p1) + mean(y - p0)              against mean(y)  (Angelopoulos et al. 2023)
ppi_weighted  mean(p1) + sum(w (y - p0)) / sum(w)  against mean(y), with w the odds of the scenario
model         mean(p1)                             against mean(p0)
"""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from butfor.answers.bootstrap import Bootstrap
from butfor.answers.interval import limits_of
from butfor.arrays import Floats, Outcomes
from butfor.climate.twins import OBSERVED
from butfor.frames import Frames
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.estimate import (
    TARGETED,
    point_estimate,
    warmer_and_cooler,
    with_attributable_fraction,
)
from butfor.seeds import rng_for

ESTIMATORS = (TARGETED, "paper", "paper_full_fit", "model", "ppi", "ppi_weighted")
RESAMPLES = 1000
MOST_BAGS = 2000  # dealing into so many moves a width by 2%, less than the resampling does


def over_rows(rows: int, rng: np.random.Generator, resamples: int = RESAMPLES) -> Bootstrap:
    """A long table is first dealt at random into bags, which are resampled whole.

    A mean's variance is the same that way, and the cost does not grow with the rows.
    """
    bags = rng.permutation(rows) % MOST_BAGS if rows > MOST_BAGS else np.arange(rows)
    return Bootstrap(bags, resamples, rng)


@dataclass(frozen=True)
class PaperEstimators:
    comparison: Comparison
    weights: Mapping[str, Floats]
    """By world, the importance weights that carry observed rows to its main scenario."""
    resamples: int = RESAMPLES

    @classmethod
    def of(
        cls, comparison: Comparison, propensity: pd.DataFrame, resamples: int = RESAMPLES
    ) -> "PaperEstimators":
        odds = 1 / propensity["observed"] - 1
        return cls(comparison, {w: odds.loc[w].to_numpy() for w in comparison.worlds}, resamples)

    @cached_property
    def bootstrap(self) -> Bootstrap:
        rng = rng_for(self.comparison.seed, "bootstrap")
        return over_rows(len(self.comparison.sample.events), rng, self.resamples)

    def estimates(self, predictions: Frames, outcome: Outcomes | None = None) -> pd.DataFrame:
        """A row per learner, scenario and estimator."""
        y = self.comparison.sample.events if outcome is None else outcome
        rows = ({"learner": n} | row for n, own in predictions.items() for row in self._of(own, y))
        return with_attributable_fraction(pd.DataFrame(rows))

    def _of(self, predictions: pd.DataFrame, y: Outcomes) -> Iterator[dict[str, Any]]:
        """`model` has no honest interval without refitting."""
        population, ceiling = self.comparison.population(y), self.comparison.sample.family.ceiling
        p = {name: column.to_numpy() for name, column in population.risks(predictions).items()}
        residual = y - p[OBSERVED].astype(float)
        columns: dict[Hashable, Floats] = {("y",): y.astype(float), ("y - p0",): residual, **p}
        columns |= {("w", s): w for s, w in self.weights.items()}
        columns |= {("w (y - p0)", s): w * residual for s, w in self.weights.items()}
        mean = {n: self.bootstrap.means(population.weights * each) for n, each in columns.items()}
        for s in predictions.columns.drop(OBSERVED):
            risks = {"paper": mean[s], "ppi": mean[s] + mean["y - p0",]}
            if s in self.weights:
                risks["ppi_weighted"] = mean[s] + mean["w (y - p0)", s] / mean["w", s]
            # A correction can overshoot what a risk can be.
            pairs = {"model": (mean[OBSERVED][:1], mean[s][:1])}
            pairs |= {name: (mean["y",], risk.clip(0, ceiling)) for name, risk in risks.items()}
            for name, (here, there) in pairs.items():
                yield {"scenario": s, "estimator": name} | self._with_limits(here, there, s)

    def ratios(self, predictions: dict[str, pd.DataFrame]) -> pd.DataFrame:
        """By learner, and by the targeted estimator too. Its interval would take the most time."""
        comparison, rows = self.comparison, []
        fits = {learner: comparison.recalibrate(own) for learner, own in predictions.items()}
        for s, is_warmer in comparison.is_warmer.items():
            change = comparison.model.changes[s]
            for learner, fitted in fits.items():
                rows.append(
                    (learner, s, TARGETED, fitted.ratio(change) ** (1 if is_warmer else -1))
                )
        targeted = pd.DataFrame(rows, columns=["learner", "scenario", "estimator", "risk_ratio"])
        return pd.concat([targeted, self.estimates(predictions)], join="inner")

    def _with_limits(self, observed: Floats, there: Floats, scenario: str) -> dict[str, float]:
        """From risks over all rows, and then in any resamples."""
        is_warmer = self.comparison.is_warmer[scenario]
        warmer, cooler = warmer_and_cooler(observed[1:], there[1:], is_warmer=is_warmer)
        with np.errstate(divide="ignore", invalid="ignore"):
            draws = np.array([warmer / cooler, warmer - cooler])
        lower, upper = limits_of(draws, self.comparison.confidence)
        return point_estimate(observed[0], there[0], is_warmer=is_warmer) | {
            "risk_ratio_lower": np.maximum(lower[0], 0),
            "risk_ratio_upper": upper[0],
            "ate_lower": lower[1],
            "ate_upper": upper[1],
        }
