"""Cells that several of the page's tables share."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from butfor.answers.interval import Interval
from butfor.kinds.impacts.findings import Findings
from butfor.report import numbers
from butfor.report.numbers import in_cell, number, ratio, span

Row = Mapping[str, Any]


def _far(value: float) -> str:
    return numbers.readable_percent(value) if abs(value) < 0.001 else numbers.percent(value)


WITHHELD = "\N{EN DASH}"
FORMATS: dict[str, Callable[[float], str]] = {
    "risk_ratio": ratio,
    "far": _far,
    "ate": numbers.points,
    "attributable": numbers.roughly,
}


def stacked(main: str, below: str) -> str:
    """The page sets a cell's second line small."""
    return f"{main}\n{below}"


def with_interval(row: Row, measure: str = "risk_ratio") -> str:
    return in_cell(Interval.of_row(row, measure), FORMATS[measure])


def answered(row: Row, verdict: str, measures: Mapping[str, str]) -> dict[str, str]:
    """A cell for each measure, by its heading, unless the verdict withholds them."""
    return {
        heading: WITHHELD if verdict == "unsupported" else with_interval(row, measure)
        for heading, measure in measures.items()
    }


def ratio_span(row: Row, lower: str = "smallest", upper: str = "largest") -> str:
    return span(ratio(row[lower]), ratio(row[upper]))


def simulated(row: Row, column: str, spec: str = ".3f") -> str:
    """A value and its Monte Carlo error. Replicates that all agree give no measure of that."""
    return numbers.with_error(number(row[column], spec), number(row[f"{column}_se"] or None, spec))


def by_world(findings: Findings, table: pd.DataFrame, *, flagged: bool = True) -> list[Row]:
    """Records in the study's order of worlds, each with its world's `sides`."""
    sides = findings.sides(flagged=flagged)
    ordered = table.sort_values("world", key=lambda w: w.map(list(sides).index), kind="stable")
    return list(ordered.assign(sides=ordered["world"].map(sides)).to_dict("records"))
