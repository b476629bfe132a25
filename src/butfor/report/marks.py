"""Axes and marks that several figures share."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator, StrMethodFormatter
from numpy.typing import ArrayLike

from butfor.report.drawing import key, panels, wrapped
from butfor.report.names import GREY, INK, colour_of

RATIO_LABEL = "Risk ratio, warmer world over cooler (log scale)"
LARGEST_RATIO = 1000  # what lies beyond gets an arrow
ROW = 0.2  # inches
BAND = "#e9ecef"

Choice = tuple[str, Any]  # a column of the specifications, and one of its values


def world_panels(titles: Mapping[str, str], **sizes: Any) -> tuple[Figure, dict[str, Axes]]:
    figure, grid = panels(map(two_lines, titles.values()), **sizes)
    return figure, dict(zip(titles, grid, strict=True))


def two_lines(comparison: str) -> str:
    """A line for each world, unless both fit on one."""
    if len(comparison) <= 26:
        return comparison
    return comparison.replace("Observed vs ", "Observed vs\n").replace(
        " vs observed", "\nvs observed"
    )


def label_rows(
    axes: Axes, labels: Sequence[str], *, headings: Container[str] = (), always: bool = False
) -> None:
    """Rows 0, 1, ... from the top down. Only the leftmost panel names them, unless `always`."""
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    place = axes.get_subplotspec()
    if place and not (always or place.is_first_col()):
        axes.set_yticks([])
        return
    axes.set_yticks(range(len(labels)), [wrapped(label, 30) for label in labels])
    for label, text in zip(labels, axes.get_yticklabels(), strict=True):
        if label in headings:
            text.set_fontweight("bold")


def ratio_axis(axes: Axes, values: ArrayLike, *, along: str = "x", most: int = 5) -> None:
    """A log scale that holds the values and 1, with a line at 1 and about `most` ticks."""
    ratios = np.append(np.asarray(values, dtype=float), 1)
    logs = np.log(ratios[(ratios > 0) & np.isfinite(ratios)].clip(1 / LARGEST_RATIO, LARGEST_RATIO))
    margin = max(0.07 * np.ptp(logs), 0.015)
    low, high = np.exp([logs.min() - margin, logs.max() + margin])
    axes.set(**{f"{along}scale": "log", f"{along}lim": (low, high)})
    axis = axes.xaxis if along == "x" else axes.yaxis
    axis.set_major_locator(FixedLocator(_ratio_ticks(low, high, most)))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_locator(NullLocator())
    axis.grid()
    (axes.axvline if along == "x" else axes.axhline)(1, color=GREY, linewidth=0.8)


def amount_axis(axes: Axes, values: ArrayLike) -> None:
    """A plain scale that holds the values and zero, with a line there."""
    numbers = np.append(np.asarray(values, dtype=float), 0)
    low, high = np.quantile(numbers[np.isfinite(numbers)], [0, 1])
    margin = 0.05 * (high - low) or 1
    axes.set_xlim(low - margin, high + margin)
    few_ticks(axes.xaxis, 5)
    axes.grid(axis="x")
    axes.axvline(0, color=GREY, linewidth=0.8)


def _ratio_ticks(low: float, high: float, most: int) -> list[float]:
    if high / low < 8:
        ticks = np.array(MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high))
    elif high / low < 100:
        ticks = np.outer(10.0 ** np.arange(-2, 3), [1, 2, 5]).ravel()
    else:
        ticks = 10.0 ** np.arange(-4, 5, 1 if high / low < 1e4 else 2)
    return [tick for tick in ticks if low <= tick <= high]


def few_ticks(axis: Axis, count: int = 4) -> None:
    axis.set_major_locator(MaxNLocator(count, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(
        lambda value, _: f"{round(value, 12):,.10g}".replace("-", "\N{MINUS SIGN}")
    )


def ranges(axes: Axes, places: ArrayLike, limits: ArrayLike, colour: str, width: float) -> None:
    """Horizontal lines, with an arrow where one leaves the frame. Set the frame first."""
    rows, (lower, upper) = np.asarray(places, float), np.asarray(limits, float).reshape(-1, 2).T
    left, right = axes.get_xlim()
    ends = lower.clip(left, right), upper.clip(left, right)
    # One line with gaps is far quicker to make than many.
    x, y = np.column_stack([*ends, np.full(len(rows), np.nan)]).ravel(), rows.repeat(3)
    axes.plot(x, y, color=colour, linewidth=width, solid_capstyle="butt", zorder=2 - width / 100)
    for edge, beyond, arrow in [(left, lower < left, "<"), (right, upper > right, ">")]:
        if beyond.any():
            x = np.full(beyond.sum(), edge)
            size = min(7, 2 + 2 * width)
            axes.plot(x, rows[beyond], arrow, color=colour, ms=size, mew=0, clip_on=False)


def line(colour: str, width: float, **style: Any) -> Line2D:
    """A legend's symbol."""
    return key(colour, **{"marker": "", "linestyle": "-", "linewidth": width, **style})


def largest_shown(values: ArrayLike, share: float = 1.0) -> float:
    """The top of an axis from zero that holds this share of the finite values."""
    numbers = np.asarray(values, dtype=float)
    finite = numbers[np.isfinite(numbers)]
    top = np.quantile(finite, share, method="higher") if finite.size else 0
    return 1.06 * float(top) if top > 1e-9 else 1.0


def mark_choices(axes: Axes, ranked: pd.DataFrame, labels: Mapping[Choice, str]) -> None:
    """Under a specification curve: for each analysis, a mark in the row of each of its choices."""
    for row, (column, value) in enumerate(labels):
        colour = colour_of(value) if column == "learner" else INK
        made = np.flatnonzero(ranked[column] == value)
        width = min(1, 150 / len(ranked))
        axes.plot(made, np.full(len(made), row), "|", color=colour, ms=6.5, mew=width)
    sources = [column for column, _ in labels]
    for last in np.flatnonzero(np.array(sources[1:]) != sources[:-1]):
        axes.axhline(last + 0.5, color=GREY, linewidth=0.4)
    label_rows(axes, list(labels.values()))
    axes.set(xticks=[], xlim=(-0.5 - 0.02 * len(ranked), 1.02 * len(ranked) - 0.5))
