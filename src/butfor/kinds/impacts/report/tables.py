"""Every number of the report, and more, as CSV. docs/reference/report.md describes each table."""

import pandas as pd

from butfor.frames import where
from butfor.kinds.impacts.estimate import HEADLINE
from butfor.kinds.impacts.findings import Findings


def csv_tables(findings: Findings) -> dict[str, pd.DataFrame]:
    sides = findings.headline[["warmer", "cooler", "verdict"]]
    tables = {name: _with_sides(table, sides) for name, table in _of_worlds(findings).items()}
    verdicts, checks = findings.verdicts.verdicts, findings.verdicts.checks
    outside = findings.estimates(outside=True).rename(columns={"learner": "subject"})
    with_own_verdicts = {
        "answers": findings.answers.frame(),
        "levels": findings.levels,
        "outside_estimates": outside.merge(verdicts),
        "outside_checks": checks[checks["subject"] != HEADLINE].merge(verdicts),
    }
    for name, table in with_own_verdicts.items():
        tables[name] = _with_sides(table, sides.drop(columns="verdict"))
    return tables


def _of_worlds(findings: Findings) -> dict[str, pd.DataFrame]:
    attribution, claims = findings.attribution, findings.claims
    estimates = attribution.estimates.join(findings.worlds.scenarios["world"], on="scenario")
    ranges, of_events = findings.event_ranges, where(claims.row_claims, event=True)
    return {
        "headline": findings.headline.reset_index(),
        "surrounding_days": findings.answer.both_ways,
        "confounding": findings.confounding.bounds,
        "predictor_strengths": findings.confounding.strengths,
        "scenarios": findings.scenarios,
        "physical_range": claims.physical_range,
        "estimates": where(estimates, outside=False).drop(columns="outside"),
        "learner_range": attribution.aggregate_range,
        "claims": claims.claims,
        "specifications": claims.specifications,
        "spread": claims.spread,
        "leave_out": findings.sensitivity,
        "differences": findings.subsets.differences,
        "emitters": findings.emitters,
        "map": findings.cells,
        "disagreement": attribution.disagreement,
        # A range over one model would be a single number for a single event, so it gets no rows.
        "event_ranges": ranges if len(findings.settings.learners) > 1 else ranges[:0],
        "event_claims": of_events[of_events["good_candidates"] > 1].drop(columns="event"),
        "checks": where(findings.verdicts.checks, subject=HEADLINE).drop(columns="subject"),
        "skill": findings.skill,
        "tuning_candidates": findings.candidates.candidates,
        "tuning_choices": findings.training.choices,
        "shift": findings.shift,
        "block_calibration": findings.diagnostics.block_calibration,
        "temperature_calibration": findings.diagnostics.temperature_calibration,
        "simulation_errors": findings.simulation.errors,
        "simulation_correlations": findings.selection.correlations,
        "simulation_regret": findings.selection.regret,
        "simulation_failures": findings.simulation.failures,
        "rows_left_out": findings.observations.left_out,
        "rows_by_year": findings.rows_by_year,
        "gaps": findings.observations.gaps,
        "blocks": findings.folds.blocks,
        "concentrated_levels": findings.folds.concentrated_levels,
    }


def _with_sides(table: pd.DataFrame, sides: pd.DataFrame) -> pd.DataFrame:
    """A table may travel alone, so each row names both worlds and carries the verdict."""
    if "world" not in table:
        return table
    rest = table.drop(columns=sides.columns, errors="ignore")
    return rest.join(sides, on="world")[["world", *sides, *rest.columns.drop("world")]]
