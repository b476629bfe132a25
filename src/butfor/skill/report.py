"""How a report tells a forecast's skill."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from butfor.answers.interval import Interval
from butfor.answers.table import Answer
from butfor.report.numbers import in_cell, level, number, span
from butfor.report.opening import Finding
from butfor.skill.baselines import in_words, model_label
from butfor.study.checks import Ruling, Status

METRIC_LABELS = {
    "accuracy": "Accuracy",
    "auc": "AUC",
    "precision": "Precision",
    "recall": "Recall",
    "auc_pr": "AUC-PR",
    "log_loss": "Log loss",
}

Writer = str | Callable[[Any], str]


def skill_check(gain: Answer, score: str, *, if_unsure: Status) -> Ruling:
    """On the gain over the hardest baseline."""
    estimate, lower, _ = gain.interval
    status: Status = "supported" if lower > 0 else if_unsure if estimate > 0 else "unsupported"
    limits = f"{if_unsure} unless its interval is above 0"
    if if_unsure != "unsupported":
        limits += ", unsupported at 0 or below"
    title = f"{score} over the best baseline"
    return Ruling("skill", title, number(estimate, "+.3f"), limits, status, compared(gain))


def compared(gain: Answer) -> str:
    """The words follow the interval."""
    estimate, lower, upper = gain.interval
    if lower > 0 or upper < 0:
        how = "better" if lower > 0 else "worse"
    else:
        how = "not shown to be better" if estimate > 0 else "no better"
    return f"The forecast is {how} than {in_words(gain.basis)}."


def finding_of(
    gain: Answer,
    checks: pd.DataFrame,
    confidence: float,
    *,
    subject: str,
    question: str,
    measure: str,
    plain: Mapping[str, str],
) -> Finding:
    """`measure` tells the gain, in hundredths, at its `{}`."""
    # A limit that would round to 0 keeps the digits that show its side.
    least = min((abs(each) for each in gain.interval[1:] if abs(each) > 0), default=1)
    decimals = min(3, max(0, -math.floor(math.log10(100 * least))))
    estimate, lower, upper = (number(100 * each, f".{decimals}f") for each in gain.interval)
    limits = f"{level(confidence)} interval: {span(lower, upper)}"
    if math.isnan(gain.interval.lower):
        limits = "too few events for an interval"
    instead = compared(gain)
    if gain.interval.lower > 0 or math.isnan(gain.interval.lower):
        instead = "The test does not show that this forecast can be relied on."
    return Finding(
        subject=subject,
        question=question,
        verdict=gain.verdict,
        checks=checks,
        answer=compared(gain),
        interval=f"{measure.replace('{}', estimate)} ({limits}).",
        brief=f"{compared(gain)} It is right {estimate} more times in 100 ({limits})",
        picture=None,
        plain=plain,
        claim="The forecast",
        instead=instead,
    )


def written(source: pd.DataFrame, /, **columns: tuple[str, Writer]) -> pd.DataFrame:
    """For the page: each column's heading, and its format or the function that writes it.

    `estimate` has its limits under it.
    """

    def cell(row: Mapping[str, Any], name: str, write: Writer) -> str:
        write = write if callable(write) else partial(number, spec=write) if write else str
        if name == "estimate":
            return in_cell(Interval(*(row[end] for end in Interval._fields)), write)
        return write(row[name])

    rows = source.to_dict("records")
    table = {title: [cell(row, n, how) for row in rows] for n, (title, how) in columns.items()}
    return pd.DataFrame(table, source.index)


HELPERS = {"written": written, "model_label": model_label}
