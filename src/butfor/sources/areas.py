"""The cells of a netCDF grid within a box or a shape, each with its share of the area."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike

from butfor.arrays import Flags
from butfor.errors import ButforError
from butfor.messages import shown
from butfor.sources.gridded import cell_name
from butfor.sources.netcdf import fields_named, opened, valid_values
from butfor.sources.panel_source import Box
from butfor.sources.shapes import Shape

PLACE_LEVELS = ["place", "latitude", "longitude", "weight"]
MOST_VALUES = 30_000_000
MOST_PLACES = 5_000


def read_cells(
    paths: Sequence[Path], variable: str, *, box: Box | None, shape: Shape | None
) -> pd.DataFrame:
    """A row for each date, and a column for each cell whose centre lies in both.

    The columns have `PLACE_LEVELS`. `attrs["units"]` is the files' own unit, if they give one.
    """
    around = box or (
        shape and Box(**dict(zip(("west", "south", "east", "north"), shape.bounds, strict=True)))
    )
    with opened(paths, around) as fields:
        parts = fields_named(variable, fields)
        if not all("date" in part.dims for part in parts):
            raise ButforError(f"{shown(variable)} has no time axis.")
        check_field(dates=sum(part.size for part in parts), places=1)
        tables = [_by_cell(part, shape) for part in parts]
    if not all(table.columns.equals(tables[0].columns) for table in tables):
        raise ButforError("The files lie on different grids. Regrid them to one.")
    cells = pd.concat(tables).sort_index().dropna(axis=1, how="all")
    if cells.empty:
        raise ButforError(
            f"No cell whose centre lies in the area has a value of {shown(variable)}."
        )
    if cells.index.has_duplicates:
        day = cells.index[cells.index.duplicated()][0]
        raise ButforError(f"Two files hold {day.date()}. Each day must be in one.")
    check_field(dates=len(cells), places=cells.shape[1])
    cells.attrs["units"] = parts[0].attrs.get("units")
    return cells


def units_by_variable(path: Path) -> dict[str, str | None]:
    with opened([path], None) as fields:
        return {name: field.attrs.get("units") for name, field in fields if "date" in field.dims}


def _by_cell(field: Any, shape: Shape | None) -> pd.DataFrame:
    east, north = np.meshgrid(
        field["east"].to_numpy().astype(float), field["north"].to_numpy().astype(float)
    )
    weights = np.cos(np.radians(north))
    if len(north) > 1:  # a model's rows need not be evenly spaced
        weights *= np.abs(np.gradient(north, axis=0))
    kept = inside(north, east, None, shape)
    names = list(map(cell_name, north[kept], east[kept]))
    levels = [names, north[kept], east[kept], weights[kept]]
    columns = pd.MultiIndex.from_arrays(levels, names=PLACE_LEVELS)
    return pd.DataFrame(valid_values(field)[:, kept], field.indexes["date"], columns, copy=False)


def inside(
    latitudes: ArrayLike, longitudes: ArrayLike, box: Box | None, shape: Shape | None
) -> Flags:
    """Whether each position lies in both, or on an edge."""
    north, east = np.asarray(latitudes, dtype=float), np.asarray(longitudes, dtype=float)
    kept = np.ones(north.shape, dtype=bool)
    if box:
        rows, columns = box.cut(north, east)
        kept &= np.isin(north, north[rows]) & np.isin(east, east[columns])
    if shape:
        kept &= shapely.intersects_xy(shape, (east + 180) % 360 - 180, north)
    return kept


def check_field(*, dates: int, places: int) -> None:
    if places > MOST_PLACES or dates * places > MOST_VALUES:
        raise ButforError(
            f"The area is over the limit of {MOST_PLACES:,} places or {MOST_VALUES:,} values. "
            "Take a smaller one or a coarser grid, or keep only the season in the files."
        )
