"""A forecast's results.json in a few lines."""

from typing import Any

from rich.console import Group, RenderableType

from butfor.kinds.forecast.report.views import DESIGNS, METRIC_LABELS, model_label
from butfor.kinds.forecast.scores import METRICS
from butfor.report.console import new_table, plain, verdict_text
from butfor.report.numbers import number, percent, span


def forecast_summary(results: dict[str, Any]) -> RenderableType:
    parts: list[RenderableType] = [plain(f"\n{results['title']}", "bold")]
    for design, found in results["designs"].items():
        title = f"{DESIGNS[design][0]}, tested from {results['cutoff']}"
        table = new_table("Model", *(METRIC_LABELS[metric] for metric in METRICS), title=title)
        for model, scores in (found["learners"] | found["baselines"]).items():
            cells = [model_label(model), *(number(scores[metric]) for metric in METRICS)]
            table.add_row(*map(plain, cells), style="bold" if model == found["chosen"] else "")
        parts += [plain(""), table, plain(_skill(found))]
        parts += [plain("Verdict: ") + verdict_text(found["verdict"])]
        parts += [plain(f"- {reason}") for reason in found["reasons"]]
    return Group(*parts)


def _skill(found: dict[str, Any]) -> str:
    gain = found["skill"]["auc"]
    limits = span(number(gain["lower"], "+.3f"), number(gain["upper"], "+.3f"))
    if gain["lower"] is None:
        limits = "too few events for an interval"
    return (
        f"{model_label(found['chosen'])}, chosen on the training years, differs by "
        f"{number(gain['estimate'], '+.3f')} in AUC ({limits}) from the best baseline, "
        f"{model_label(gain['baseline']).lower()}. {percent(found['event_rate'])} of the test rows "
        f"are events. Alarms are raised from {number(found['alarm_level'], '.3g')} up."
    )
