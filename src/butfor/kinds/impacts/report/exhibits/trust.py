"""Tables of checks, shift and simulation."""

import math
from itertools import product

import pandas as pd

from butfor.kinds.impacts.checks import CHECKS
from butfor.kinds.impacts.estimate import HEADLINE
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.exhibits.cells import in_world_order, simulated, stacked
from butfor.kinds.impacts.report.labels import FAMILIES, METRICS, comparisons, model_label
from butfor.kinds.impacts.report.selections import pooled_errors, where
from butfor.kinds.impacts.simulation_summary import ALL
from butfor.report.numbers import UNDEFINED, count, number, percent

SELECTORS = ["auc", "brier_skill", "calibration_error", "true_calibration_error"]
ERRORS = {"paper_error": "paper's", "log_error": "log\N{NO-BREAK SPACE}RR"}


def shift(findings: Findings) -> pd.DataFrame:
    def by_both(row: dict[str, float], measure: str) -> str:
        ours, paper = row[measure], row[f"lightgbm_{measure}"]
        below = "" if math.isnan(paper) else f"LightGBM {number(paper, '.2f')}"
        return stacked(number(ours, ".2f"), below)

    return pd.DataFrame(
        {
            "Worlds": row["sides"],
            "Proxy-A distance": by_both(row, "proxy_a_distance"),
            "Score overlap": by_both(row, "overlap"),
            CHECKS["range"].title: format(row["outside_bulk"], CHECKS["range"].number),
            "Rows beyond every observation": percent(row["outside_range"], 2),
        }
        for row in in_world_order(findings.shift, comparisons(findings))
    )


def as_checked(findings: Findings) -> pd.DataFrame:
    truths = {ALL: "All", "hardest": "The hardest, at best"}
    return pd.DataFrame(
        {
            "World": sides,
            "Truths": truths[row.Index],
            "Median error of log RR": number(row.log_error, CHECKS["simulated_error"].number),
            "Coverage": percent(row.coverage),
            "Short of its level": percent(max(0, findings.settings.confidence - row.coverage)),
        }
        for world, sides in comparisons(findings).items()
        for row in findings.simulation.as_checked(world).itertuples()
    )


def accuracy(findings: Findings) -> pd.DataFrame:
    """The headline beside the paper's estimator, under each family of truths."""
    errors = where(pooled_errors(findings), truth=ALL)
    methods = {HEADLINE: "Headline", "paper": "The paper's"}
    errors = errors[errors["method"].isin(methods) & errors["family"].isin(FAMILIES)]
    errors = errors.sort_values(["method", "family"], ascending=[True, False])
    return pd.DataFrame(
        {
            "World": row["sides"],
            "Estimate": methods[row["method"]],
            "Truths": row["family"].capitalize(),
            "Estimates made": count(row["fits"]),
            "Median error of log RR": simulated(row, "log_error"),
            "Coverage": simulated(row, "coverage", ".1%"),
            "Median log width": simulated(row, "width"),
        }
        for row in in_world_order(errors, comparisons(findings))
    )


def regret(findings: Findings) -> pd.DataFrame:
    """The paper's Table 3, and the same for the targeted estimator."""
    errors = [("paper", "paper_error"), ("targeted", "log_error")]
    return _by_metric(findings, findings.selection.regret, errors, ".3f")


def correlations(findings: Findings) -> pd.DataFrame:
    errors = [("paper", "paper_error"), ("paper", "log_error"), ("targeted", "log_error")]
    return _by_metric(findings, findings.selection.correlations, errors, ".2f")


def _by_metric(
    findings: Findings, table: pd.DataFrame, errors: list[tuple[str, str]], spec: str
) -> pd.DataFrame:
    """A row per world, estimator with its error, and family of truths; a column per metric."""
    cells = table.set_index(["world", "estimator", "family", "metric"]).to_dict("index")
    rows = []
    for (world, sides), (estimator, error), family in product(
        comparisons(findings).items(), errors, FAMILIES
    ):
        found = [cells.get((world, estimator, family, metric)) for metric in SELECTORS]
        values = [simulated(cell, error, spec) if cell else UNDEFINED for cell in found]
        rows.append((sides, estimator, ERRORS[error], family.capitalize(), *values))
    names = ["World", "Estimator", "Error", "Truths", *(METRICS[metric] for metric in SELECTORS)]
    return pd.DataFrame(rows, columns=names)


def failures(findings: Findings) -> pd.DataFrame:
    failed = findings.simulation.failures.groupby("learner", sort=False)["failure"]
    return pd.DataFrame(
        {"Learner": model_label(learner), "First reason": reasons.iloc[0], "Fits": len(reasons)}
        for learner, reasons in failed
    )
