"""Tables of what was estimated, and of what could have been."""

from typing import Any

import pandas as pd

from butfor.kinds.impacts.audit.estimators import ESTIMATORS
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.exhibits.cells import (
    answered,
    in_world_order,
    ratio_span,
    stacked,
    with_interval,
)
from butfor.kinds.impacts.report.labels import HUMIDITY, comparisons, model_label, noun
from butfor.kinds.impacts.report.selections import (
    main_estimates,
    scenario_headlines,
    where,
    with_no_learner,
)
from butfor.report.names import label_of
from butfor.report.numbers import count, number, percent, ratio, readable


def by_learner(findings: Findings, measure: str, *, outside: bool = False) -> pd.DataFrame:
    """A row per world and learner, and a column per estimator (the paper's Tables 1 and 2)."""
    estimates = main_estimates(findings, outside=outside)
    if measure == "risk_ratio" and not outside:
        estimates = with_no_learner(findings, estimates)
    if measure == "ate" and findings.settings.study.outcome:  # as a total, not in points
        totals = estimates.filter(regex="^ate") * len(findings.observations.cases)
        estimates = estimates.join(totals.rename(columns=lambda end: f"attributable{end[3:]}"))
        measure = "attributable"
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for row in in_world_order(estimates, comparisons(findings, flagged=not outside)):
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
        for row in in_world_order(scenario_headlines(findings), comparisons(findings))
    )


def claims(findings: Findings) -> pd.DataFrame:
    def end(row: dict[str, Any], name: str) -> str:
        learner, candidate = label_of(row[f"{name}_learner"]), row[f"{name}_candidate"]
        model = learner if pd.isna(candidate) else f"{learner} {candidate}"
        return stacked(ratio(row[name]), f"{model}, {row[f'{name}_estimator']}")

    headline = findings.headline
    left_out = findings.sensitivity.groupby("world")["risk_ratio"].agg(["min", "max"])
    left_out = left_out.reindex(headline.index)
    return pd.DataFrame(
        {
            "Worlds": row["sides"],
            "Smallest claim": end(row, "smallest"),
            "Headline": with_interval(headline.loc[row["world"]]),
            "Largest claim": end(row, "largest"),
            "With a part left out": ratio_span(left_out.loc[row["world"]], "min", "max"),
        }
        for row in in_world_order(findings.claims.claims, comparisons(findings))
    )


def disagreement(findings: Findings) -> pd.DataFrame:
    """Single rows beside the aggregate, as in the paper's section 2.1."""
    titles = comparisons(findings)
    rows = [
        (
            row["sides"],
            f"Single events ({count(row['rows'])})"
            if row["among"] == "events"
            else f"Single rows ({count(row['rows'])})",
            percent(row["sign_disagreement"]),
            ratio(row["range_factor"]),
            ratio_span(row, "range_factor_lower", "range_factor_upper"),
        )
        for row in in_world_order(findings.attribution.disagreement, titles)
    ]
    ranges = findings.attribution.aggregate_range
    rows += [
        (
            row["sides"],
            f"Aggregate, {row['estimator']} estimator",
            "yes" if row["signs_conflict"] else "no",
            ratio(row["range_factor"]),
            "",
        )
        for row in in_world_order(ranges[ranges["estimator"].isin(["targeted", "paper"])], titles)
    ]
    rows.sort(key=lambda row: list(titles.values()).index(row[0]))
    columns = ["World", "Ratios for", "Signs conflict", "Range factor", "Its 90% interval"]
    return pd.DataFrame(rows, columns=columns)


def answers(findings: Findings) -> pd.DataFrame:
    """Every world in one table. An unsupported one has no number."""
    measures = {"RR": "risk_ratio", "FAR": "far", f"Attributable {noun(findings)}": "attributable"}
    if not findings.settings.study.outcome:
        measures["Risk difference, percentage points"] = "ate"
    return pd.DataFrame(
        {"Worlds": row["sides"], "Verdict": row["verdict"]}
        | answered(row, row["verdict"], measures)
        for row in in_world_order(
            findings.headline.reset_index(), comparisons(findings, flagged=False)
        )
    )


def thresholds(findings: Findings) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Worlds": row["sides"],
            **{f"Against RR = {mark}": _against(row, mark) for mark in (1, 2)},
        }
        for row in in_world_order(_with_physical(findings), comparisons(findings, flagged=False))
    )


def _with_physical(findings: Findings) -> pd.DataFrame:
    return findings.headline.reset_index().merge(findings.claims.physical_range, on="world")


def _against(row: dict[str, Any], mark: int) -> str:
    if row["verdict"] == "unsupported":
        return "not compared"
    headline = position(row["risk_ratio_lower"], row["risk_ratio_upper"], mark)
    if row["scenarios"] == 1:
        return headline
    return stacked(headline, f"all assumptions: {position(row['lower'], row['upper'], mark)}")


def position(lower: float, upper: float, mark: int) -> str:
    """Where an interval lies. One that touches the mark includes it."""
    if lower > mark:
        return f"above {mark}"
    if upper < mark:
        return f"below {mark}"
    return f"includes {mark}" if lower <= upper else "undefined"
