"""Fitting the chosen candidates on the rows before the cut-off."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd

from butfor.arrays import Flags, Floats
from butfor.kinds.forecast.forecaster import Fit, Forecaster, scores_of
from butfor.kinds.forecast.rows import Rows, with_predictors
from butfor.kinds.forecast.validation import compute_for, varying, winners
from butfor.learning.encoding import encode, fit_encoder
from butfor.learning.learner import Hyperparameters
from butfor.learning.registry import learner_named
from butfor.learning.seeds import seed_for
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
    training, calibrating = (
        (cases["role"] != "test").to_numpy(),
        cases["role"].eq("calibration").to_numpy(),
    )
    final = _fit(predictors, events, training, choices, settings, label=f"Fitting ({design})")
    conformal = _fit(
        predictors,
        events,
        training & ~calibrating,
        {learner: choices[learner]},
        settings,
        label=f"Calibrating ({design})",
    )
    return Forecaster(
        design=design,
        study=with_predictors(settings.study, predictors).model_dump(mode="json"),
        forecast=settings.forecast.model_dump(mode="json"),
        learner=learner,
        hyperparameters=choices,
        final=final,
        training_rate=float(events[training].mean()),
        conformal=conformal,
        calibration_scores=scores_of(conformal, learner, predictors[calibrating]),
        calibration_events=events[calibrating],
    )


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
