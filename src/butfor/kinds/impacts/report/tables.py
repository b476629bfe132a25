"""Every number of the report, and more, as CSV. docs/reference/report.md describes each table."""

import pandas as pd

from butfor.kinds.impacts.estimate import HEADLINE
from butfor.kinds.impacts.findings import Findings, where
from butfor.report.spreadsheets import csv_text


def csv_tables(findings: Findings) -> dict[str, str]:
    tables = _results(findings) | _single_events(findings) | _trust(findings) | _data(findings)
    sides = findings.headline[["warmer", "cooler", "verdict"]]
    tables = {name: _with_sides(table, sides) for name, table in tables.items()}
    tables |= _outside(findings, sides)
    tables["answers"] = _with_sides(findings.answers.frame(), sides.drop(columns="verdict"))
    tables["levels"] = _with_sides(findings.levels, sides.drop(columns="verdict"))
    return {name: csv_text(table) for name, table in tables.items()}


def _results(findings: Findings) -> dict[str, pd.DataFrame]:
    attribution, claims = findings.attribution, findings.claims
    estimates = attribution.estimates.join(findings.worlds.scenarios["world"], on="scenario")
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
    }


def _single_events(findings: Findings) -> dict[str, pd.DataFrame]:
    """A range over one model would be a single number for a single event, so it gets no rows."""
    ranges, claims = findings.event_ranges, where(findings.claims.row_claims, event=True)
    return {
        "disagreement": findings.attribution.disagreement,
        "event_ranges": ranges if len(findings.settings.learners) > 1 else ranges[:0],
        "event_claims": claims[claims["good_candidates"] > 1].drop(columns="event"),
    }


def _trust(findings: Findings) -> dict[str, pd.DataFrame]:
    diagnostics, simulation = findings.diagnostics, findings.simulation
    return {
        "checks": where(findings.verdicts.checks, subject=HEADLINE).drop(columns="subject"),
        "skill": findings.skill,
        "tuning_candidates": findings.candidates.candidates,
        "tuning_choices": findings.training.choices,
        "shift": findings.shift,
        "block_calibration": diagnostics.block_calibration,
        "temperature_calibration": diagnostics.temperature_calibration,
        "simulation_errors": simulation.errors,
        "simulation_correlations": findings.selection.correlations,
        "simulation_regret": findings.selection.regret,
        "simulation_failures": simulation.failures,
    }


def _data(findings: Findings) -> dict[str, pd.DataFrame]:
    return {
        "rows_left_out": findings.observations.left_out,
        "rows_by_year": findings.rows_by_year,
        "gaps": findings.observations.gaps,
        "blocks": findings.folds.blocks,
        "concentrated_levels": findings.folds.concentrated_levels,
    }


def _outside(findings: Findings, sides: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Other people's predictions carry their own verdicts, not the headline's."""
    verdicts, checks = findings.verdicts.verdicts, findings.verdicts.checks
    tables = {
        "outside_estimates": findings.estimates(outside=True).rename(
            columns={"learner": "subject"}
        ),
        "outside_checks": checks[checks["subject"] != HEADLINE],
    }
    return {
        name: _with_sides(table.merge(verdicts), sides.drop(columns="verdict"))
        for name, table in tables.items()
    }


def _with_sides(table: pd.DataFrame, sides: pd.DataFrame) -> pd.DataFrame:
    """A table may travel alone, so each row names both worlds and carries the verdict."""
    if "world" not in table:
        return table
    rest = table.drop(columns=sides.columns, errors="ignore")
    return rest.join(sides, on="world")[["world", *sides, *rest.columns.drop("world")]]
