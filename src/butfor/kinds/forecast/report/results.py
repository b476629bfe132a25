"""results.json. Its top level is the first design, and `designs` holds them all."""

from typing import Any

import pandas as pd

from butfor.kinds.forecast.findings import ForecastFindings
from butfor.kinds.forecast.report.views import View, views_of
from butfor.learning.weights import decision_threshold


def results_of(findings: ForecastFindings) -> dict[str, Any]:
    settings = findings.settings
    designs = {view.forecaster.design: _design(view) for view in views_of(findings)}
    return {
        "cutoff": findings.forecasters[0].options.cutoff.isoformat(),
        "confidence": settings.confidence,
        **next(iter(designs.values())),
        "designs": designs,
        "settings": settings.stored(),
    }


def _design(view: View) -> dict[str, Any]:
    evidence, used = view.evidence, len(view.cases)
    by_kind = evidence.scores.groupby("kind")
    return {
        "rows": {
            "read": used + view.left_out["rows"].sum(),
            "used": used,
            "events": view.cases["event"].sum(),
            "training": used - len(view.test),
            "test": len(view.test),
            "test_events": view.test["event"].sum(),
            "test_events_expected": view.predictions[view.learner].sum(),
        },
        "event_rate": view.event_rate,
        "chosen": view.learner,
        "scale": view.forecaster.scale,
        "verdict": view.verdict,
        "reasons": view.reasons,
        "checks": view.checks.to_dict("records"),
        "cost_ratio": view.forecaster.cost_ratio,
        "alarm_level": decision_threshold(view.forecaster.cost_ratio),
        "skill": evidence.gains.set_index("metric").to_dict("index"),
        "learners": _scores(by_kind.get_group("learner")),
        "baselines": _scores(by_kind.get_group("baseline")),
        "prediction_sets": evidence.coverage.to_dict("records"),
        "errors": evidence.errors.to_dict("records"),
    }


def _scores(scores: pd.DataFrame) -> dict[str, Any]:
    return {
        model: rows["estimate"].to_dict() | {"intervals": rows[["lower", "upper"]].to_dict("index")}
        for model, rows in scores.set_index("metric").groupby("model", sort=False)
    }
