"""The map of the events and of the effect."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from butfor.frames import where
from butfor.kinds.impacts.findings import Findings
from butfor.report import marks
from butfor.report.drawing import NARROW, notice, panels
from butfor.report.maps import aspect_of, frame_map, squares
from butfor.report.names import PALE
from butfor.report.numbers import count, ratio, roughly


def effect_map(findings: Findings) -> Figure:
    """What happened, and then the ratio in each world that has a number."""
    if findings.cells.empty:
        return notice("The study's rows have no `coordinates` that differ.")
    titles = findings.sides()
    worlds = [world for world in titles if findings.verdicts.of(world) != "unsupported"]
    headings = [
        f"Observed {findings.words.events}",
        *(marks.two_lines(titles[world]) for world in worlds),
    ]
    figure, grid = panels(headings, height=2.5, columns=2, width=NARROW)
    cells = where(findings.cells, world=next(iter(titles)))
    events = cells["events"].where(cells["events"] > 0)
    low, high = min(events.min(), events.max() / 2), events.max()
    middle = float(f"{np.sqrt(low * high):.1g}")
    ticks = [low, middle, high] if high > 5 * low else [low, high]
    said = {tick: roughly(tick) if tick % 1 else count(tick) for tick in ticks}
    filled = _cells(grid[0], cells, events, LogNorm(low, high), "viridis_r")
    _colour_bar(grid[0], filled, f"{findings.words.events} in a cell".capitalize(), said)
    drawn = findings.cells.loc[findings.cells["world"].isin(worlds), "risk_ratio"]
    reach = np.exp(np.log(drawn).abs().fillna(0).max() or 0.01)
    for axes, world in zip(grid[1:], worlds, strict=True):
        cells = where(findings.cells, world=world)
        filled = _cells(axes, cells, cells["risk_ratio"], LogNorm(1 / reach, reach), "RdBu_r")
        _colour_bar(axes, filled, "Risk ratio", {r: ratio(r) for r in (1 / reach, 1, reach)})
    return figure


def _colour_bar(axes: Axes, filled: PolyCollection, label: str, ticks: dict[float, str]) -> None:
    bar = axes.figure.colorbar(
        filled, ax=axes, shrink=0.8, location="bottom", pad=0.02, label=label
    )
    bar.set_ticks(list(ticks), labels=list(ticks.values()))
    bar.minorticks_off()


def _cells(
    axes: Axes, cells: pd.DataFrame, values: pd.Series, scale: LogNorm, colours: str
) -> PolyCollection:
    """Squares of the grid. One without a value is grey."""
    corners, size = cells[["longitude", "latitude"]].to_numpy(), cells["size"].iloc[0]
    shades = colormaps[colours].with_extremes(bad=PALE)
    axes.add_collection(filled := squares(corners, size, array=values, norm=scale, cmap=shades))
    # As wide as it is high, even for places along one meridian.
    low, high = corners.min(axis=0), corners.max(axis=0) + size
    lengths = np.array([1, aspect_of((low[1], high[1]))])
    reach = 0.53 * ((high - low) * lengths).max() / lengths
    east, north = zip((low + high) / 2 - reach, (low + high) / 2 + reach, strict=True)
    for axis in (axes.xaxis, axes.yaxis):
        marks.few_ticks(axis, 2)
    frame_map(axes, east, north)
    return filled
