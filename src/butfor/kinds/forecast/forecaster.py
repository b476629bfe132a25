"""The stored model: it gives new rows a probability, a decision and a prediction set."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

import numpy as np
import pandas as pd
from scipy.special import logit

from butfor.arrays import Flags, Floats, Integers
from butfor.climate.predictors import predictors_of
from butfor.kinds.forecast.daily import DailyTable
from butfor.kinds.forecast.holdout import first_and_last_days
from butfor.kinds.forecast.outside import as_log_odds, outside_values
from butfor.kinds.forecast.pool import Pool, followed, pooled
from butfor.kinds.forecast.rows import single_precision
from butfor.learning.conformal import CLASSES, has_enough, prediction_sets, set_names
from butfor.learning.encoding import Encoder, encode, sources, unfamiliar_levels
from butfor.learning.learner import Hyperparameters
from butfor.learning.registry import learner_named
from butfor.learning.weights import at_population_rate, decision_threshold
from butfor.schema import parse
from butfor.skill.baselines import COMBINED
from butfor.study.columns import clean_times
from butfor.study.events import Study
from butfor.study.forecast import Forecast
from butfor.tables.headers import has_column

# Extreme events are not this common in nature, so such a table was probably balanced.
SUSPICIOUS_RATE = 0.2

Scale = Literal["as recorded", "population", "over-sampled"]


class Fit(TypedDict):
    encoder: Encoder
    models: dict[str, Any]


def scores_of(fit: Fit, predictors: pd.DataFrame, learners: Any = None) -> dict[str, Floats]:
    x, models = encode(predictors, fit["encoder"]), fit["models"]
    return {name: learner_named(name).predict(models[name], x) for name in learners or models}


@dataclass(frozen=True)
class Forecaster:
    """The fields with a default are those that an earlier release did not store."""

    design: str
    study: dict[str, Any]
    forecast: dict[str, Any]
    """Both as plain values, so that a stored model outlives changes to our classes."""
    learner: str
    """`combined`, or in a model without a `pool` the learner that makes its forecasts."""
    hyperparameters: dict[str, Hyperparameters]
    final: Fit
    """Every learner, fitted on all the rows before the cut-off."""
    training_rate: float
    calibration_scores: Floats
    calibration_events: Flags
    conformal: Fit | None = None
    """In a model without a `pool`, the fit that gave the calibration scores."""
    refit: Fit | None = None
    """The learners that count, on every row."""
    refit_rate: float = 0.0
    test_scores: Floats = field(default_factory=lambda: np.empty(0))
    test_events: Flags = field(default_factory=lambda: np.empty(0, dtype=bool))
    pool: Pool | None = None
    blend: Pool | None = None
    """Of the pool and the outside forecasts that are predictors, where a row has them."""
    spreads: dict[str, float] = field(default_factory=dict)
    """Of those outside forecasts."""
    follows: bool = False
    """Whether its odds follow recent events: at first the test rows', by the fields below."""
    spell: float = 1.0
    refit_scores: Floats = field(default_factory=lambda: np.empty(0))
    test_days: Integers = field(default_factory=lambda: np.empty(0, dtype=int))

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        """For rows with the study's columns. An over-sampled table's model gives a `score`."""
        rows, study, options = table.reset_index(drop=True), parse(Study, self.study), self.options
        latest = self.refit or self.final
        x = self._predictors(rows, study, list(dict.fromkeys(sources(latest["encoder"]))))
        scores = self._followed(self.scores(latest, x), rows, study)
        value = self.rescaled(scores, self.refit_rate or self.training_rate)
        # The sets need rows that their model never saw: the test years, if those hold enough.
        fit, calibration, events = self.final, self.test_scores, self.test_events
        if not has_enough(events, coverage=options.coverage, by_class=options.by_class):
            fit = self.conformal or self.final
            calibration, events = self.calibration_scores, self.calibration_events
        level: dict[str, Any] = {"coverage": options.coverage, "by_class": options.by_class}
        sets = prediction_sets(self.scores(fit, x), calibration=calibration, events=events, **level)
        columns = {
            "score" if self.scale == "over-sampled" else "probability": value,
            "decision": np.where(value >= self.alarm_level, CLASSES[1], CLASSES[0]),
            "prediction_set": set_names(sets),
            "predictors_missing": x.isna().sum(axis=1).to_numpy(),
            "labels_unfamiliar": unfamiliar_levels(x, latest["encoder"]),
        }
        return pd.DataFrame(columns, index=table.index)

    def scores(self, fit: Fit, x: pd.DataFrame) -> Floats:
        """On the table's own scale, and before they follow recent events."""
        if not self.pool:
            return scores_of(fit, x, [self.learner])[self.learner]
        return self.combined(scores_of(fit, x, self.pool["weights"]), x)

    def combined(self, members: Mapping[str, Any], outside: pd.DataFrame) -> Floats:
        assert self.pool
        own = pooled(self.pool, {name: logit(members[name]) for name in self.pool["weights"]})
        if not self.blend:
            return own
        log_odds = {name: as_log_odds(outside[name], each) for name, each in self.spreads.items()}
        blended = pooled(self.blend, log_odds | {COMBINED: logit(own)})
        return np.where(np.isnan(blended), own, blended)

    def _predictors(self, rows: pd.DataFrame, study: Study, used: list[str]) -> pd.DataFrame:
        options = self.options
        if options.is_daily:
            daily = DailyTable(rows, study, options.delay)
            known = [name for name in daily.values if name in used]
            x = daily.predictors(options.lead[0], known)
        else:
            x = predictors_of(rows, study)
        for name in self.spreads:
            named = options.baselines[name].model_copy(update={"issued": None})
            x[name] = outside_values(rows, rows, named, study, sum(options.lead))
        return single_precision(x)

    def _followed(self, scores: Floats, rows: pd.DataFrame, study: Study) -> Floats:
        """A row without a time is taken to come just after the table's last."""
        if not self.follows:
            return scores
        known = self.test_days + self.options.delay
        days = np.full(len(rows), known.max() + 1 + sum(self.options.lead))
        if all(has_column(rows, name) for name in filter(None, [*study.time_columns, study.year])):
            times = clean_times(rows, study).dropna(subset="year")
            days[times.index] = first_and_last_days(times)[0]
        outcomes = np.r_[self.test_events, np.full(len(rows), np.nan)]
        issued = np.r_[self.test_days, days] - sum(self.options.lead)
        history = np.r_[self.refit_scores, scores]
        both = followed(history, outcomes, issued, np.r_[known, days], self.spell)
        return both[len(known) :]

    @property
    def options(self) -> Forecast:
        return parse(Forecast, self.forecast)

    @property
    def cost_ratio(self) -> float:
        return float(self.forecast["cost_ratio"])

    @property
    def alarm_level(self) -> float:
        return decision_threshold(self.cost_ratio)

    @property
    def scale(self) -> Scale:
        """What the model's outputs are probabilities of, if anything."""
        options = self.options
        if options.population_rate:
            return "population"
        suspected = self.training_rate >= SUSPICIOUS_RATE and not options.is_daily
        is_oversampled = suspected if options.oversampled is None else options.oversampled
        return "over-sampled" if is_oversampled else "as recorded"

    def rescaled(self, scores: Floats, sample_rate: float) -> Floats:
        """At the population's event rate, where that is known."""
        if rate := self.options.population_rate:
            return at_population_rate(scores, sample_rate=sample_rate, population_rate=rate)
        return scores
