"""Forest plots: named rows of estimates and ranges, in a panel for each world."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from butfor.report import marks
from butfor.report.drawing import WIDTH, key, legend, panels, wrapped
from butfor.report.names import GREY, INK

VALUES = ["value", "lower", "upper"]
# The width of the range, and the look of the point.
STYLES: dict[str, tuple[float, dict[str, Any]]] = {
    "plain": (1.3, {}),
    "hollow": (0.9, {"markerfacecolor": "white"}),
    "answer": (1.3, {"markerfacecolor": "white", "markersize": 7}),
    "thick": (4, {"marker": ""}),
    "bar": (8, {"marker": ""}),
    "median": (1.2, {"marker": "|", "markersize": 9, "mew": 1.4, "zorder": 3}),
    "point": (0, {"markersize": 6, "mec": "white"}),
    "speck": (0, {"markersize": 2.8, "mew": 0, "alpha": 0.7}),
}


def rows(
    table: pd.DataFrame, values: list[str], label: Any, style: str = "plain", **more: Any
) -> pd.DataFrame:
    """Marks to draw. `values` names their point, and any limits.

    The label and all in `more` are one value or one for each mark: its `panel` if not its world,
    the `heading` above its row, its `colour`, a `shift` within the row, and a `remark` to print.
    """
    usual = {"panel": table.get("world"), "heading": "", "colour": INK, "shift": 0.0, "remark": ""}
    own = table[values].astype(float).set_axis(VALUES[: len(values)], axis=1)
    return own.reindex(columns=VALUES).assign(label=label, style=style, **usual | more)


def forest(
    titles: Mapping[str, str],
    drawn: list[pd.DataFrame],
    label: str = marks.RATIO_LABEL,
    keys: Mapping[str, Artist] | None = None,
    *,
    frame: Callable[[Axes, Any], None] = marks.ratio_axis,
    bands: pd.DataFrame | None = None,
    spacing: float = 1.0,
    width: float = WIDTH,
) -> Figure:
    """Rows come in the order of their first marks. `bands` has a panel's limits to shade."""
    table, places = pd.concat(drawn, ignore_index=True), []
    for heading, own in table.groupby("heading", sort=False):
        places += [(heading, each) for each in [*filter(None, [heading]), *own["label"].unique()]]
    table["y"] = table["shift"] + [
        *map(places.index, table[["heading", "label"]].itertuples(False))
    ]
    lines = max(wrapped(name, 30).count("\n") + 1 for _, name in places)
    height = 0.8 + max(spacing, 0.8 * lines) * marks.ROW * len(places)
    columns = 3 if width == WIDTH else 1
    headings = map(marks.two_lines, titles.values())
    figure, grid = panels(headings, height=height, columns=columns, width=width)
    for panel, axes in zip(titles, grid, strict=True):
        own = table[table["panel"] == panel]
        frame(axes, own[VALUES])
        marks.label_rows(axes, [name for _, name in places], headings=set(table["heading"]))
        if bands is not None:
            limits = bands.loc[panel].to_numpy(float).clip(*axes.get_xlim())
            axes.axvspan(*limits, color=marks.BAND, zorder=0)
        _draw(axes, own)
    if keys:
        legend(figure, keys)
    figure.supxlabel(label, linespacing=1.6)
    return figure


def symbol(style: str, colour: str = INK) -> Artist:
    """For a legend."""
    if style == "band":
        return Patch(color=marks.BAND)
    width, look = STYLES[style]
    return key(
        colour, linestyle="-" if width else "", linewidth=width, solid_capstyle="butt", **look
    )


def _draw(axes: Axes, table: pd.DataFrame) -> None:
    for (style, colour), own in table.groupby(["style", "colour"], sort=False):
        width, look = STYLES[style]
        # A point beyond the frame is left to the arrow of its range, or else sits on the edge.
        points = own["value"] if width else own["value"].clip(*axes.get_xlim())
        marks.ranges(axes, own["y"], own[VALUES[1:]], colour, width)
        axes.plot(points, own["y"], **{"marker": "o", "linestyle": "", "color": colour} | look)
    look = {"ha": "center", "va": "center", "style": "italic", "bbox": {"color": "white", "pad": 1}}
    for y, said in table.loc[table["remark"] != "", ["y", "remark"]].to_numpy():
        axes.text(0.5, y, said, transform=axes.get_yaxis_transform(), color=GREY, **look)


def scattered(table: pd.DataFrame) -> Any:
    """Shifts that spread the marks of a row evenly over its height."""
    return 0.6 * ((np.arange(len(table)) * 0.618 + 0.5) % 1 - 0.5)
