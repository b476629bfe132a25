"""Where the effect lies: in which groups, and in which places."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colorbar import Colorbar
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FixedLocator, NullLocator

from butfor.kinds.impacts.estimate import RATIO
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.figures.axes import (
    BAND,
    RATIO_LABEL,
    ROW,
    dots,
    few_ticks,
    label_rows,
    ranges,
    ratio_axis,
    two_lines,
)
from butfor.kinds.impacts.report.labels import comparisons, noun
from butfor.kinds.impacts.report.selections import where
from butfor.report.drawing import NARROW, key, legend, notice, panels
from butfor.report.maps import aspect_of, frame_map
from butfor.report.names import INK, PALE
from butfor.report.numbers import level, ratio, readable
from butfor.report.words import Words


def levels(findings: Findings) -> Figure:
    """Each column's levels under its name, over the whole table's interval."""
    shown = where(findings.levels, question="by").query("verdict != 'unsupported'")
    if shown.empty:
        return notice("No level of a `by` column has a ratio to draw.")
    name_of = Words(findings.settings.study).name
    rows = [
        (name, each)
        for name, of_name in shown.groupby("name", sort=False)
        for each in [None, *of_name["level"].unique()]
    ]
    labels = [each or name_of(name) for name, each in rows]
    titles = {w: title for w, title in comparisons(findings).items() if w in set(shown["world"])}
    height = 0.7 + 0.8 * ROW * len(rows)
    figure, grid = panels(map(two_lines, titles.values()), height=height, columns=1, width=NARROW)
    for world, axes in zip(titles, grid, strict=True):
        own = where(shown, world=world)
        ratio_axis(axes, own[RATIO])
        label_rows(axes, labels, headings=list(map(name_of, shown["name"])))
        band = findings.headline.loc[world, RATIO[1:]].to_numpy(float).clip(*axes.get_xlim())
        axes.axvspan(*band, color=BAND, zorder=0)
        y = [rows.index(each) for each in zip(own["name"], own["level"], strict=True)]
        ranges(axes, y, own["risk_ratio_lower"], own["risk_ratio_upper"], colour=INK, width=1.2)
        dots(axes, y, own["risk_ratio"], colour=INK)
    joint = f"{level(findings.settings.confidence)} intervals, holding jointly"
    legend(figure, {joint: key(INK, linestyle="-"), "The whole table's": Patch(color=BAND)})
    figure.supxlabel(RATIO_LABEL)
    return figure


def effect_map(findings: Findings) -> Figure:
    """What happened, and then the ratio in each world that has a number."""
    if findings.cells.empty:
        return notice("The study's rows have no `coordinates` that differ.")
    titles = comparisons(findings)
    worlds = [world for world in titles if findings.verdicts.of(world) != "unsupported"]
    headings = [f"Observed {noun(findings)}", *(two_lines(titles[world]) for world in worlds)]
    figure, grid = panels(headings, height=2.5, columns=2, width=NARROW)
    cells = where(findings.cells, world=next(iter(titles)))
    events = cells["events"].where(cells["events"] > 0)
    scale = LogNorm(min(events.min(), events.max() / 2), events.max())
    _cells(grid[0], cells, events, scale, "viridis_r", readable).set_label(
        f"{noun(findings)} in a cell".capitalize()
    )
    drawn = findings.cells.loc[findings.cells["world"].isin(worlds), "risk_ratio"]
    reach = np.exp(np.log(drawn).abs().fillna(0).max() or 0.01)
    for axes, world in zip(grid[1:], worlds, strict=True):
        cells = where(findings.cells, world=world)
        _cells(
            axes, cells, cells["risk_ratio"], LogNorm(1 / reach, reach), "RdBu_r", ratio
        ).set_label("Risk ratio")
    return figure


def _cells(
    axes: Axes,
    cells: pd.DataFrame,
    values: pd.Series,
    scale: Normalize,
    colours: str,
    worded: Callable[[float], str],
) -> Colorbar:
    """Squares of the grid. One without a value is grey."""
    square = cells["size"].iloc[0] * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    corners = cells[["longitude", "latitude"]].to_numpy()[:, None] + square
    known = values.notna().to_numpy()
    axes.add_collection(PolyCollection(list(corners[~known]), facecolor=PALE))
    filled = PolyCollection(list(corners[known]), array=values[known], norm=scale, cmap=colours)
    axes.add_collection(filled)
    # As wide as it is high, even for places along one meridian.
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    lengths = np.array([1, aspect_of((low[1], high[1]))])
    reach = 0.53 * ((high - low) * lengths).max() / lengths
    east, north = zip((low + high) / 2 - reach, (low + high) / 2 + reach, strict=True)
    for axis in (axes.xaxis, axes.yaxis):
        few_ticks(axis, 2)
    frame_map(axes, east, north)
    bar = axes.figure.colorbar(filled, ax=axes, shrink=0.8, location="bottom", pad=0.02)
    ticks = np.geomspace(scale.vmin or 1, scale.vmax or 1, 3)
    bar.set_ticks(FixedLocator(list(ticks)))
    bar.set_ticklabels(list(map(worded, ticks)))
    bar.ax.xaxis.set_minor_locator(NullLocator())
    return bar
