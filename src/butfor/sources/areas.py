"""The places of netCDF fields that lie in an area, and the mean over an area.

A frame of places has a row for each date, and a column for each place, with `PLACE_LEVELS`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import scipy
import shapely
from numpy.typing import ArrayLike

from butfor.arrays import Flags, Floats, Integers
from butfor.errors import ButforError
from butfor.messages import about, nearest, shown
from butfor.sources.gridded import cell_name
from butfor.sources.netcdf import dates_in, space_of, values_of
from butfor.sources.panel_source import Box
from butfor.sources.shapes import Shape
from butfor.tables.values import label

PLACE_LEVELS = ["place", "latitude", "longitude", "weight"]
VALUES_AT_ONCE = 8_000_000
LEAST_COVER = 0.5  # of an area's weight, for its mean to count
_NEAR = 3.0  # degrees: about a coarse model's cell
_SWEEPS = 50


@dataclass(frozen=True)
class Area:
    """The places whose centres lie in the `box` and in the `shape`, or that have these `names`."""

    box: Box | None = None
    shape: Shape | None = None
    names: Sequence[str] = ()
    or_nearest: bool = False
    """Whether the nearest place will do, for a box that holds none."""

    def holds(self, latitudes: ArrayLike, longitudes: ArrayLike) -> Flags:
        north, east = np.asarray(latitudes, dtype=float), np.asarray(longitudes, dtype=float)
        kept = np.ones(north.shape, dtype=bool)
        if self.box:
            kept &= np.logical_and(*self.box.holds(north, east))
        if self.shape:
            kept &= shapely.intersects_xy(self.shape, (east + 180) % 360 - 180, north)
        return kept


def in_blocks(parts: Sequence[Any], area: Area, *, size: int) -> Iterator[pd.DataFrame]:
    """Frames of `size` places each, over all the parts' dates. `attrs["places"]` counts them all.

    Files are quick to read by date and indices are computed by place, so a large area passes
    through a temporary folder. Memory then does not follow the grid.
    """
    with about(parts[0].attrs["file"]):
        places, kept = _places(parts[0], area)
    dates = dates_in(parts)
    if dates.has_duplicates:
        raise ButforError(f"Two files hold {dates[dates.duplicated()][0]:%F}. Keep it in one.")
    starts = range(0, len(places), size)
    slabs = (slab for part in parts for slab in _slabs(part, parts[0], kept))
    dtype = np.result_type(np.float32, *(part.dtype for part in parts))
    with TemporaryDirectory() as folder:
        for slab in slabs if len(starts) > 1 else []:
            for start in starts:
                with Path(folder, str(start)).open("ab") as file:
                    file.write(slab[:, start : start + size].astype(dtype, order="C").data)
        for start in starts:
            stored = Path(folder, str(start))
            values = np.fromfile(stored, dtype) if stored.exists() else np.vstack(list(slabs))
            values = values.reshape(len(dates), -1).astype(float)
            block = pd.DataFrame(values, dates, places[start : start + size], copy=False)
            block.attrs["places"] = len(places)
            yield block.sort_index()


def _slabs(part: Any, first: Any, kept: Integers) -> Iterator[Floats]:
    """The kept places' values, some dates at a time."""
    space = space_of(part)
    for axis in ("north", "east"):
        ours, theirs = part[axis].to_numpy(), first[axis].to_numpy()
        if ours.shape != theirs.shape or not np.allclose(ours, theirs, atol=1e-3, equal_nan=True):
            raise ButforError(
                f"{first.attrs['file']} and {part.attrs['file']} lie on different grids."
            )
    at = np.unravel_index(kept, [part.sizes[name] for name in space]) if space else ()
    part = part.isel({name: slice(n.min(), n.max() + 1) for name, n in zip(space, at, strict=True)})
    step = max(VALUES_AT_ONCE * part.sizes["date"] // max(part.size, 1), 1)
    for start in range(0, part.sizes["date"], step):
        values = values_of(part.isel(date=slice(start, start + step)))
        if values[0].size > len(kept):
            values = values[(slice(None), *(n - n.min() for n in at))]
        yield values.reshape(len(values), -1)


def _places(field: Any, area: Area) -> tuple[pd.MultiIndex, Integers]:
    """Those in the area, each once however the grid wraps; and where they are in a flat field."""
    space = space_of(field)
    sizes = {name: field.sizes[name] for name in space}
    north, east = (
        field[x].variable.set_dims(sizes).to_numpy().astype(float) for x in ("north", "east")
    )
    weights = _weights(north, east, is_regular="north" in space).ravel()
    north, east = north.ravel(), east.ravel()
    if len(north) == 1 and not (np.nan_to_num(north[0]) or np.nan_to_num(east[0])):
        mean = [["mean"], [np.nan], [np.nan], [1.0]]  # CDO puts an area's mean at 0N 0E
        return pd.MultiIndex.from_arrays(mean, names=PLACE_LEVELS), np.array([0])
    kept: Integers = np.flatnonzero(area.holds(north, east))
    if not len(kept) and area.or_nearest and area.box and np.isfinite(north + east).all():
        middle = (area.box.south + area.box.north) / 2, area.box.west + area.box.width / 2
        found, is_near = nearest_places([middle], np.c_[north, east])
        kept = found[is_near]
    if not len(kept):
        raise ButforError(
            f"No cell's centre lies in the area. The grid spans {north.min():g} to {north.max():g} "
            f"north and {east.min():g} to {east.max():g} east."
        )
    if len(space) == 1:
        names = _station_names(field, space[0])[kept]
    else:
        names = np.array(list(map(cell_name, north[kept], east[kept])))
    is_wanted = ~pd.Index(names).duplicated()
    if area.names:
        known, wanted = (list(map(label, each)) for each in (names, area.names))
        for name in set(wanted) - set(known):
            raise ButforError(f"There is no station {shown(name)}. {nearest(name, names.tolist())}")
        is_wanted &= np.isin(known, wanted)
    kept = kept[is_wanted]
    levels = [names[is_wanted], north[kept], east[kept], weights[kept]]
    return pd.MultiIndex.from_arrays(levels, names=PLACE_LEVELS), kept


def _station_names(field: Any, dimension: str) -> np.ndarray:
    texts = [c for c in field.coords.values() if c.dims == (dimension,) and c.dtype.kind in "OSU"]
    unique = [each for each in texts if pd.Index(each.to_numpy()).is_unique]
    return np.asarray([*unique, field[dimension]][0].to_numpy().astype(str))


def _weights(north: Floats, east: Floats, *, is_regular: bool) -> Floats:
    """In proportion to each cell's area. Stations count alike."""
    if north.ndim < 2:
        return np.ones(north.shape)
    widths = np.cos(np.radians(north))
    if is_regular or min(north.shape) < 2:  # a model's rows need not be evenly spaced
        return np.asarray(widths * np.abs(np.gradient(north, axis=0) if len(north) > 1 else 1))
    east = np.unwrap(np.unwrap(east, period=360, axis=0), period=360, axis=1)
    (north_i, north_j), (east_i, east_j) = np.gradient(north), np.gradient(east)
    return np.asarray(widths * np.abs(north_i * east_j - north_j * east_i))


def nearest_places(positions: ArrayLike, among: ArrayLike) -> tuple[Integers, Flags]:
    """For rows of latitude and longitude: the nearest, and whether it is within a coarse cell."""
    chords, found = scipy.spatial.KDTree(on_the_globe(among)).query(on_the_globe(positions))
    return found, chords <= np.radians(_NEAR)


def on_the_globe(positions: ArrayLike) -> Floats:
    north, east = np.radians(np.asarray(positions, dtype=float)).T
    across = np.cos(north)
    return np.column_stack([across * np.cos(east), across * np.sin(east), np.sin(north)])


def mean_of(parts: Sequence[Any]) -> pd.Series:
    """Over all of a field's places, by date."""
    size = max(VALUES_AT_ONCE // len(dates_in(parts)), 1)
    means, weights = [], []
    for block in in_blocks(parts, Area(), size=size):
        if (block := block.dropna(axis=1, how="all")).size:
            own = block.columns.get_level_values("weight").to_numpy()
            means.append(area_mean(block, own))
            weights.append(own.sum())
    if not means:
        raise ButforError(f"{parts[0].attrs['file']} has no values.")
    return area_mean(pd.concat(means, axis=1), np.array(weights)).dropna()


def area_mean(field: pd.DataFrame, weights: Floats, *, scales: bool = False) -> pd.Series:
    """The weighted mean over places, at each date on which half of the area has a value.

    Were it the mean of whichever places report, a hot station that closed would pass for cooling.
    So each value is a date's term plus its place's, or times it if the variable `scales`, and the
    dates' terms are returned. A place has a term for each month, since one inland is hotter in
    summer and colder in winter. In a month in which it never reports, its whole year's term holds.
    """
    values, weights = field.to_numpy(dtype=float), weights / weights.sum()
    means = values @ weights
    if len(weights) > 1 and np.isnan(means).any():
        usual = _two_way(values, weights, scales)[1]
        for month in field.index.month.unique():
            rows = field.index.month == month
            means[rows] = _two_way(values[rows], weights, scales, usual)[0]
    return pd.Series(means, field.index)


@np.errstate(divide="ignore", invalid="ignore")
def _two_way(
    values: Floats, weights: Floats, scales: bool, usual: Floats | None = None
) -> tuple[Floats, Floats]:
    """The dates' terms and the places', by alternating least squares."""
    known, values = (~np.isnan(values)).astype(float), np.nan_to_num(values)
    cover, by_date, by_place = known @ weights, values @ weights, values.sum(axis=0)
    means, neutral = np.nan_to_num(by_date / cover), float(scales)
    usual = np.full(len(weights), neutral) if usual is None else usual
    for _ in range(_SWEEPS):
        expected = means @ known
        terms = by_place / expected if scales else (by_place - expected) / known.sum(axis=0)
        terms = np.where(np.isfinite(terms), terms, usual)
        terms = terms / (terms @ weights) if scales else terms - terms @ weights
        present, before = known @ (weights * terms), means
        means = np.nan_to_num(by_date / present if scales else (by_date - present) / cover)
        if np.allclose(means, before, rtol=1e-9):
            break
    return np.where(cover >= LEAST_COVER - 1e-9, means, np.nan), terms
