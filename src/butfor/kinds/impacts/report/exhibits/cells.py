"""Cells that several of the page's tables share."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from butfor.report.numbers import (
    UNDEFINED,
    number,
    percent,
    points,
    ratio,
    readable_percent,
    roughly,
    span,
    with_error,
)


def _far(value: float) -> str:
    return readable_percent(value) if abs(value) < 0.001 else percent(value)


WITHHELD = "\N{EN DASH}"
FORMATS: dict[str, Callable[[float], str]] = {
    "risk_ratio": ratio,
    "far": _far,
    "ate": points,
    "attributable": roughly,
}


def stacked(main: str, below: str) -> str:
    """The page sets a cell's second line small."""
    return f"{main}\n{below}"


def with_interval(row: Mapping[str, Any], measure: str = "risk_ratio") -> str:
    """The estimate, above its interval if it has one."""
    value, lower, upper = (FORMATS[measure](row[measure + end]) for end in ("", "_lower", "_upper"))
    return value if span(lower, upper) == UNDEFINED else stacked(value, span(lower, upper))


def answered(row: Mapping[str, Any], verdict: str, measures: Mapping[str, str]) -> dict[str, str]:
    """A cell for each measure, by its heading, unless the verdict withholds them."""
    return {
        heading: WITHHELD if verdict == "unsupported" else with_interval(row, measure)
        for heading, measure in measures.items()
    }


def ratio_span(row: Mapping[str, Any], lower: str = "smallest", upper: str = "largest") -> str:
    return span(ratio(row[lower]), ratio(row[upper]))


def simulated(row: Mapping[str, Any], column: str, spec: str = ".3f") -> str:
    """A value and its Monte Carlo error. Replicates that all agree give no measure of that."""
    return with_error(number(row[column], spec), number(row[f"{column}_se"] or None, spec))


def in_world_order(table: pd.DataFrame, titles: Mapping[str, str]) -> list[dict[str, Any]]:
    """Records in the study's order of worlds, each with its world's `sides`."""
    ordered = table.sort_values("world", key=lambda w: w.map(list(titles).index), kind="stable")
    return list(ordered.assign(sides=ordered["world"].map(titles)).to_dict("records"))
