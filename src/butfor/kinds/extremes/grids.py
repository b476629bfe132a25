"""A study's variable from netCDF files, some places at a time."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.kinds.extremes.derived import derived
from butfor.kinds.extremes.fields import ONLY, checked, on_first_days, selected
from butfor.kinds.extremes.fire import fire_field
from butfor.kinds.extremes.inputs import Inputs, Rain, Water
from butfor.kinds.extremes.periods import is_stamped_at_end, over_own_periods, with_stated_period
from butfor.messages import shown
from butfor.sources.areas import VALUES_AT_ONCE, Area, in_blocks
from butfor.sources.netcdf import Fields, dates_in, fields_named
from butfor.sources.shapes import Shape
from butfor.tables.units import Measurement, Precipitation, Reading
from butfor.tables.values import blank_out

_TIMES = ("date", "time", "year", "month")


@dataclass(frozen=True)
class Grids:
    """Files that are read as they are reduced, since they may not fit in memory."""

    paths: list[Path]
    shape: Shape | None = None

    def by_data_set(self, by: str | None) -> dict[str, "Grids"]:
        sets: dict[str, list[Path]] = {}
        for path in self.paths:
            name = {None: ONLY, "file": path.stem, "folder": path.parent.name}[by]
            sets.setdefault(name, []).append(path)
        return {name: Grids(paths, self.shape) for name, paths in sets.items()}


def area_of(study: Inputs, shape: Shape | None) -> Area:
    """A filter on anything but the time names stations."""
    of_places = [each for each in study.where if each.column not in _TIMES]
    if any(not each.equals for each in of_places):
        raise ButforError("On netCDF, `where` takes a time, or names stations with `equals`.")
    return Area(study.box, shape, [str(name) for each in of_places for name in each.equals])


def parts_of(fields: Fields, study: Inputs) -> dict[str, list[Any]]:
    """By the column of each reading. Of several names, the files must have just one."""
    found = {}
    for each in study.measured:
        name, *others = [name for name in each.columns if name in dict(fields)] or [each.column]
        if others:
            both = f"{shown(name)} and {shown(others[0])}"
            raise ButforError(f"The files have both {both}. Name one.")
        found[each.column] = fields_named(name, fields)
    return found


def grid_fields(
    parts: Mapping[str, list[Any]], area: Area, study: Inputs, *, trusts_files: bool
) -> Iterator[pd.DataFrame]:
    """The variable in standard units. The study's units must be the files', or yield to them."""
    dates = dates_in(next(iter(parts.values())))
    # What is computed takes more memory, and evaporation goes day by day.
    days = (dates.max() - dates.min()).days if study.weather else 0
    size = max(VALUES_AT_ONCE // max(len(dates), 3 * days), 1)
    readers = [
        _blocks(each, parts[each.column], area, size, study, trusts_files)
        for each in study.measured
    ]
    of_times = [each for each in study.where if each.column in _TIMES]
    when = study.model_copy(update={"where": of_times, "time": "time"})
    for blocks in zip(*readers, strict=False):
        if not all(block.columns.equals(blocks[0].columns) for block in blocks):
            raise ButforError("The variables lie on different grids. Regrid them to one.")
        field = blocks[0]
        if study.weather:
            frames = {k: each.reindex(field.index) for k, each in zip(parts, blocks, strict=True)}
            field = (fire_field if study.fire_weather else derived)(frames, study)
        if when.where:
            field = field.iloc[selected(pd.DataFrame({"time": field.index}), when).index]
        is_empty = np.isnan(field.to_numpy()).all(axis=0)
        field = field.loc[:, ~is_empty] if is_empty.any() else field
        field.attrs = blocks[0].attrs
        if field.size:
            yield field


def _blocks(
    given: Measurement, parts: list[Any], area: Area, size: int, study: Inputs, trusts_files: bool
) -> Iterator[pd.DataFrame]:
    given = _as_stated(given, parts[0], trusts_files=trusts_files)
    if isinstance(given, Rain):
        given = with_stated_period(given, parts, study)
    if isinstance(given, Precipitation) and is_stamped_at_end(parts[0], study.variable.stamped):
        parts = [part.assign_coords(date=part["date"] - np.timedelta64(1, "D")) for part in parts]
    for block in in_blocks(parts, area, size=size):
        field = on_first_days(_cleaned(block, given, study))
        if isinstance(given, Rain):
            calendar = parts[0]["date"].attrs.get("calendar")
            field = over_own_periods(field, given, study, calendar=calendar)
        field.attrs = block.attrs
        yield field


def _as_stated(given: Measurement, part: Any, *, trusts_files: bool) -> Measurement:
    stated = str(part.attrs.get("units") or "")
    try:
        own = type(given).model_validate({"column": given.column, "units": stated})
    except ValueError:  # the files' own spelling is unknown, so the study's stands
        return given
    if not (isinstance(given, Reading) and isinstance(own, Reading)):
        if re.fullmatch(r"m|kg.*s.*", stated) and not getattr(given, "units", None):
            raise ButforError(f"{part.attrs['file']} is in {stated}. Give `variable` its `units`.")
        return given
    periods = [each.per for each in (own, given) if isinstance(each, Rain) and each.per]
    is_same = np.allclose(astuple(own.unit), astuple(given.unit)) and len(set(periods)) < 2
    if not (is_same or trusts_files):
        raise ButforError(
            f"The files give {shown(given.column)} in {shown(stated)}, not in {given.units}."
        )
    return given if is_same and not getattr(own, "per", None) else own


def _cleaned(block: pd.DataFrame, given: Measurement, study: Inputs) -> pd.DataFrame:
    """A code or an impossible value is an extreme, so only the places with those are checked."""
    values = block.to_numpy()
    if codes := study.missing_codes(given.column):
        values = blank_out(pd.Series(values.ravel()), codes).to_numpy().reshape(block.shape)
    for extreme, missing in ((np.fmax, -np.inf), (np.fmin, np.inf)):
        ends = extreme.reduce(values, axis=0, initial=missing)
        place = values[:, np.argmax(ends == extreme.reduce(ends))]
        checked(pd.Series(place, name=given.column), given, study)
    unit = study.unit_of(given)
    values = (values - unit.zero) * unit.size
    if isinstance(given, Precipitation) and not isinstance(given, Water):
        np.maximum(values, 0, out=values)
    return pd.DataFrame(values, block.index, block.columns, copy=False)
