"""What MLflow and the ledger get from a study of extremes."""

from typing import Any

import pandas as pd

from butfor.kinds.extremes.answers import INTERVAL, Ensemble
from butfor.kinds.extremes.curve import CHOICES
from butfor.tracking.runs import Loggers, Runs


def _metrics(answers: pd.DataFrame) -> dict[str, float]:
    """Such as `preindustrial.risk_ratio.lower`."""
    return {
        ".".join(filter(None, [row["world"], row["quantity"], end])): row[end]
        for row in answers.dropna(subset="quantity").to_dict("records")
        for end in INTERVAL
    }


def _log_child(runs: Runs, name: str, kind: str, about: pd.Series, answers: pd.DataFrame) -> None:
    params, tags = about.dropna().to_dict(), {"units": runs.settings.study.change_units}
    runs.record(name, kind=kind, params=params, metrics=_metrics(answers), tags=tags)


def log_curve(runs: Runs, curve: pd.DataFrame) -> None:
    for _, rows in curve.groupby("specification"):
        choice = rows.iloc[0][["specification", *CHOICES, "problem"]]
        name = "{days} d, {season}, {distribution}, since {since}, event {event_year}"
        _log_child(runs, name.format(**choice), "specification", choice, rows)


def log_models(runs: Runs, ensemble: Ensemble) -> None:
    for _, model in ensemble.models.iterrows():
        own = ensemble.answers[ensemble.answers["model"] == model["model"]]
        _log_child(runs, model["model"], "climate_model", model, own)


def log_results(runs: Runs, results: dict[str, Any]) -> None:
    """Under their keys in results.json, and in its units."""
    numbers = {key: results[key] for key in ("fit", "return_period")} | results["worlds"]
    runs.log(runs.parent, metrics=numbers)
    runs.tag(runs.parent, "units.fit", results["units"])
    for name, world in results["worlds"].items():
        runs.tag(runs.parent, f"units.{name}.intensity_change", world["intensity_change"]["units"])


LOGGERS: Loggers = {
    "extremes_curve": log_curve,
    "extremes_ensemble": log_models,
    "extremes_results": log_results,
}
