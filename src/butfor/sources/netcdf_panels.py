"""Daily latitude-longitude grids as a panel, from files split by variable, by time, or both."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.messages import about, shown
from butfor.sources.calendars import on_real_days
from butfor.sources.gridded import Needed, long_table
from butfor.sources.netcdf import fields_named, opened, space_of, values_of
from butfor.sources.panel_source import Box
from butfor.tables.limits import check_size


def read_netcdf(
    paths: Sequence[Path], needed: Needed, *, variables: Sequence[str], box: Box | None
) -> pd.DataFrame:
    """A variable goes by its name, or by its name and level: `z_500`."""
    with opened(paths) as fields:
        found = {
            name: [_on_a_regular_grid(part, box) for part in fields_named(name, fields)]
            for name in variables
        }
        if any(len(_days_in(parts)) > 1 for parts in found.values()):
            found = {name: _static_if_one_step(parts) for name, parts in found.items()}
        days = needed(_days_in([field for parts in found.values() for field in parts]))
        if days.empty:
            raise ButforError("The netCDF files hold none of the days that the study needs.")
        columns = [_column(name, parts, days) for name, parts in found.items()]
    if any(set(c.index.unique("place")) != set(columns[0].index.unique("place")) for c in columns):
        raise ButforError("The variables lie on different grids. Regrid them to one.")
    return pd.concat(columns, axis=1).reset_index()


def _on_a_regular_grid(field: Any, box: Box | None) -> Any:
    with about(field.attrs["file"]):
        if space_of(field) != ["north", "east"]:
            raise ButforError("A panel needs latitude and longitude as its axes. Regrid it.")
        north, east = field["north"].to_numpy(), field["east"].to_numpy()
        rows, columns = box.cut(north, east) if box else (slice(None), np.arange(len(east)))
    is_new = ~pd.Index(east[columns].round(4) % 360).duplicated()  # some have both 0 and 360
    field = field.isel(north=rows, east=columns[is_new])
    if "date" in field.dims and field["date"].attrs["calendar"] == "360_day":
        return field.assign_coords(date=on_real_days(field.indexes["date"]))
    return field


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
    return long_table({name: values_of(field)}, days=days, **cells)
