"""The findings in a few lines of a terminal."""

from collections.abc import Mapping
from typing import Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from butfor.report.console import new_table, plain, verdict_text
from butfor.report.numbers import count, counted, level, ratio, readable, readable_percent, span
from butfor.report.results import read_number


def findings_summary(results: Mapping[str, Any]) -> RenderableType:
    """From results.json. An unsupported world gets its reasons in place of numbers."""
    rows, worlds = results["rows"], results["worlds"].values()
    outcome = results.get("outcome")
    total = (
        f"{count(rows['events'])} {outcome['noun']}"
        if outcome
        else counted(rows["events"], "event")
    )
    table = new_table(
        "Warmer vs cooler world",
        f"Risk ratio\n({level(results['settings']['confidence'])} interval)",
        "FAR",
        "Sampling\nalone",
        "Verdict",
        title=f"{results['title']}: {total} in {rows['used']:,} rows",
    )
    for world in worlds:
        numbers = ["see below", "", ""] if world["verdict"] == "unsupported" else _numbers(world)
        table.add_row(*map(plain, [_sides(world), *numbers]), verdict_text(world["verdict"]))
    totals = [
        plain(f"{_sides(world)}: {_attributable(world)} {outcome['noun']} attributable")
        for world in worlds
        if outcome and world["verdict"] != "unsupported"
    ]
    remarks = [_reasons(world) for world in worlds if world["reasons"] or world["notes"]]
    return Group(table, *totals, *remarks)


def _attributable(world: Mapping[str, Any]) -> str:
    estimate, lower, upper = (
        readable(read_number(world["attributable"], key)) for key in ("estimate", "lower", "upper")
    )
    return f"{estimate} ({span(lower, upper)})"


def _sides(world: Mapping[str, Any]) -> str:
    return f"{world['warmer']} vs {world['cooler']}"


def _numbers(world: Mapping[str, Any]) -> list[str]:
    estimate, lower, upper = (
        ratio(read_number(world["risk_ratio"], key)) for key in ("estimate", "lower", "upper")
    )
    sampling = world["sampling_risk_ratio"]
    return [
        f"{estimate} ({span(lower, upper)})",
        readable_percent(read_number(world["far"], "estimate")),
        span(*(ratio(read_number(sampling, key)) for key in ("lower", "upper"))),
    ]


def _reasons(world: Mapping[str, Any]) -> RenderableType:
    heading = Text.assemble(plain(f"{_sides(world)}: "), verdict_text(world["verdict"]))
    remarks = [*world["reasons"], *world["notes"]]
    return Group(heading, *(Padding.indent(plain(remark), 2) for remark in remarks))
