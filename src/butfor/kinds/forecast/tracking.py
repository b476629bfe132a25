"""What MLflow gets from the forecast pipeline."""

import json

import pandas as pd

from butfor.kinds.forecast.building import OWN_TABLE
from butfor.kinds.forecast.evaluation import Evidence
from butfor.kinds.forecast.forecaster import Forecaster
from butfor.tracking.runs import Loggers, Runs


def log_validation(runs: Runs, validation: pd.DataFrame) -> None:
    for row in validation.itertuples():
        parent = runs.learner(_run_name(row.learner, row.design))
        shape, metrics = json.loads(row.hyperparameters), {"validation_log_loss": row.log_loss}
        run = runs.candidate(parent, row.learner, row.candidate, shape, metrics)
        runs.log(run, params={"design": row.design})


def log_forecasters(runs: Runs, forecasters: list[Forecaster]) -> None:
    """A design's model lies in the run of the learners' pool."""
    for each in forecasters:
        for learner, hyperparameters in each.hyperparameters.items():
            runs.log(runs.learner(_run_name(learner, each.design)), params=hyperparameters)
        run = runs.learner(_run_name(each.learner, each.design))
        weights = {f"weight.{n}": w for n, w in (each.pool["weights"] if each.pool else {}).items()}
        runs.log(run, params=weights)
        runs.model(run, each, weights, tag=f"model.{each.design}")


def log_evidence(runs: Runs, evidence: Evidence) -> None:
    for (design, kind, model), rows in evidence.scores.groupby(["design", "kind", "model"]):
        name = _run_name(model, design)
        run = runs.learner(name) if kind == "learner" else runs.child(name, kind=kind)
        runs.log(run, metrics=rows.set_index("metric")["estimate"].to_dict())


LOGGERS: Loggers = {
    "forecast_validation": log_validation,
    "forecast_models": log_forecasters,
    "forecast_evidence": log_evidence,
}


def _run_name(model: str, design: str) -> str:
    return model if design == OWN_TABLE else f"{model} ({design})"
