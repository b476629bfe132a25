"""AIRS version 7 Level 3 daily granules (AIRS3STD), as HDF4 or as flat or grouped netCDF."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from butfor.arrays import Floats, Integers
from butfor.errors import ButforError
from butfor.messages import about, nearest, shown
from butfor.sources.gridded import Needed, library, long_table
from butfor.sources.panel_source import Box

# IR001 is one day. The 8-day and monthly products differ only in that number.
GRANULE = re.compile(r"AIRS\.(\d{4}\.\d\d\.\d\d)\.L3\.RetStd_IR001\.v7\..*\.(?:hdf|nc4|nc)")
FILL_VALUE = -9999
# In hPa, from the surface up. Water vapour has only the first 12.
LEVELS = (1000, 925, 850, 700, 600, 500, 400, 300, 250, 200, 150, 100)
LEVELS_ABOVE = (70, 50, 30, 20, 15, 10, 7, 5, 3, 2, 1.5, 1)


def granules(folder: Path, needed: Needed) -> dict[pd.Timestamp, Path]:
    """The granule of each needed day, found by its name alone."""
    found: dict[pd.Timestamp, list[Path]] = {}
    for path in sorted(folder.rglob("AIRS.*")):
        if match := GRANULE.fullmatch(path.name):
            found.setdefault(pd.Timestamp(match[1]), []).append(path)
    days = needed(pd.DatetimeIndex(sorted(found)))
    for day in days:
        if len(found[day]) > 1:
            first, second, *_ = (path.name for path in found[day])
            raise ButforError(f"{day.date()} has two granules, {first} and {second}. Remove one.")
    return {day: found[day][0] for day in days}


def read_airs(
    files: dict[pd.Timestamp, Path], *, variables: Sequence[str], box: Box
) -> pd.DataFrame:
    """A variable is a field, such as `TropHeight_A`, or a field and level: `Temperature_A_300`."""
    tables = []
    for day, path in files.items():
        with about(path.name), _fields(path) as fields:
            latitudes, longitudes = _axes(fields)
            rows, columns = box.cut(latitudes, longitudes)
            values = {name: _read(fields, name, rows, columns) for name in variables}
        cells = {"latitudes": latitudes[rows], "longitudes": longitudes[columns]}
        tables.append(long_table(values, days=pd.DatetimeIndex([day]), **cells))
    return pd.concat(tables, ignore_index=True)


class _Hdf4Field:
    """A field that is opened only if it is read."""

    def __init__(self, file: Any, name: str, shape: tuple[int, ...]) -> None:
        self._file, self._name, self.shape = file, name, shape

    def __getitem__(self, where: Any) -> Any:
        return self._file.select(self._name)[where]


@contextmanager
def _fields(path: Path) -> Iterator[dict[str, Any]]:
    """Every field by name, unread and unmasked: `LandSeaMask` declares the sea its fill value."""
    is_hdf4 = path.suffix == ".hdf"
    reader = library("pyhdf.SD" if is_hdf4 else "netCDF4")
    unreadable = reader.HDF4Error if is_hdf4 else OSError
    try:
        file = reader.SD(str(path)) if is_hdf4 else reader.Dataset(path)
    except unreadable as error:
        raise ButforError(f"Cannot be read ({error}). Download it again.") from None
    try:
        if is_hdf4:
            yield {name: _Hdf4Field(file, name, info[1]) for name, info in file.datasets().items()}
        else:
            file.set_auto_mask(False)
            yield _in_all_groups(file)
    finally:
        file.end() if is_hdf4 else file.close()


def _in_all_groups(group: Any) -> dict[str, Any]:
    fields = dict(group.variables)
    for inner in group.groups.values():
        fields |= _in_all_groups(inner)
    return fields


def _axes(fields: dict[str, Any]) -> tuple[Floats, Floats]:
    """Rows run north to south. Flat netCDF keeps the two as axes, the others as whole grids."""
    north, east = (np.asarray(_field(fields, name)[:]) for name in ("Latitude", "Longitude"))
    return (north[:, 0], east[0]) if north.ndim == 2 else (north, east)


def _field(fields: dict[str, Any], name: str) -> Any:
    if name not in fields:
        raise ButforError(f"There is no field {shown(name)}. {nearest(name, fields)}")
    return fields[name]


def _read(fields: dict[str, Any], name: str, rows: Integers, columns: Integers) -> Floats:
    match = re.fullmatch(r"(.+)_([\d.]+)", name)
    field_name, level = (match[1], match[2]) if match else (name, None)
    field = _field(fields, field_name)
    if len(field.shape) < 2:
        raise ButforError(f"{shown(name)} is an axis of this granule, not a field.")
    band = (slice(int(rows[0]), int(rows[-1]) + 1), slice(None))
    where = band if len(field.shape) == 2 and not level else (_level(field, name, level), *band)
    values = np.asarray(field[where], dtype=float).reshape(len(rows), -1)[:, columns]
    return np.where(values == FILL_VALUE, np.nan, values)


def _level(field: Any, name: str, level: str | None) -> int:
    """Layers, such as those of `H2O_MMR_Lyr_A`, also number 12 but lie between the levels."""
    on_levels = len(field.shape) == 3 and name.startswith(("Temperature", "GPH", "RelHum", "H2O"))
    if not on_levels or "_Lyr" in name or field.shape[0] not in (12, 24):
        raise ButforError(
            f"{shown(name)} is neither a surface field nor one on all the standard pressure levels."
        )
    levels = [f"{pressure:g}" for pressure in (*LEVELS, *LEVELS_ABOVE)[: field.shape[0]]]
    if level not in levels:
        raise ButforError(
            f"{shown(name)} must end in a level in hPa, as Temperature_A_300 does. "
            f"The levels are {', '.join(levels)}."
        )
    return levels.index(level)
