"""netCDF files as unread fields, whatever their writer called the axes.

A field has the dimension `date` if it varies in time, and the coordinates `north` and `east`: as
the axes of a regular grid, over a rotated grid or a list of stations, or as NaN for a mean.
"""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from butfor.arrays import Floats
from butfor.errors import ButforError
from butfor.messages import about, listed, nearest, shown
from butfor.sources.calendars import at_midnight, calendar_of, dates_of
from butfor.sources.gridded import library

SUFFIXES = (".nc", ".nc4")
# The dimensions along which one file holds several simulations, with their other names.
MEMBERS = {
    "model": ("model", "source_id", "gcm"),
    "experiment": ("experiment", "experiment_id", "scenario", "period"),
    "run": ("run", "member", "member_id", "realization", "ens", "ensemble", "number"),
}
_VERSIONS = "expver"  # ERA5's final and preliminary values, which fill each other's gaps
_STATIONS = ("station", "stations", "location", "site", "region")
_ONE_AT_A_TIME = threading.RLock()  # the netCDF library is not safe between threads

Fields = list[tuple[str, Any]]


def is_netcdf(path: object) -> bool:
    return str(path).lower().endswith(SUFFIXES)


@contextmanager
def opened(paths: Sequence[Path], *, dated: bool = True) -> Iterator[Fields]:
    """Each field by name. Its `attrs` also have its `file`, `path` and `source` attributes."""
    with _ONE_AT_A_TIME, ExitStack() as stack:
        fields: Fields = []
        for path in paths:
            with about(path.name):
                grid = stack.enter_context(_open(path))
                try:
                    fields += _fields(_with_dates(_with_positions(grid), dated=dated), path)
                except (ValueError, TypeError, IndexError):
                    raise ButforError(f"Its axes, {listed(grid.dims)}, cannot be read.") from None
            if not fields or fields[-1][1].attrs["file"] != path.name:
                raise ButforError(
                    f"{path.name} has no variable on known axes: a grid needs latitude and "
                    "longitude. Regrid it, or save it as a table."
                )
        yield fields


def _open(path: Path) -> Any:
    xarray, _ = map(library, ("xarray", "netCDF4"))
    try:
        return xarray.open_dataset(path, engine="netcdf4", decode_times=False, cache=False)
    except (OSError, ValueError):
        raise ButforError("It is not netCDF, or is cut short. Download it again.") from None


def _named(grid: Any, standard: str, *usual: str) -> str | None:
    """A variable that has one of the usual names, or else the standard name or its units."""
    known = {name: each.attrs for name, each in grid.variables.items()}
    found = [name for name in known if name.lower() in (standard, *usual)]
    found += [name for name, attrs in known.items() if attrs.get("standard_name") == standard]
    found += [name for name in grid.indexes if str(known[name].get("units")).endswith(usual[-1])]
    return next(iter(found), None)


def _with_positions(grid: Any) -> Any:
    north = _named(grid, "latitude", "lat", "nav_lat", "_north")
    east = _named(grid, "longitude", "lon", "nav_lon", "_east")
    if north and east:
        return grid.set_coords([north, east]).rename({north: "north", east: "east"})
    poles = [v.attrs for v in grid.variables.values() if "grid_north_pole_latitude" in v.attrs]
    if poles and {"rlat", "rlon"} <= set(grid.indexes):
        return grid.assign_coords(_unrotated(grid["rlat"], grid["rlon"], poles[0]))
    stations = [name for name in grid.dims if name.lower() in _STATIONS]
    nowhere = stations, np.full([grid.sizes[name] for name in stations], np.nan)
    return grid.assign_coords(north=nowhere, east=nowhere)


def _unrotated(rows: Any, columns: Any, pole: dict[str, float]) -> dict[str, Any]:
    up, across, tilt = map(np.radians, (rows, columns, pole["grid_north_pole_latitude"]))
    forward = np.cos(up) * np.cos(across)
    north = np.arcsin(np.sin(up) * np.sin(tilt) + forward * np.cos(tilt))
    east = np.arctan2(
        np.cos(up) * np.sin(across), forward * np.sin(tilt) - np.sin(up) * np.cos(tilt)
    )
    east = np.degrees(east) + pole["grid_north_pole_longitude"] + 180
    return {"north": np.degrees(north), "east": east}


def _with_dates(grid: Any, *, dated: bool) -> Any:
    names = [name for name in grid.indexes if " since " in str(grid[name].attrs.get("units"))]
    names += [name for name in grid.indexes if name.lower() in ("time", "date", "year")]
    if not names:
        return grid
    time = grid[names[0]]
    grid = grid.drop_vars({"date"} - {time.name}, errors="ignore").rename({time.name: "date"})
    units = str(time.attrs.get("units", ""))
    if not time.size:
        raise ButforError("It holds no times. Download it again.")
    if time.size == 1 and not units:
        return grid.squeeze("date", drop=True)
    if not dated:
        return grid
    # Some models stamp a day's mean at its end, which is the next day's midnight.
    has_bounds = (bounds := time.attrs.get("bounds")) in grid.variables
    steps = grid[bounds].transpose("date", ...).to_numpy().mean(1) if has_bounds else time
    dates = dates_of(steps, units, calendar_of(time))
    if dates.has_duplicates:
        raise ButforError("It has several times a day. Reduce it to daily values first.")
    is_midnight = at_midnight(float(time[0]), units, calendar_of(time))
    attrs = {**time.attrs, "calendar": calendar_of(time), "at_midnight": is_midnight}
    return grid.assign_coords(date=("date", dates, attrs))


def space_of(field: Any) -> list[str]:
    return list(dict.fromkeys([*field["north"].dims, *field["east"].dims]))


def _fields(grid: Any, path: Path) -> Iterator[tuple[str, Any]]:
    """One with levels goes by its name and level, as `z_500`; and by its name if it has one."""
    members = {d: key for d in grid.dims for key, names in MEMBERS.items() if d.lower() in names}
    grid = grid.rename(members)
    space = space_of(grid)
    for name, field in grid.data_vars.items():
        if not set(space) <= set(field.dims) or field.dtype.kind not in "fiu":
            continue
        field = field.copy(deep=False)
        field.attrs |= {"file": path.name, "path": path, "source": grid.attrs}
        others = [d for d in field.dims if d not in ("date", _VERSIONS, *space, *MEMBERS)]
        if all(field.sizes[dimension] == 1 for dimension in others):
            yield name, field.squeeze(others)
        if len(others) == 1 and others[0] in field.indexes and field[others[0]].dtype.kind in "fiu":
            for position, level in enumerate(field[others[0]].to_numpy()):
                yield f"{name}_{level:g}", field.isel({others[0]: position})


def fields_named(name: str, fields: Fields) -> list[Any]:
    """The parts of one variable, from one simulation or data set."""
    found = [field for known, field in fields if known == name]
    if not found:
        files = listed(dict.fromkeys(field.attrs["file"] for _, field in fields), most=3)
        raise ButforError(
            f"There is no variable {shown(name)} in {files}. {nearest(name, dict(fields))}"
        )
    if len({field.attrs.get("units") for field in found}) > 1:
        raise ButforError(f"The files give {shown(name)} in different units.")
    for field in found:
        for key in (key for key in MEMBERS if field.sizes.get(key, 1) > 1):
            raise ButforError(f"{field.attrs['file']} holds more than one {key}. Keep one.")
    return [field.squeeze([key for key in MEMBERS if key in field.dims]) for field in found]


def dates_in(parts: Sequence[Any]) -> pd.DatetimeIndex:
    for part in (part for part in parts if "date" not in part.dims):
        raise ButforError(f"{part.attrs['file']}: {shown(part.name)} has no time axis.")
    return parts[0].indexes["date"].append([part.indexes["date"] for part in parts[1:]])


def values_of(field: Any) -> Floats:
    """By date and then by place, in the file's own precision."""
    try:
        field = field.compute()
    except (OSError, RuntimeError):
        raise ButforError(f"{field.attrs['file']} is damaged. Download it again.") from None
    order = [name for name in (_VERSIONS, "date", *space_of(field)) if name in field.dims]
    values: Floats = field.transpose(*order).to_numpy()
    values = values if values.dtype.kind == "f" else values.astype(float)
    if _VERSIONS in order:
        values = np.fmax.reduce(values)
    keys = [key for key in ("valid_range", "valid_min", "valid_max") if key in field.attrs]
    return _without_codes(values, field, keys[0]) if keys else values


def _without_codes(values: Floats, field: Any, key: str) -> Floats:
    """A variable's valid range marks codes, but real extremes outgrow it and are kept."""
    stated, packing = field.attrs, field.encoding
    ends = [stated.get(end, np.nan) for end in ("valid_min", "valid_max")]
    limits = np.array(stated.get("valid_range", ends))
    if np.asarray(stated[key]).dtype.kind in "iu":  # limits on the packed numbers
        limits = limits * packing.get("scale_factor", 1) + packing.get("add_offset", 0)
    low, high = limits[::-1] if limits[0] > limits[1] else limits
    width = np.ptp(np.nan_to_num(limits))
    is_whole = np.abs(values - values.round()) < 1e-4
    is_code = values < (low and low - width / 2)
    is_code |= values > high + np.where(is_whole, 0.99, 3) * width
    if is_code.any():
        logging.getLogger(__name__).warning(
            f"{stated['file']}: {is_code.sum():,} values of {field.name} lie far outside its valid "
            f"range, {low:g} to {high:g}, and count as gaps. The largest is "
            f"{values[is_code].max():g}."
        )
    return np.where(is_code, np.nan, values)
