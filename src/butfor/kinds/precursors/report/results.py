"""results.json and the CSV tables. docs/reference/outputs.md describes them."""

from typing import Any

import pandas as pd

from butfor.frames import keyed
from butfor.kinds.precursors.findings import HeatwaveFindings
from butfor.kinds.precursors.placebo import SELECTED
from butfor.kinds.precursors.unseen_years import FORECAST

EXPORTED = ("crossover", "gains", "ideal_types", "classifier", "replicated", "placebo", "forecasts")


def results_of(findings: HeatwaveFindings) -> dict[str, Any]:
    study, checks, skill = findings.settings.study, findings.checks, findings.skill
    unseen = findings.verdict._asdict()
    fits = keyed(findings.classifier.errors, "fit")
    ranks = keyed(findings.placebo.ranks, "predictors")
    return {
        "title": study.labelled_title,
        "synthetic": study.is_synthetic,
        "settings": findings.settings.stored(),
        "verdict": unseen.pop("word"),
        "reason": unseen.pop("reason"),
        "checks": checks.to_dict("records"),
        "places": findings.panel.places,
        "copies": keyed(findings.panel.copies, "place"),
        "variables": keyed(findings.panel.variables, "variable"),
        "rows": keyed(findings.classifier.rows, "condition"),
        "selected": findings.ideal_types.selected,
        "error_rate": fits["stacked"]["error_rate"],
        "placebo": {
            "dates": ranks[SELECTED]["dates"],
            "median_error_rate": ranks[SELECTED]["median_error_rate"],
            "p_value": findings.placebo.p_value,
            "by_predictors": ranks,
        },
        "unseen_years": unseen
        | {"skill": skill[skill["forecaster"] == FORECAST].to_dict("records")},
        "gains": keyed(findings.gains.fits, "condition"),
        "ideal_types": keyed(findings.ideal_types.differences, "predictor"),
        "fits": fits,
        "conformal": findings.classifier.coverage.to_dict("records"),
        "replication": keyed(findings.replicated.errors, "fit"),
    }


def csv_tables(findings: HeatwaveFindings) -> dict[str, pd.DataFrame]:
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
        name: table.reset_index(drop=not any(table.index.names)).assign(**label)
        for name, table in tables.items()
        if len(table)
    }
