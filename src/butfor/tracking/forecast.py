"""What MLflow gets from the forecast pipeline."""

import json
import pickle
from pathlib import Path

import pandas as pd

from butfor.errors import ButforError
from butfor.kinds.forecast.building import OWN_TABLE
from butfor.kinds.forecast.evaluation import Evidence
from butfor.kinds.forecast.forecaster import Forecaster
from butfor.kinds.forecast.report.terminal import forecast_summary
from butfor.study.run import RunSettings
from butfor.study.settings import Settings
from butfor.tracking.job import Job
from butfor.tracking.model import log_model
from butfor.tracking.runs import Runs


def log_validation(runs: Runs, validation: pd.DataFrame) -> None:
    for row in validation.itertuples():
        parent = runs.learner(_run_name(row.learner, row.design))
        run_id = runs.child(f"{row.learner} {row.candidate}", kind="candidate", parent=parent)
        params = {"design": row.design, "learner": row.learner, "candidate": row.candidate}
        params |= json.loads(row.hyperparameters)
        runs.log(run_id, params=params, metrics={"validation_log_loss": row.log_loss})
        runs.client.set_terminated(run_id)


def log_forecasters(runs: Runs, forecasters: list[Forecaster]) -> None:
    """A design's model lies in the run of its chosen learner."""
    for each in forecasters:
        for learner, hyperparameters in each.hyperparameters.items():
            runs.log(runs.learner(_run_name(learner, each.design)), params=hyperparameters)
        run_id = runs.learner(_run_name(each.learner, each.design))
        log_model(runs.client, run_id, each, loader=__name__)
        runs.client.set_tag(runs.parent, f"model.{each.design}", f"runs:/{run_id}/model")


def log_evidence(runs: Runs, evidence: Evidence) -> None:
    for (design, kind, model), rows in evidence.scores.groupby(["design", "kind", "model"]):
        name = _run_name(model, design)
        run_id = runs.learner(name) if kind == "learner" else runs.child(name, kind=kind)
        runs.log(run_id, metrics=rows.set_index("metric")["estimate"].to_dict())
    for row in evidence.gains.itertuples():
        name = row.metric if row.design == OWN_TABLE else f"{row.metric}.{row.design}"
        runs.log(runs.parent, metrics={name: row.learner_score, f"gain.{name}": row.estimate})


def check_study(settings: RunSettings) -> None:
    if not isinstance(settings, Settings):
        raise ButforError("This study is a daily panel: run it with --pipeline heatwave.")
    if settings.study.table and settings.forecast.fires:
        raise ButforError(
            "The study has both a `table` and `forecast.fires` to build one. Keep one."
        )


JOB = Job(
    check=check_study,
    loggers={
        "forecast_validation": log_validation,
        "forecast_models": log_forecasters,
        "forecast_evidence": log_evidence,
        "forecast_report": Runs.log_report,
        "forecast_results": Runs.log_results,
    },
    results="forecast_results",
    summary=forecast_summary,
)


def _run_name(model: str, design: str) -> str:
    return model if design == OWN_TABLE else f"{model} ({design})"


def _load_pyfunc(path: str) -> Forecaster:
    """MLflow calls this by name. Stored models name this module, so it must not move."""
    return Forecaster(**pickle.loads(Path(path).read_bytes()))
