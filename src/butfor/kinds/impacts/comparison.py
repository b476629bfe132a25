"""The observed world against each scenario, as tables of the targeted estimator's ratios."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from butfor.answers.interval import ends
from butfor.arrays import Flags, Floats, Outcomes
from butfor.climate.worlds import Worlds
from butfor.kinds.impacts.estimate import RATIO, TARGETED, excess, point_estimate
from butfor.kinds.impacts.estimator import Contrast, Recalibration, ResponseModel
from butfor.kinds.impacts.population import Population
from butfor.learning.blocks import Folds
from butfor.learning.sample import Sample
from butfor.study.settings import Settings


def sample_of(worlds: Worlds, folds: Folds) -> Sample:
    stretch = worlds.scenarios["stretch"].to_dict()
    return replace(Sample.of(worlds.twins, folds.cases), stretch=stretch)


@dataclass(frozen=True)
class Comparison:
    """All that an estimator needs but predictions."""

    sample: Sample
    is_warmer: Mapping[str, bool]
    """By scenario."""
    confidence: float
    seed: int
    population_rate: float | None = None

    @classmethod
    def of(cls, worlds: Worlds, folds: Folds, settings: Settings) -> "Comparison":
        sample, is_warmer = sample_of(worlds, folds), worlds.scenarios["is_warmer"].to_dict()
        rate = settings.study.population_rate
        return cls(sample, is_warmer, settings.confidence, settings.seed, rate)

    @property
    def worlds(self) -> dict[str, bool]:
        """Whether each is the warmer. A world's main scenario has its bare name."""
        return {name: warmer for name, warmer in self.is_warmer.items() if "/" not in name}

    @cached_property
    def model(self) -> ResponseModel:
        return ResponseModel.of(self.sample)

    def population(self, outcome: Outcomes | None = None) -> Population:
        """Here and below, a simulation gives another outcome than the table's."""
        return Population.of(
            self.sample.events if outcome is None else outcome, self.population_rate
        )

    def recalibrate(
        self,
        predictions: pd.DataFrame | None,
        outcome: Outcomes | None = None,
        model: ResponseModel | None = None,
    ) -> Recalibration:
        outcome = self.sample.events if outcome is None else outcome
        return (model or self.model).fit(outcome, self.population(outcome), predictions)

    def estimate(self, contrast: Contrast, scenario: str) -> dict[str, Any]:
        """A row of a table of estimates. Its interval is symmetric in log RR."""
        margin, error = contrast.margin(self.sample.groupings, self.confidence)
        risks = contrast.observed, contrast.counterfactual
        ratio = point_estimate(*risks, is_warmer=self.is_warmer[scenario])["risk_ratio"]
        with np.errstate(over="ignore"):
            ratios = dict(zip(RATIO, ratio * np.exp([0, -margin, margin]), strict=True))
        known = {"scenario": scenario, "estimator": TARGETED, "observed_risk": contrast.observed}
        return known | ratios | {"log_standard_error": error}

    def estimates(
        self,
        fits: Mapping[str, Recalibration],
        scenarios: Iterable[str],
        members: Flags | bool = True,
        fractions: Floats | float = 1.0,
    ) -> pd.DataFrame:
        """A row per scenario, learner and `part`, which numbers the contrasts."""
        rows = []
        for scenario in scenarios if fits else []:
            change = next(iter(fits.values())).changes[scenario]
            rows += [
                {"learner": learner, "part": part} | self.estimate(contrast, scenario)
                for learner, fitted in fits.items()
                for part, contrast in enumerate(fitted.contrasts(change, members, fractions))
            ]
        return pd.DataFrame(rows)

    def targeted(
        self, predictions: pd.DataFrame | None, outcome: Outcomes | None = None
    ) -> pd.DataFrame:
        """A row per scenario, from one learner's predictions or from none."""
        fits = {"": self.recalibrate(predictions, outcome)}
        found = self.estimates(fits, self.sample.predictors.changes)
        return self.with_effects(found.drop(columns=["learner", "part"]))

    def with_effects(self, table: pd.DataFrame, scenario: str = "scenario") -> pd.DataFrame:
        """Add the other world's risk, ATE and FAR, which follow from the observed risk and RR."""
        is_warmer = np.array([self.is_warmer[name] for name in table[scenario]], bool)
        observed, ratios = table["observed_risk"].to_numpy(), table[RATIO].to_numpy(float).T
        ate, ceiling = observed * excess(ratios, is_warmer), self.sample.family.ceiling
        other = observed + np.where(is_warmer, ate[0], -ate[0])
        effects = np.c_[ate.clip(-ceiling, ceiling).T, excess(ratios, False).T, other]
        names = [*ends("ate"), *ends("far"), "counterfactual_risk"]
        return pd.concat([table, pd.DataFrame(effects, table.index, names)], axis=1)

    def in_main_scenarios(self) -> "Comparison":
        return replace(self, sample=self.sample.in_scenarios(list(self.worlds)))

    def without(self, predictors: list[str]) -> "Comparison":
        return replace(self, sample=self.sample.without(predictors))
