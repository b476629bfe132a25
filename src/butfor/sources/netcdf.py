"""Daily latitude-longitude grids in netCDF, split over files by variable, by time, or both."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.messages import about, listed, nearest, shown
from butfor.sources.gridded import Needed, library, long_table
from butfor.sources.panel_source import Box
from butfor.tables.limits import check_size

AXES = {
    "date": ("time", "valid_time", "date", "day"),
    "north": ("lat", "latitude"),
    "east": ("lon", "longitude"),
}


def read_netcdf(
    paths: Sequence[Path], needed: Needed, *, variables: Sequence[str], box: Box | None
) -> pd.DataFrame:
    """A variable goes by its name, or by its name and level: `z_500`."""
    with ExitStack() as stack:
        grids = {}
        for path in paths:
            with about(path.name):
                grids[path] = _cut(_with_axes(stack.enter_context(_open(path))), box)
        dates = [day for grid in grids.values() for day in grid.indexes.get("date", [])]
        days = needed(pd.DatetimeIndex(sorted(set(dates))))
        if days.empty:
            raise ButforError("The netCDF files hold none of the days that the study needs.")
        fields = [(name, field) for grid in grids.values() for name, field in _fields(grid)]
        columns = [_column(name, fields, days) for name in variables]
    if any(set(c.index.unique("place")) != set(columns[0].index.unique("place")) for c in columns):
        raise ButforError("The variables lie on different grids. Regrid them to one.")
    return pd.concat(columns, axis=1).reset_index()


def _open(path: Path) -> Any:
    xarray, _ = library("xarray"), library("netCDF4")
    try:
        return xarray.open_dataset(path, engine="netcdf4")
    except (OSError, ValueError) as error:
        raise ButforError(f"Cannot be read as netCDF: {error}") from None


def _with_axes(grid: Any) -> Any:
    names = {d: axis for d in grid.dims for axis, known in AXES.items() if d.lower() in known}
    grid = grid.rename(names)
    if not {"north", "east"} <= set(grid.indexes):
        raise ButforError(
            f"Its dimensions are {listed(grid.dims)}, but a grid needs latitude and longitude. "
            "Regrid it, or save it as a table of place, date and variables."
        )
    return grid.assign_coords(date=_days(grid.indexes["date"])) if "date" in grid.indexes else grid


def _days(times: Any) -> pd.DatetimeIndex:
    if not hasattr(times, "strftime"):
        raise ButforError("Its times have no units, such as `days since 2000-01-01`.")
    days = pd.to_datetime(list(times.strftime("%Y-%m-%d")), errors="coerce")
    if days.hasnans:
        raise ButforError("Its calendar has days that no real year has. Convert the calendar.")
    if days.has_duplicates:
        raise ButforError("It has several times a day. Reduce it to daily values first.")
    return days


def _cut(grid: Any, box: Box | None) -> Any:
    if not box:
        return grid
    rows, columns = box.cut(grid["north"].to_numpy(), grid["east"].to_numpy())
    return grid.isel(north=rows, east=columns)


def _fields(grid: Any) -> Iterator[tuple[str, Any]]:
    """Each unread field by name. One with a single level also answers to its bare name."""
    for name, field in grid.data_vars.items():
        others = [dimension for dimension in field.dims if dimension not in AXES]
        if not {"north", "east"} <= set(field.dims):
            continue
        if all(field.sizes[dimension] == 1 for dimension in others):
            yield name, field.squeeze(others)
        if len(others) == 1 and np.issubdtype(field[others[0]].dtype, np.number):
            for position, level in enumerate(field[others[0]].to_numpy()):
                yield f"{name}_{level:g}", field.isel({others[0]: position})


def _column(name: str, fields: list[tuple[str, Any]], days: pd.DatetimeIndex) -> pd.Series:
    found = [field for known, field in fields if known == name]
    if not found:
        raise ButforError(f"No file has a variable {shown(name)}. {nearest(name, dict(fields))}")
    if len({field.attrs.get("units") for field in found}) > 1:
        raise ButforError(f"The files give {shown(name)} in different units.")
    parts = pd.concat(_values(name, field, days) for field in found).drop_duplicates()
    values = parts.set_index(["date", "place"])[name]
    if values.index.has_duplicates:
        day = values.index[values.index.duplicated()][0][0]
        raise ButforError(f"Two files give {shown(name)} different values on {day.date()}.")
    return values


def _values(name: str, field: Any, days: pd.DatetimeIndex) -> pd.DataFrame:
    check_size(rows=len(days) * field.sizes["north"] * field.sizes["east"])
    if "date" in field.dims:
        days = days.intersection(field.indexes["date"])
        field = field.sel(date=days)
    values = field.transpose(..., "north", "east").to_numpy()
    cells = {"latitudes": field["north"].to_numpy(), "longitudes": field["east"].to_numpy()}
    return long_table({name: values}, days=days, **cells)
