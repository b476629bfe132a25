"""The frame of a map. `land.wkt` joins Natural Earth's 1:110m countries (public domain)."""

from pathlib import Path

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import FuncFormatter

from butfor.report.names import INK

Extent = tuple[float, float]


def aspect_of(north: Extent) -> float:
    """How much longer a degree of latitude is than one of longitude."""
    return float(1 / max(np.cos(np.radians(np.mean(north))), 0.2))


def frame_map(axes: Axes, east: Extent, north: Extent) -> None:
    """Coastlines, limits and degrees."""
    _coastlines(axes)
    axes.set(xlim=east, ylim=north, aspect=aspect_of(north))
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: _degrees((x + 180) % 360 - 180, "EW"))
    )
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: _degrees(y, "NS")))
    axes.spines[:].set_visible(True)


def _coastlines(axes: Axes) -> None:
    land = shapely.from_wkt(Path(__file__).with_name("land.wkt").read_text())
    rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(land))]
    # The outlines are cut at the date line, and that cut is no coast.
    lines = [np.where(np.abs(ring[:, :1]) > 179.99, np.nan, ring) for ring in rings]
    turns = [line + np.array([turn, 0]) for line in lines for turn in (0, 360)]
    axes.add_collection(LineCollection(turns, colors=INK, linewidths=0.5, zorder=2))


def _degrees(value: float, sides: str) -> str:
    return f"{abs(value):g}°{sides[int(value < 0)] if value % 180 else ''}"
