"""Fitting the chosen candidates on the rows before the cut-off, and the best of them on all."""

import json
from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from butfor.arrays import Flags, Floats
from butfor.kinds.forecast.alarms import best_cost_ratio
from butfor.kinds.forecast.forecaster import Fit, Forecaster, scores_of
from butfor.kinds.forecast.rows import Rows, with_predictors
from butfor.kinds.forecast.validation import compute_for, forward_scores, varying, winners
from butfor.learning.encoding import encode, fit_encoder
from butfor.learning.learner import Hyperparameters
from butfor.learning.registry import learner_named
from butfor.learning.seeds import seed_for
from butfor.learning.weights import at_population_rate
from butfor.study.forecast import Forecast
from butfor.study.settings import Settings

Choices = Mapping[str, Hyperparameters]


def fit_forecasters(
    rows: Rows, predictors: pd.DataFrame, validation: pd.DataFrame, settings: Settings
) -> list[Forecaster]:
    """One for each design."""
    return [
        _forecaster(design, rows.cases.iloc[part], predictors.iloc[part], validation, settings)
        for design, part in rows.by_design()
    ]


def _forecaster(
    design: str,
    cases: pd.DataFrame,
    predictors: pd.DataFrame,
    validation: pd.DataFrame,
    settings: Settings,
) -> Forecaster:
    best = winners(validation[validation["design"] == design])
    learner, choices = best["log_loss"].idxmin(), best["hyperparameters"].map(json.loads).to_dict()
    events = cases["event"].to_numpy()
    testing, calibrating = (cases["role"].eq(role).to_numpy() for role in ("test", "calibration"))
    training, chosen = ~testing, {learner: choices[learner]}

    def fit(rows: Flags, which: Choices, doing: str) -> Fit:
        return _fit(predictors, events, rows, which, settings, label=f"{doing} ({design})")

    final = fit(training, choices, "Fitting")
    conformal = fit(training & ~calibrating, chosen, "Calibrating")
    return Forecaster(
        design=design,
        study=with_predictors(settings.study, predictors).model_dump(mode="json"),
        forecast=_settled(cases, predictors, chosen, settings).model_dump(mode="json"),
        learner=learner,
        hyperparameters=choices,
        final=final,
        training_rate=float(events[training].mean()),
        conformal=conformal,
        calibration_scores=scores_of(conformal, learner, predictors[calibrating]),
        calibration_events=events[calibrating],
        refit=fit(np.ones_like(training), chosen, "Refitting"),
        refit_rate=float(events.mean()),
        test_scores=scores_of(final, learner, predictors[testing]),
        test_events=events[testing],
    )


def _settled(
    cases: pd.DataFrame, predictors: pd.DataFrame, chosen: Choices, settings: Settings
) -> Forecast:
    """The study's options, with the cut-off and the cost ratio that it left to the rows."""
    options, is_test = settings.forecast.given(settings.study), cases["role"] == "test"
    cutoff = options.stated_cutoff or date(cases["year"][is_test].min(), 1, 1)
    cost_ratio = options.cost_ratio
    if not cost_ratio:
        ((learner, shape),) = chosen.items()
        with threadpool_limits(1):  # as in a worker, so that the machine changes no number
            events, scores = forward_scores(cases, predictors, learner, shape, settings.seed)
        rate = float(cases["event"][~is_test].mean())
        real_rate = options.population_rate or rate
        scores = at_population_rate(scores, sample_rate=rate, population_rate=real_rate)
        cost_ratio = best_cost_ratio(events, scores, event_rate=real_rate)
    return options.model_copy(update={"stated_cutoff": cutoff, "cost_ratio": cost_ratio})


def _fit(
    predictors: pd.DataFrame,
    events: Flags,
    rows: Flags,
    choices: Choices,
    settings: Settings,
    *,
    label: str,
) -> Fit:
    training = predictors.loc[rows, varying(predictors, rows)]
    encoder = fit_encoder(training)
    shared = (encode(training, encoder), events[rows], choices, settings.seed)
    del training  # as large as the encoded copy
    models = compute_for(predictors, settings).map(_fit_one, shared, list(choices), label=label)
    return Fit(encoder=encoder, models=models)


def _fit_one(shared: tuple[Floats, Flags, Choices, int], learner: str) -> Any:
    x, y, choices, seed = shared
    method = learner_named(learner)
    return method.fit(method.prepare(x), y, choices[learner], seed=seed_for(seed, learner))
