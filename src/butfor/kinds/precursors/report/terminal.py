"""The findings in a few lines of a terminal."""

from collections.abc import Mapping
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from butfor.report.console import new_table, plain, verdict_text
from butfor.report.numbers import number, percent, span


def heatwave_summary(results: Mapping[str, Any]) -> RenderableType:
    """From results.json."""
    placebo, lead = results["placebo"], results["settings"]["study"]["design"]["lead"]
    rows = {
        "Predictors": ", ".join(results["selected"]),
        "Error within the event": percent(results["error_rate"]),
    }
    if placebo["dates"]:
        rows[f"Median error on {placebo['dates']} ordinary dates"] = (
            f"{percent(placebo['median_error_rate'])} (p = {number(placebo['p_value'], '.2f')})"
        )
    for row in results["unseen_years"]["skill"]:
        if row["lead"] == lead:
            skill, lower, upper = (number(row[key]) for key in ("skill", "lower", "upper"))
            rows[f"{lead}-day skill over {row['against']}"] = f"{skill} ({span(lower, upper)})"
    table = new_table("Measure", "Value", title=results["title"])
    for row in rows.items():
        table.add_row(*map(plain, row))
    verdict = Text.assemble("Forecasting skill: ", verdict_text(results["verdict"]))
    return Group(table, verdict, plain(results["reason"]))
