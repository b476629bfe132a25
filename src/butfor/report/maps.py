"""The frame of a map. The outlines are Natural Earth's at 1:50m (public domain), simplified."""

import gzip
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.ticker import FuncFormatter
from numpy.typing import ArrayLike

from butfor.report.names import GREY, INK

Extent = tuple[float, float]


def aspect_of(north: Extent) -> float:
    """How much longer a degree of latitude is than one of longitude."""
    return float(1 / max(np.cos(np.radians(np.mean(north))), 0.2))


def frame_map(axes: Axes, east: Extent, north: Extent) -> None:
    """Outlines, limits and degrees."""
    _outlines(axes, east, north)
    axes.set(xlim=east, ylim=north, aspect=aspect_of(north))
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: _degrees((x + 180) % 360 - 180, "EW"))
    )
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: _degrees(y, "NS")))
    axes.spines[:].set_visible(True)


def squares(corners: ArrayLike, sides: ArrayLike, **look: Any) -> PolyCollection:
    """The cells of a grid, from their south-west corners. Both are east and then north."""
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * sides
    return PolyCollection(list(np.asarray(corners)[:, None] + square), **look)


def _outlines(axes: Axes, east: Extent, north: Extent) -> None:
    """Coasts and borders, and fainter those of the largest countries' provinces."""
    for (width, colour), lines in zip([(0.5, INK), (0.3, GREY)], _lines(), strict=True):
        seen = []
        for turn in (0, 360):
            box = east[0] - turn, north[0], east[1] - turn, north[1]
            parts = shapely.get_parts(shapely.clip_by_rect(lines, *box))
            seen += [shapely.get_coordinates(part) + np.array([turn, 0]) for part in parts]
        axes.add_collection(LineCollection(seen, colors=colour, linewidths=width, zorder=2))


@cache
def _lines() -> list[Any]:
    text = gzip.decompress(Path(__file__).with_name("outlines.wkt.gz").read_bytes()).decode()
    return list(shapely.from_wkt(text.splitlines()))


def _degrees(value: float, sides: str) -> str:
    return f"{abs(value):g}°{sides[int(value < 0)] if value % 180 else ''}"
