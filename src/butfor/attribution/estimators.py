"""Every estimator on any set of predictions, and the headline over learners."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats
from butfor.attribution.basis import Basis, build_basis
from butfor.attribution.estimate import point_estimate, with_attributable_fraction
from butfor.attribution.propensity import importance_weights
from butfor.attribution.resampled import Bootstrap, percentile_estimate, resampled_risks
from butfor.attribution.targeted import fit_update, targeted_estimate
from butfor.climate.worlds import OBSERVED, Worlds
from butfor.inputs.settings import Settings
from butfor.learning.blocks import Folds
from butfor.learning.crossfit import Sample
from butfor.learning.encoding import numeric_columns
from butfor.learning.seeds import rng_for

ESTIMATORS = ("targeted", "paper", "paper_full_fit", "model", "ppi", "ppi_weighted")
HEADLINE = "headline"


@dataclass(frozen=True)
class Comparison:
    """The observed world against each scenario: all that the estimators need but predictions."""

    sample: Sample
    is_warmer: Mapping[str, bool]
    weights: Mapping[str, Floats]
    """By world, the importance weights that carry observed rows to its main scenario."""
    warmed: list[str]
    """The numeric predictors that any scenario changes."""
    confidence: float
    seed: int

    @classmethod
    def of(
        cls, worlds: Worlds, folds: Folds, propensity: pd.DataFrame, settings: Settings
    ) -> "Comparison":
        sample = Sample.of(worlds.predictors, folds.cases)
        return cls(
            sample=sample,
            is_warmer=worlds.scenarios["is_warmer"].to_dict(),
            weights=importance_weights(propensity),
            warmed=numeric_columns(worlds.predictors[sample.changed_predictors()]),
            confidence=settings.confidence,
            seed=settings.seed,
        )

    @property
    def worlds(self) -> list[str]:
        return list(self.weights)

    @property
    def world_is_warmer(self) -> dict[str, bool]:
        return {world: self.is_warmer[world] for world in self.worlds}

    def in_main_scenarios(self) -> "Comparison":
        return replace(self, sample=self.sample.in_scenarios(self.worlds))

    def subset(self, keep: Flags) -> "Comparison":
        weights = {world: weight[keep] for world, weight in self.weights.items()}
        return replace(self, sample=self.sample.subset(keep), weights=weights)

    @cached_property
    def _basis(self) -> Basis:
        return build_basis(self.sample, self.warmed)

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        return Bootstrap(len(self.sample.events), rng_for(self.seed, "bootstrap"))

    def estimate(self, predictions: pd.DataFrame, events: Flags) -> pd.DataFrame:
        """A row per scenario and estimator, from a column of probabilities per scenario."""
        predictions = predictions.astype(float)
        observed = predictions[OBSERVED].to_numpy()
        update = fit_update(self._basis, events, observed)
        estimates = {}
        for scenario in predictions.columns.drop(OBSERVED):
            there, is_warmer = predictions[scenario].to_numpy(), self.is_warmer[scenario]
            estimates[scenario, "targeted"] = targeted_estimate(
                update,
                scenario,
                there,
                clusters=self.sample.clusters,
                is_warmer=is_warmer,
                confidence=self.confidence,
            )
            estimates[scenario, "model"] = point_estimate(
                observed.mean(), there.mean(), is_warmer=is_warmer
            )
        rate, risks = resampled_risks(events, predictions, self.weights, self._bootstrap)
        for (scenario, estimator), risk in risks.items():
            estimates[scenario, estimator] = percentile_estimate(
                rate, risk, is_warmer=self.is_warmer[scenario], confidence=self.confidence
            )
        return pd.DataFrame(
            {"scenario": scenario, "estimator": estimator, **vars(estimate)}
            for (scenario, estimator), estimate in estimates.items()
        )

    def estimate_each(self, predictions: pd.DataFrame) -> pd.DataFrame:
        """`estimate` for each model in a table indexed by the model's names, then by row."""
        names = predictions.index.names[:-1]
        estimates = pd.concat(
            self.estimate(table, self.sample.events).assign(**dict(zip(names, key, strict=True)))
            for key, table in predictions.reset_index(names).groupby(names, sort=False)[
                predictions.columns
            ]
        )
        return with_attributable_fraction(estimates.set_index(names).reset_index())


def headline(estimates: pd.DataFrame, is_warmer: Mapping[str, bool]) -> pd.DataFrame:
    """Per scenario, the geometric mean of the learners' targeted ratios, within their envelope.

    The learners share one data set, so pooling them by inverse variance would invent precision.
    """
    targeted = estimates[estimates["estimator"] == "targeted"]
    rows = []
    for scenario, learners in targeted.groupby("scenario", sort=False):
        observed = learners["observed_risk"].mean()
        change = np.exp(np.log(learners["counterfactual_risk"] / learners["observed_risk"]).mean())
        point = point_estimate(observed, observed * change, is_warmer=is_warmer[scenario])
        envelope = replace(
            point,
            risk_ratio_lower=learners["risk_ratio_lower"].min(),
            risk_ratio_upper=learners["risk_ratio_upper"].max(),
            ate_lower=learners["ate_lower"].min(),
            ate_upper=learners["ate_upper"].max(),
        )
        rows.append({"scenario": scenario, **vars(envelope)})
    return with_attributable_fraction(pd.DataFrame(rows).drop(columns="log_standard_error"))
