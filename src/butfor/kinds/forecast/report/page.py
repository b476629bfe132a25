"""The report's first page, and the tables that its templates need."""

from dataclasses import replace
from typing import Any

import pandas as pd

from butfor.kinds.forecast.findings import ForecastFindings, View
from butfor.learning.conformal import rows_needed
from butfor.report.numbers import in_cell, number, readable
from butfor.report.opening import Finding, Opening
from butfor.skill.report import HELPERS, METRIC_LABELS, compared, finding_of, written

PLAIN_REASONS = {
    "events": "The test years hold too few cases to show how the forecast does.",
    "log_loss": "Another forecast gives better chances than it does.",
    "skill": "It is not shown to beat the best of the other forecasts.",
    "scale": "The table over-samples events, so the forecast overstates every risk.",
}
COSTS = {
    "alarms": "Alarms a year",
    "events": "Events a year",
    "false_alarms": "False alarms for each event",
    "missed": "Events missed (%)",
}
METHODS = (
    "The test in later years follows Jadouli and El Amrani (2024), arXiv:2411.06202. Weights for "
    "over-sampled events: Manski and Lerman (1977). The value of a forecast: Richardson (2000)."
)
UNUSED = "The study's `predictions` serve its attribution alone. See `forecast.baselines`."


def context_of(findings: ForecastFindings) -> dict[str, Any]:
    views = findings.views

    def by_design(table: pd.DataFrame, /, **columns: tuple[str, str]) -> pd.DataFrame:
        """With several designs, a first column names each."""
        titles = {view.model.design: view.title for view in views}
        named = {"design": ("Design", titles.__getitem__)} if views[1:] else {}
        return written(table, **named, **columns)

    scores = findings.evidence.scores
    cells = written(scores, estimate=("cell", ".3f")).join(scores[["design", "model", "metric"]])
    roles = findings.rows.cases.groupby(["design", "role"], sort=False)
    periods = roles.agg(first=("year", "min"), last=("year", "max"), rows=("event", "size"))
    return dict(
        options=findings.settings.forecast.given(findings.settings.study),
        views=views,
        several=len(views) > 1,
        by_design=by_design,
        scores=cells.pivot_table("cell", ["design", "model"], "metric", "first", sort=False),
        metrics={name: (label, "") for name, label in METRIC_LABELS.items()},
        costs=pd.DataFrame(map(_costs, views)),
        periods=periods.assign(events=roles["event"].sum()).reset_index(),
        rows_needed=rows_needed,
        compared=compared,
        **HELPERS,
    )


def opening_of(findings: ForecastFindings) -> Opening:
    views = findings.views
    first, study = views[0], findings.settings.study
    words, cutoff = first.words, first.model.options.cutoff
    started = " It is conditional on a fire having started." if words.are_fires else ""
    return Opening(
        kind="Forecast report",
        findings=[_finding(view) for view in views],
        data=f"{words.account(first.cases, first.own(findings.rows.left_out))} The forecast learnt "
        f"from those before {cutoff}, and was tested on the other {len(first.test):,}.",
        limits=[
            f"It says nothing about warming, nor about what causes these events.{started}",
            "It holds for the test years and the places in the table. Others may differ.",
            "A satellite detection is a hot spot under a clear sky, not a confirmed wildfire."
            if first.against
            else "It takes the table's values as known in time, and as good as they are on record.",
        ],
        citations={"Methods": [METHODS]},
        warnings=[UNUSED] if study.predictions else [],
    )


def _finding(view: View) -> Finding:
    words, gain = view.words, view.answer()
    ahead = f" {view.ahead}" if view.ahead else ""
    question = f"Can {words.defined} be foreseen{ahead}"
    question += f", among {view.against}?" if view.against else "?"
    gains = view.own(view.findings.evidence.gains)
    right, rival = 100 * gains[["learner_score", "baseline_score"]].iloc[0]
    counts = f"{_rounded(view.expected)} {words.events}, where {view.test['event'].sum():,}"
    finding = finding_of(
        gain,
        view.own(view.findings.checks),
        view.findings.settings.confidence,
        subject=view.title,
        question=question,
        measure=f"Shown 100 pairs from years that it never saw, it picks the one with "
        f"{words.event} about {right:.0f} times, against {rival:.0f}: a gain of {{}}",
        plain=PLAIN_REASONS | {"calibration": f"It expected about {counts} occurred."},
    )
    if view.model.scale == "over-sampled":
        return finding
    alarms, events, false, missed = (view.answer(name).interval.estimate for name in COSTS)
    costs = (
        f"In a year with about {_rounded(events)} {words.events}, it would raise "
        f"{_rounded(alarms)} alarms, with {_rounded(false)} false ones for each real event, and "
        f"would miss {missed:.0f}% of the events."
    )
    return replace(finding, interval=f"{finding.interval} {costs}")


def _costs(view: View) -> dict[str, str]:
    row = {"Forecast": view.title or "The forecast", "Cost ratio": _rounded(view.model.cost_ratio)}
    for name, heading in COSTS.items() if view.model.scale != "over-sampled" else []:
        row[heading] = in_cell(view.answer(name).interval, _rounded)
    return row


def _rounded(value: float) -> str:
    """To two digits, of which none is a fraction from 2 up."""
    return readable(value) if value < 2 else number(float(f"{value:.2g}"), ",.0f")
