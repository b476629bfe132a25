"""results.json and the CSV tables. docs/reference/outputs.md describes them."""

from typing import Any

import pandas as pd

from butfor.kinds.precursors.findings import HeatwaveFindings
from butfor.kinds.precursors.placebo import SELECTED
from butfor.kinds.precursors.unseen_years import FORECAST
from butfor.report.spreadsheets import csv_text
from butfor.study.checks import reasons

EXPORTED = ("crossover", "gains", "ideal_types", "classifier", "replicated", "placebo", "forecasts")


def results_of(findings: HeatwaveFindings) -> dict[str, Any]:
    study, checks, skill = findings.settings.study, findings.checks, findings.skill
    fits, ranks = _by(findings.classifier.errors, "fit"), _by(findings.placebo.ranks, "predictors")
    return {
        "title": study.labelled_title,
        "synthetic": study.is_synthetic,
        "settings": findings.settings.stored(),
        "verdict": findings.gain.verdict,
        "reason": " ".join(reasons(checks) or checks["reason"][:1]),
        "checks": checks.to_dict("records"),
        "places": findings.panel.places,
        "copies": _by(findings.panel.copies, "place"),
        "variables": _by(findings.panel.variables, "variable"),
        "rows": _by(findings.classifier.rows, "condition"),
        "selected": findings.ideal_types.selected,
        "error_rate": fits["stacked"]["error_rate"],
        "placebo": {
            "dates": ranks[SELECTED]["dates"],
            "median_error_rate": ranks[SELECTED]["median_error_rate"],
            "p_value": findings.placebo.p_value,
            "by_predictors": ranks,
        },
        "unseen_years": findings.unseen
        | {"skill": skill[skill["forecaster"] == FORECAST].to_dict("records")},
        "gains": _by(findings.gains.fits, "condition"),
        "ideal_types": _by(findings.ideal_types.differences, "predictor"),
        "fits": fits,
        "conformal": findings.classifier.coverage.to_dict("records"),
        "replication": _by(findings.replicated.errors, "fit"),
    }


def csv_tables(findings: HeatwaveFindings) -> dict[str, str]:
    tables = {
        "variables": findings.panel.variables,
        "heat_waves": findings.waves.episodes,
        "skill": findings.skill,
        "checks": findings.checks,
        "answers": findings.answers.frame(),
    }
    for name in EXPORTED:
        tables |= {f"{name}_{key}": table for key, table in vars(getattr(findings, name)).items()}
    label = {"data": "synthetic"} if findings.settings.study.is_synthetic else {}
    return {
        name: csv_text(table.reset_index(drop=not any(table.index.names)).assign(**label))
        for name, table in tables.items()
        if len(table)
    }


def _by(table: pd.DataFrame, key: str) -> dict[str, dict[str, Any]]:
    return dict(table.set_index(key).to_dict("index")) if len(table) else {}
