"""Daily latitude-longitude grids in netCDF, split over files by variable, by time, or both."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from butfor.arrays import Floats
from butfor.errors import ButforError
from butfor.messages import about, listed, nearest, shown
from butfor.sources.gridded import Needed, library, long_table
from butfor.sources.panel_source import Box
from butfor.tables.limits import check_size

AXES = {"date": "time", "north": "latitude", "east": "longitude"}  # by their CF names


def read_netcdf(
    paths: Sequence[Path], needed: Needed, *, variables: Sequence[str], box: Box | None
) -> pd.DataFrame:
    """A variable goes by its name, or by its name and level: `z_500`."""
    with opened(paths, box) as fields:
        found = {name: fields_named(name, fields) for name in variables}
        if any(len(_days_in(parts)) > 1 for parts in found.values()):
            found = {name: _static_if_one_step(parts) for name, parts in found.items()}
        days = needed(_days_in([field for parts in found.values() for field in parts]))
        if days.empty:
            raise ButforError("The netCDF files hold none of the days that the study needs.")
        columns = [_column(name, parts, days) for name, parts in found.items()]
    if any(set(c.index.unique("place")) != set(columns[0].index.unique("place")) for c in columns):
        raise ButforError("The variables lie on different grids. Regrid them to one.")
    return pd.concat(columns, axis=1).reset_index()


@contextmanager
def opened(paths: Sequence[Path], box: Box | None) -> Iterator[list[tuple[str, Any]]]:
    with ExitStack() as stack:
        fields: list[tuple[str, Any]] = []
        for path in paths:
            with about(path.name):
                fields += _fields(_cut(_with_axes(stack.enter_context(_open(path))), box))
        yield fields


def _open(path: Path) -> Any:
    xarray, _, _ = map(library, ("xarray", "netCDF4", "cf_xarray"))
    try:
        return xarray.open_dataset(path, engine="netcdf4", decode_timedelta=False)
    except (OSError, ValueError) as error:
        raise ButforError(f"Cannot be read as netCDF: {error}") from None


def _with_axes(grid: Any) -> Any:
    known = grid.cf.guess_coord_axis().cf.coordinates
    names = {
        d: axis for axis, name in AXES.items() for d in known.get(name, []) if d in grid.indexes
    }
    if not {"north", "east"} <= set(names.values()) or len(set(names.values())) < len(names):
        raise ButforError(
            f"Its dimensions are {listed(grid.dims)}, but a grid needs latitude and longitude, and "
            "at most one time. Regrid it, or save it as a table of place, date and variables."
        )
    grid = grid.drop_vars(set(AXES) - set(names), errors="ignore").rename(names)
    return _on_real_days(grid) if "date" in grid.indexes else grid


def _on_real_days(grid: Any) -> Any:
    times = grid["date"]
    if not hasattr(times.to_index(), "strftime"):
        if times.size == 1:
            return grid.squeeze("date", drop=True)
        raise ButforError("Its times have no units, such as `days since 2000-01-01`.")
    # Some models stamp a day's mean at its end, which is the next day's midnight.
    if (bounds := times.attrs.get("bounds")) in grid.variables:
        start, end = grid[bounds].transpose("date", ...).to_numpy().T
        grid = grid.assign_coords(date=start + (end - start) / 2)
    # 360 days are spread over the real year, which leaves five or six of its days without a value.
    grid = grid.convert_calendar("proleptic_gregorian", dim="date", align_on="year")
    days = pd.to_datetime(list(grid.indexes["date"].strftime("%Y-%m-%d")))
    if days.has_duplicates:
        raise ButforError("It has several times a day. Reduce it to daily values first.")
    return grid.assign_coords(date=days)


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


def fields_named(name: str, fields: list[tuple[str, Any]]) -> list[Any]:
    found = [field for known, field in fields if known == name]
    if not found:
        raise ButforError(f"No file has a variable {shown(name)}. {nearest(name, dict(fields))}")
    if len({field.attrs.get("units") for field in found}) > 1:
        raise ButforError(f"The files give {shown(name)} in different units.")
    return found


def _days_in(fields: list[Any]) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(sorted({day for f in fields for day in f.indexes.get("date", [])}))


def _static_if_one_step(parts: list[Any]) -> list[Any]:
    """A mask or a height often comes with one time step, whose date means nothing."""
    if len(_days_in(parts)) != 1:
        return parts
    return [field.squeeze("date", drop=True) if "date" in field.dims else field for field in parts]


def _column(name: str, fields: list[Any], days: pd.DatetimeIndex) -> pd.Series:
    parts = pd.concat(_by_cell(name, field, days) for field in fields).drop_duplicates()
    values = parts.set_index(["date", "place"])[name]
    if values.index.has_duplicates:
        day = values.index[values.index.duplicated()][0][0]
        raise ButforError(f"Two files give {shown(name)} different values on {day.date()}.")
    return values


def _by_cell(name: str, field: Any, days: pd.DatetimeIndex) -> pd.DataFrame:
    check_size(rows=len(days) * field.sizes["north"] * field.sizes["east"])
    if "date" in field.dims:
        days = days.intersection(field.indexes["date"])
        field = field.sel(date=days)
    cells = {"latitudes": field["north"].to_numpy(), "longitudes": field["east"].to_numpy()}
    return long_table({name: valid_values(field)}, days=days, **cells)


def valid_values(field: Any) -> Floats:
    """xarray masks a fill value, but not the codes outside a variable's valid range."""
    stated = field.attrs
    limits = np.array(
        stated.get(
            "valid_range", [stated.get("valid_min", np.nan), stated.get("valid_max", np.nan)]
        )
    )
    keys = [key for key in ("valid_range", "valid_min", "valid_max") if key in stated]
    if keys and np.asarray(stated[keys[0]]).dtype.kind in "iu":  # limits on the packed numbers
        scale, offset = field.encoding.get("scale_factor", 1), field.encoding.get("add_offset", 0)
        margin = 0.5 if np.dtype(field.encoding.get("dtype", float)).kind in "iu" else 0
        limits = ((limits + np.array([-margin, margin])) * scale + offset)[:: int(np.sign(scale))]
    values: Floats = field.transpose(..., "north", "east").to_numpy().astype(float)
    return np.where((values < limits[0]) | (values > limits[1]), np.nan, values)
