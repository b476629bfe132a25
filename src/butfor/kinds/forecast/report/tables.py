"""The report's tables: formatted for the page, and in full as CSV."""

from collections.abc import Callable
from dataclasses import fields

import pandas as pd

from butfor.kinds.forecast.evaluation import Evidence
from butfor.kinds.forecast.findings import ForecastFindings
from butfor.kinds.forecast.report.views import METRIC_LABELS, View, model_label, views_of
from butfor.kinds.forecast.scores import METRICS
from butfor.kinds.forecast.validation import winners
from butfor.report.numbers import count, number, percent, ratio, span
from butfor.report.spreadsheets import csv_text

Record = dict[str, str]


def csv_tables(findings: ForecastFindings) -> dict[str, str]:
    tables = {field.name: getattr(findings.evidence, field.name) for field in fields(Evidence)}
    tables |= {"validation": findings.validation, "left_out": findings.rows.left_out}
    tables["predictions"] = pd.concat(
        view.test[["id", "date", "event"]]
        .join(view.predictions.add_prefix(f"{view.unit}_"))
        .assign(design=view.forecaster.design)
        for view in views_of(findings)
    )
    tables["checks"] = pd.concat(
        view.checks.assign(design=view.forecaster.design) for view in views_of(findings)
    )
    return {name: csv_text(table) for name, table in tables.items()}


def page_tables(views: list[View]) -> dict[str, pd.DataFrame]:
    """With several designs, each table's first column names the design."""
    makers: dict[str, Callable[[View], list[Record]]] = {
        "gains": _gains,
        "scores": _scores,
        "coverage": _coverage,
        "errors": _errors,
        "periods": _periods,
        "validation": _validation,
    }
    return {
        name: pd.DataFrame(
            ({"Design": view.title} if len(views) > 1 else {}) | record
            for view in views
            for record in make(view)
        )
        for name, make in makers.items()
    }


def _gains(view: View) -> list[Record]:
    return [
        {
            "Score": METRIC_LABELS[row.metric],
            "Best baseline": model_label(row.baseline),
            "Baseline": number(row.baseline_score),
            "Chosen learner": number(row.learner_score),
            "Gain": number(row.estimate, "+.3f"),
            "Interval": span(number(row.lower, "+.3f"), number(row.upper, "+.3f")),
        }
        for row in view.evidence.gains.itertuples()
    ]


def _scores(view: View) -> list[Record]:
    def cell(row: pd.Series) -> str:
        limits = span(number(row["lower"], ".2f"), number(row["upper"], ".2f"))
        return f"{number(row['estimate'])}\n{limits}"

    return [
        {"Model": _marked(model, view) + (" (baseline)" if kind == "baseline" else "")}
        | {METRIC_LABELS[metric]: cell(view.score(model, metric)) for metric in METRICS}
        for (kind, model), _ in view.evidence.scores.groupby(["kind", "model"], sort=False)
    ]


def _coverage(view: View) -> list[Record]:
    records = []
    for level, rows in view.evidence.coverage.set_index("outcome").groupby("level"):
        is_chosen = level == view.forecaster.options.coverage
        records.append(
            {
                "Coverage asked for": number(100 * level, "g") + "%" + " (chosen)" * is_chosen,
                "Events covered": percent(rows.at["event", "achieved"]),
                "Non-events covered": percent(rows.at["no event", "achieved"]),
                "All covered": percent(rows.at["all", "achieved"]),
                "Mean size, events": number(rows.at["event", "mean_size"], ".2f"),
                "Mean size, non-events": number(rows.at["no event", "mean_size"], ".2f"),
            }
        )
    return records


def _errors(view: View) -> list[Record]:
    options = view.forecaster.options
    return [
        ({"Weighting": row.weighting} if options.population_rate else {})
        | {
            "Cost ratio": f"{row.cost_ratio:g}"
            + " (chosen)" * (row.cost_ratio == view.forecaster.cost_ratio),
            "Threshold": number(row.threshold, ".3g"),
            "False positives": _weighted_count(row.false_positives),
            "False negatives": _weighted_count(row.false_negatives),
            "Positives per negative": ratio(row.positives_per_negative),
            "Events missed": percent(row.miss_rate),
            "Error rate": percent(row.error_rate),
        }
        for row in view.evidence.errors.itertuples()
    ]


def _periods(view: View) -> list[Record]:
    periods = view.cases.groupby("role").agg(
        first=("year", "min"), last=("year", "max"), rows=("event", "size"), events=("event", "sum")
    )
    used = [
        {
            "Part": row.Index.capitalize(),
            "Years": str(row.first) if row.first == row.last else f"{row.first}-{row.last}",
            "Rows": count(row.rows),
            "Events": count(row.events),
        }
        for row in periods.sort_values(["first", "role"]).itertuples()
    ]
    return used + [
        {"Part": f"Left out: {reason}", "Years": "", "Rows": count(rows), "Events": count(events)}
        for reason, rows, events in view.left_out.itertuples(index=False)
    ]


def _validation(view: View) -> list[Record]:
    tried = view.validation["learner"].value_counts()
    return [
        {
            "Learner": _marked(learner, view),
            "Candidates": count(tried[learner]),
            "Log loss of the best": number(loss, ".4f"),
        }
        for learner, loss in winners(view.validation)["log_loss"].items()
    ]


def _marked(model: str, view: View) -> str:
    return model_label(model) + " (chosen)" * (model == view.learner)


def _weighted_count(value: float) -> str:
    return count(value) if value >= 100 else number(value, ".3g")
