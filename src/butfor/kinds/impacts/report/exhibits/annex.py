"""The tables of annex.html: assumptions, learners, shift and simulation."""

import math
from itertools import product

import pandas as pd

from butfor.frames import where
from butfor.kinds.impacts.audit.estimators import ESTIMATORS
from butfor.kinds.impacts.checks import CHECKS
from butfor.kinds.impacts.estimate import HEADLINE
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.exhibits.cells import (
    Row,
    by_world,
    ratio_span,
    simulated,
    stacked,
    with_interval,
)
from butfor.kinds.impacts.report.labels import (
    FAMILIES,
    HUMIDITY,
    METRICS,
    PAPER_METRICS,
    model_label,
)
from butfor.kinds.impacts.simulation_summary import ALL
from butfor.report.names import label_of
from butfor.report.numbers import UNDEFINED, count, number, percent, ratio, readable

ERRORS = {"paper_error": "paper's", "log_error": "log\N{NO-BREAK SPACE}RR"}


def scenarios(findings: Findings) -> pd.DataFrame:
    humidity = HUMIDITY | {"supplied": "As supplied", "none": "Not used"}
    return pd.DataFrame(
        {
            "World": row["sides"],
            "Humidity": humidity[row["humidity"]],
            "Warming": row["warming"] + (" (headline)" if row["scenario"] == row["world"] else ""),
            "Mean change (°C)": ("+" if row["mean_warming"] >= 0 else "")
            + readable(row["mean_warming"], 2),
            "RR": ratio(row["risk_ratio"]),
            "Sampling and learners alone": ratio_span(row, "risk_ratio_lower", "risk_ratio_upper"),
        }
        for row in by_world(findings, findings.scenarios)
    )


def strengths(findings: Findings) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "World": row["sides"],
            "Predictor": findings.words.name(row["predictor"]),
            "On the outcome": percent(row["outcome_strength"], 2),
            "On the shift": percent(row["shift_strength"], 2),
            "Bound on log RR": number(row["bound"]),
            "Change on dropping it": number(row["actual_shift"]),
        }
        for row in by_world(findings, findings.confounding.strengths)
    )


def by_learner(findings: Findings, measure: str, *, outside: bool = False) -> pd.DataFrame:
    """A row per world and learner, and a column per estimator (the paper's Tables 1 and 2)."""
    is_ours = measure == "risk_ratio" and not outside
    estimates = findings.with_no_learner if is_ours else findings.estimates(outside=outside)
    if measure == "ate" and findings.study.outcome:  # as a total, not in points
        totals = estimates.filter(regex="^ate") * len(findings.observations.cases)
        estimates = estimates.join(totals.rename(columns=lambda end: f"attributable{end[3:]}"))
        measure = "attributable"
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for row in by_world(findings, estimates, flagged=not outside):
        cells = rows.setdefault((row["sides"], model_label(row["learner"])), {})
        cells[row["estimator"]] = with_interval(row, measure)
    estimators = [name for name in ESTIMATORS if name in set(estimates["estimator"])]
    return pd.DataFrame(
        [(*names, *(cells.get(name, "") for name in estimators)) for names, cells in rows.items()],
        columns=["World", "Predictions" if outside else "Learner", *estimators],
    )


def skill(findings: Findings, *, outside: bool = False) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Predictions" if outside else "Learner": label_of(row.learner),
            "AUC": number(row.auc),
            "AUC-PR": number(row.auc_pr),
            "Log loss": number(row.log_loss, ".4f"),
            "Log-loss skill": stacked(
                percent(row.log_loss_skill), f"at least {percent(row.log_loss_skill_lower)}"
            ),
            "Brier score": number(row.brier_score, ".4f"),
            "Brier skill": number(row.brier_skill),
            "Mean calibration error": number(row.calibration_error, ".5f"),
        }
        for row in where(findings.skill, outside=outside).itertuples()
    )


def disagreement(findings: Findings) -> pd.DataFrame:
    """Single rows beside the aggregate, as in the paper's section 2.1."""
    singles, ranges = findings.attribution.disagreement, findings.attribution.aggregate_range
    both = pd.concat([singles, ranges[ranges["estimator"].isin(["targeted", "paper"])]])
    rows = []
    for row in by_world(findings, both):
        if pd.isna(row["estimator"]):
            of = f"Single {row['among'].removeprefix('all ')} ({count(row['rows'])})"
            conflict = percent(row["sign_disagreement"])
            limits = ratio_span(row, "range_factor_lower", "range_factor_upper")
        else:
            of, limits = f"Aggregate, {row['estimator']} estimator", ""
            conflict = "yes" if row["signs_conflict"] else "no"
        rows.append((row["sides"], of, conflict, ratio(row["range_factor"]), limits))
    columns = ["World", "Ratios for", "Signs conflict", "Range factor", "Its 90% interval"]
    return pd.DataFrame(rows, columns=columns)


def shift(findings: Findings) -> pd.DataFrame:
    def by_both(row: Row, measure: str) -> str:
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
        for row in by_world(findings, findings.shift)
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
        for world, sides in findings.sides().items()
        for row in findings.simulation.as_checked(world).itertuples()
    )


def accuracy(findings: Findings) -> pd.DataFrame:
    """The headline beside the paper's estimator, under each family of truths."""
    errors = where(findings.simulation.pooled, truth=ALL)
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
        for row in by_world(findings, errors)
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
        findings.sides().items(), errors, FAMILIES
    ):
        found = [cells.get((world, estimator, family, metric)) for metric in PAPER_METRICS]
        values = [simulated(cell, error, spec) if cell else UNDEFINED for cell in found]
        rows.append((sides, estimator, ERRORS[error], family.capitalize(), *values))
    names = [
        "World",
        "Estimator",
        "Error",
        "Truths",
        *(METRICS[metric] for metric in PAPER_METRICS),
    ]
    return pd.DataFrame(rows, columns=names)


def failures(findings: Findings) -> pd.DataFrame:
    failed = findings.simulation.failures.groupby("learner", sort=False)["failure"]
    return pd.DataFrame(
        {"Learner": model_label(learner), "First reason": reasons.iloc[0], "Fits": len(reasons)}
        for learner, reasons in failed
    )
