"""results.json, whose top level is the first design; and the CSV tables."""

from typing import Any

import pandas as pd

from butfor.kinds.forecast.findings import ForecastFindings, View
from butfor.study.checks import gravest_first


def results_of(findings: ForecastFindings) -> dict[str, Any]:
    designs = {view.model.design: _design(view) for view in findings.views}
    return {
        "cutoff": findings.forecasters[0].options.cutoff.isoformat(),
        "confidence": findings.settings.confidence,
        **next(iter(designs.values())),
        "designs": designs,
        "settings": findings.settings.stored(),
    }


def csv_tables(findings: ForecastFindings) -> dict[str, pd.DataFrame]:
    return vars(findings.evidence) | {
        "validation": findings.validation,
        "left_out": findings.rows.left_out,
        "value": findings.value,
        "checks": findings.checks,
        "answers": findings.answers.frame(),
        "predictions": pd.concat(
            view.test[["id", "date", "event"]]
            .join(view.predictions.add_prefix(f"{view.unit}_"))
            .assign(design=view.model.design)
            for view in findings.views
        ),
    }


def _design(view: View) -> dict[str, Any]:
    findings, model, used = view.findings, view.model, len(view.cases)
    evidence = {name: view.own(table) for name, table in vars(findings.evidence).items()}
    checks, by_kind = view.own(findings.checks), evidence["scores"].groupby("kind")
    objections = gravest_first(checks[checks["status"] != "supported"])
    gains = evidence["gains"].set_index("baseline", drop=False).groupby("metric", sort=False)
    return {
        "lead": model.options.lead[0] if model.options.lead else None,
        "rows": {
            "read": used + view.own(findings.rows.left_out)["rows"].sum(),
            "used": used,
            "events": view.cases["event"].sum(),
            "training": used - len(view.test),
            "test": len(view.test),
            "test_events": view.test["event"].sum(),
            "test_events_expected": view.expected,
        },
        "event_rate": view.test["event"].mean(),
        "population_rate": model.options.population_rate,
        "chosen": model.learner,
        "pool": model.pool,
        "scale": model.scale,
        "verdict": view.answer().verdict,
        "reasons": objections["reason"].tolist(),
        "checks": checks.to_dict("records"),
        "cost_ratio": model.cost_ratio,
        "alarm_level": model.alarm_level,
        "skill": {metric: rows.iloc[0].drop("metric").to_dict() for metric, rows in gains},
        "gains": gains.get_group("auc").drop(columns=["metric", "baseline"]).to_dict("index"),
        "learners": _scores(by_kind.get_group("learner")),
        "baselines": _scores(by_kind.get_group("baseline")),
        "prediction_sets": evidence["coverage"].to_dict("records"),
        "errors": evidence["errors"].to_dict("records"),
    }


def _scores(scores: pd.DataFrame) -> dict[str, Any]:
    return {
        model: rows["estimate"].to_dict() | {"intervals": rows[["lower", "upper"]].to_dict("index")}
        for model, rows in scores.set_index("metric").groupby("model", sort=False)
    }
