"""Every estimator on any set of predictions, and the headline over learners."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats
from butfor.attribution.basis import Basis, build_basis
from butfor.attribution.estimate import Estimate, point_estimate, with_attributable_fraction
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

Method = Callable[[pd.DataFrame, Flags], pd.DataFrame]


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
        parts = [self.targeted, self.model, self.resampled]
        return pd.concat([part(predictions, events) for part in parts], ignore_index=True)

    def estimate_each(
        self, predictions: pd.DataFrame, method: Method | None = None
    ) -> pd.DataFrame:
        """`estimate`, or one part of it, for each model in a table indexed by model, then row."""
        names, method = predictions.index.names[:-1], method or self.estimate
        estimates = pd.concat(
            method(table, self.sample.events).assign(**dict(zip(names, key, strict=True)))
            for key, table in predictions.groupby(names, sort=False)
        )
        return with_attributable_fraction(estimates.set_index(names).reset_index())

    def targeted(self, predictions: pd.DataFrame, events: Flags) -> pd.DataFrame:
        update = fit_update(self._basis, events, predictions[OBSERVED].to_numpy())
        return _table(
            {
                (scenario, "targeted"): targeted_estimate(
                    update,
                    scenario,
                    there.to_numpy(),
                    clusters=self.sample.clusters,
                    is_warmer=self.is_warmer[scenario],
                    confidence=self.confidence,
                )
                for scenario, there in predictions.drop(columns=OBSERVED).items()
            }
        )

    def model(self, predictions: pd.DataFrame, events: Flags) -> pd.DataFrame:
        """Mean prediction against mean prediction. It has no honest interval without refitting."""
        risks = {name: column.to_numpy(float).mean() for name, column in predictions.items()}
        observed = risks.pop(OBSERVED)
        return _table(
            {
                (scenario, "model"): point_estimate(
                    observed, risk, is_warmer=self.is_warmer[scenario]
                )
                for scenario, risk in risks.items()
            }
        )

    def resampled(self, predictions: pd.DataFrame, events: Flags) -> pd.DataFrame:
        rate, risks = resampled_risks(
            events, predictions.astype(float), self.weights, self._bootstrap
        )
        return _table(
            {
                (scenario, estimator): percentile_estimate(
                    rate, risk, is_warmer=self.is_warmer[scenario], confidence=self.confidence
                )
                for (scenario, estimator), risk in risks.items()
            }
        )


def _table(estimates: Mapping[tuple[str, str], Estimate]) -> pd.DataFrame:
    return pd.DataFrame(
        {"scenario": scenario, "estimator": estimator, **vars(estimate)}
        for (scenario, estimator), estimate in estimates.items()
    )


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
