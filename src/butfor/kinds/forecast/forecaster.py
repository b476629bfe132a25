"""The stored model: it gives new rows a probability, a decision and a prediction set."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypedDict

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats
from butfor.climate.predictors import predictors_of
from butfor.kinds.forecast.rows import single_precision
from butfor.learning.conformal import CLASSES, has_enough, prediction_sets, set_names
from butfor.learning.encoding import Encoder, encode, unfamiliar_levels
from butfor.learning.learner import Hyperparameters
from butfor.learning.registry import learner_named
from butfor.learning.weights import at_population_rate, decision_threshold
from butfor.schema import parse
from butfor.study.events import Study
from butfor.study.forecast import Forecast

# Extreme events are not this common in nature, so such a table was probably balanced.
SUSPICIOUS_RATE = 0.2

Scale = Literal["as recorded", "population", "over-sampled"]


class Fit(TypedDict):
    encoder: Encoder
    models: dict[str, Any]


def scores_of(fit: Fit, learner: str, predictors: pd.DataFrame) -> Floats:
    return learner_named(learner).predict(
        fit["models"][learner], encode(predictors, fit["encoder"])
    )


@dataclass(frozen=True)
class Forecaster:
    design: str
    study: dict[str, Any]
    forecast: dict[str, Any]
    """Both as plain values, so that a stored model outlives changes to our classes."""
    learner: str
    """The one that validated best. It makes the forecasts."""
    hyperparameters: dict[str, Hyperparameters]
    final: Fit
    """Every learner, fitted on all the rows before the cut-off."""
    training_rate: float
    conformal: Fit
    """`learner` again, without the calibration years: the sets need rows that it never saw."""
    calibration_scores: Floats
    calibration_events: Flags
    refit: Fit | None = None
    """`learner` on every row, the test years included. 0.1.0 stored none, nor what follows."""
    refit_rate: float = 0.0
    test_scores: Floats = field(default_factory=lambda: np.empty(0))
    test_events: Flags = field(default_factory=lambda: np.empty(0, dtype=bool))

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        """For rows with the study's columns. An over-sampled table's model gives a `score`."""
        predictors = single_precision(predictors_of(table, parse(Study, self.study)))
        model = self._up_to_date()
        value = model.rescaled(scores_of(model.final, self.learner, predictors))
        is_alarm = value >= decision_threshold(self.cost_ratio)
        held_out = scores_of(model.conformal, self.learner, predictors)
        sets = model.sets(held_out, self.options.coverage)
        columns = {
            "score" if self.scale == "over-sampled" else "probability": value,
            "decision": np.where(is_alarm, CLASSES[1], CLASSES[0]),
            "prediction_set": set_names(sets),
            "predictors_missing": predictors.isna().sum(axis=1).to_numpy(),
            "labels_unfamiliar": unfamiliar_levels(predictors, model.final["encoder"]),
        }
        return pd.DataFrame(columns, index=table.index)

    def _up_to_date(self) -> "Forecaster":
        """One period on: the test years train too and, if they hold enough, calibrate the sets."""
        if not self.refit:
            return self
        model, options = (
            replace(self, final=self.refit, training_rate=self.refit_rate),
            self.options,
        )
        if not has_enough(self.test_events, coverage=options.coverage, by_class=options.by_class):
            return model
        return replace(
            model,
            conformal=self.final,
            calibration_scores=self.test_scores,
            calibration_events=self.test_events,
        )

    @property
    def options(self) -> Forecast:
        return parse(Forecast, self.forecast)

    @property
    def cost_ratio(self) -> float:
        """The study's, or else the one chosen on the validation years."""
        return float(self.forecast["cost_ratio"])

    @property
    def alarm_score(self) -> float:
        """The learner's own output from which the decision is `event`, before any rescaling."""
        level = decision_threshold(self.cost_ratio)
        if rate := self.options.population_rate:
            levels = np.array([level])
            level = at_population_rate(
                levels, sample_rate=rate, population_rate=self.training_rate
            )[0]
        return level

    @property
    def scale(self) -> Scale:
        """What the model's outputs are probabilities of, if anything."""
        options = self.options
        if options.population_rate:
            return "population"
        suspected = bool(options.fires) or self.training_rate >= SUSPICIOUS_RATE
        is_oversampled = suspected if options.oversampled is None else options.oversampled
        return "over-sampled" if is_oversampled else "as recorded"

    def rescaled(self, scores: Floats) -> Floats:
        """At the population's event rate, if the study states one."""
        if rate := self.options.population_rate:
            return at_population_rate(scores, sample_rate=self.training_rate, population_rate=rate)
        return scores

    def sets(self, conformal_scores: Floats, coverage: float) -> Flags:
        return prediction_sets(
            conformal_scores,
            calibration=self.calibration_scores,
            events=self.calibration_events,
            coverage=coverage,
            by_class=self.options.by_class,
        )
