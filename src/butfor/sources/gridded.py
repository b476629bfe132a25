"""What the readers of grids share."""

import re
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from butfor.arrays import Floats
from butfor.errors import ButforError

Needed = Callable[[pd.DatetimeIndex], pd.DatetimeIndex]
"""From the days that a source holds to those that the study reads."""


def library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise ButforError(
            f"Reading grids needs {name.split('.')[0]}: install butfor's `gridded` extra."
        ) from None


def long_table(
    fields: Mapping[str, Floats], *, days: pd.DatetimeIndex, latitudes: Floats, longitudes: Floats
) -> pd.DataFrame:
    """A row for each day and cell, from arrays of (day, latitude, longitude)."""
    cells = [cell_name(north, east) for north in latitudes for east in longitudes]
    index = pd.MultiIndex.from_product([days, cells], names=["date", "place"])
    shape = (len(days), len(latitudes), len(longitudes))
    columns = {name: np.broadcast_to(field, shape).ravel() for name, field in fields.items()}
    return pd.DataFrame(columns, index=index, dtype=float).reset_index()


def cell_name(north: float, east: float) -> str:
    """Such as 47.5N 122.5W, whether longitudes run from -180 or from 0."""
    north, east = round(float(north), 4), round((float(east) + 180) % 360 - 180, 4)
    return f"{abs(north):.7g}{'NS'[north < 0]} {abs(east):.7g}{'EW'[east < 0]}"


def place_weights(places: Iterable[str]) -> Floats:
    """In proportion to area if all are cells of a grid, named by `cell_name`. Otherwise equal."""
    cells = [
        re.fullmatch(r"([\d.]+)[NS] [\d.]+[EW]", str(place), re.IGNORECASE) for place in places
    ]
    latitudes = [float(cell[1]) for cell in cells if cell]
    return np.cos(np.radians(latitudes if all(cells) else np.zeros(len(cells))))
