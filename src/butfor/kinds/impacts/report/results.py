"""results.json. docs/reference/report.md describes the format."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from butfor.answers.interval import Interval
from butfor.frames import keyed, where
from butfor.kinds.impacts.estimate import HEADLINE, NO_LEARNER, RATIO
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.headline import SOURCES
from butfor.kinds.impacts.report.opening import notes
from butfor.kinds.impacts.simulation_summary import ALL
from butfor.kinds.impacts.surroundings import Surroundings
from butfor.study.checks import reasons
from butfor.study.run import MACHINE

Record = dict[str, Any]


def results_of(findings: Findings) -> Record:
    study, simulation = findings.study, findings.simulation
    return {
        "hazard": study.hazard,
        "event": study.event and str(study.event),
        "outcome": study.outcome and study.outcome.model_dump() | {"noun": study.outcome.noun},
        "settings": findings.settings.model_dump(exclude={"study", "forecast", *MACHINE}),
        "rows": findings.observations.rows,
        "left_out": findings.observations.left_out.to_dict("records"),
        "gaps": findings.observations.gaps.to_dict("records"),
        "surrounding_days": _surrounding_days(findings.surrounding_days),
        "worlds": {world: _world(findings, world) for world in study.worlds},
        "skill": keyed(findings.training.metrics, "learner"),
        "simulation": {
            "replicates": simulation.replicates,
            "full_replicates": simulation.full_replicates,
            "conclusive": simulation.is_conclusive,
            "failed_fits": len(simulation.failures),
        },
    }


def _world(findings: Findings, world: str) -> Record:
    headline, claims = findings.headline.loc[world], findings.claims

    def only(table: pd.DataFrame) -> Record:
        return keyed(table, "world")[world]

    def of_world(table: pd.DataFrame) -> pd.DataFrame:
        return where(table, world=world).drop(columns="world")

    shift = only(findings.shift)
    return {
        "title": findings.study.worlds[world].title,
        **headline[["warmer", "cooler", "verdict"]],
        "reasons": reasons(findings.verdicts.checks_of(world)),
        **_effects(headline),
        "attributable": _interval(headline, "attributable"),
        **_subsets(of_world(findings.levels), of_world(findings.subsets.differences)),
        "emitters": {
            row["emitter"]: _answer(row)
            | {key: row[key] for key in ("warming", "share_of_total", "added_risk_ratio")}
            for row in of_world(findings.emitters).to_dict("records")
        },
        "sampling_risk_ratio": _interval(headline, "sampling_risk_ratio"),
        "no_learner": findings.answers.interval("risk_ratio", world, basis=NO_LEARNER)._asdict(),
        "uncertainty": {source: headline[f"{source}_share"] for source in SOURCES},
        "surrounding_days": {
            "with" if row["surrounding_days"] else "without": {
                "risk_ratio": _interval(row),
                "log_loss": row["log_loss"],
            }
            for row in of_world(findings.answer.both_ways).to_dict("records")
        },
        "confounding": _confounding(
            only(findings.confounding.bounds), of_world(findings.confounding.strengths), headline
        ),
        "warming_source": findings.source_of(world),
        "notes": notes(findings, world),
        "mean_warming": findings.worlds.scenarios.loc[world, "mean_warming"],
        "held_fixed": findings.held_fixed(world),
        "proxy_a_distance": shift["proxy_a_distance"],
        "shift": shift,
        "checks": _checks(findings, world, HEADLINE),
        "scenarios": [
            {key: row[key] for key in ("humidity", "warming", "mean_warming")} | _effects(row)
            for row in of_world(findings.scenarios).to_dict("records")
        ],
        "physical_range": only(claims.physical_range),
        "learners": _estimates(of_world(findings.estimates())),
        "outside": {
            name: {
                "verdict": findings.verdicts.of(world, name),
                "checks": _checks(findings, world, name),
                "estimators": estimates,
            }
            for name, estimates in _estimates(of_world(findings.estimates(outside=True))).items()
        },
        "claims": only(claims.claims),
        "spread": dict(of_world(claims.spread)[["source", "log_deviation"]].to_numpy()),
        "leave_out": of_world(findings.sensitivity).to_dict("records"),
        "multiplicity": {
            "single_rows": keyed(of_world(findings.attribution.disagreement), "among"),
            "aggregate": keyed(of_world(findings.attribution.aggregate_range), "estimator"),
        },
        "simulation": _simulated(of_world(findings.simulation.pooled)),
    }


def _subsets(levels: pd.DataFrame, differences: pd.DataFrame) -> Record:
    found: Record = {"by": {}, "differences": keyed(differences[["name", "p_value"]], "name")}
    for row in levels.to_dict("records"):
        kept = ["definition", "rows", "events", "effective_events", "verdict", "reasons"]
        level = _answer(row) | {key: row[key] for key in kept} | {"coverage": row.get("coverage")}
        if row["question"] == "by":
            found["by"].setdefault(row["name"], {})[row["level"]] = level
        else:
            found["focus"] = {"id": row["name"]} | level
    return found


def _answer(row: Mapping[str, Any]) -> Record:
    return {name: _interval(row, name) for name in ("risk_ratio", "attributable")}


def _surrounding_days(around: Surroundings) -> Record:
    return {"decision": "used" if around["windows"] else "unused", **around}


def _confounding(bounds: Record, strengths: pd.DataFrame, headline: pd.Series) -> Record:
    return {key: bounds[key] for key in bounds if key not in RATIO} | {
        "risk_ratio": _interval(bounds | {"risk_ratio": headline["risk_ratio"]}),
        "predictors": keyed(strengths, "predictor"),
    }


def _interval(row: Mapping[str, Any], quantity: str = "risk_ratio") -> Record:
    return Interval.of_row(row, quantity)._asdict()


def _effects(row: Mapping[str, Any]) -> Record:
    measures = {name: _interval(row, name) for name in ("risk_ratio", "far", "ate")}
    return measures | {risk: row[risk] for risk in ("observed_risk", "counterfactual_risk")}


def _estimates(estimates: pd.DataFrame) -> Record:
    return {
        learner: {row["estimator"]: _effects(row) for row in rows.to_dict("records")}
        for learner, rows in estimates.groupby("learner", sort=False)
    }


def _checks(findings: Findings, world: str, subject: str) -> Record:
    checks = findings.verdicts.checks_of(world, subject)
    kept = ["check", "title", "status", "value", "caution_limit", "unsupported_limit", "reason"]
    return keyed(checks[kept], "check")


def _simulated(errors: pd.DataFrame) -> Record:
    """By method and family of truths."""
    measures = ["log_error", "paper_error", "ate_error", "coverage", "width"]
    kept = ["family", "fits", *(f"{name}{end}" for name in measures for end in ("", "_se"))]
    by_method = where(errors, truth=ALL).groupby("method", sort=False)
    return {method: keyed(rows[kept], "family") for method, rows in by_method}
