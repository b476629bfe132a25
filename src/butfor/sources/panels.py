"""A panel's files, and their contents as one long table of place, date and variables."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.inputs import synthetic
from butfor.messages import about
from butfor.sources.airs import granules, read_airs
from butfor.sources.gridded import Needed
from butfor.sources.netcdf_panels import read_netcdf
from butfor.sources.panel_source import FORMATS, PanelSource
from butfor.tables.files import matching_files, read_tables
from butfor.tables.headers import column
from butfor.tables.reading import read_table, stack_tables
from butfor.tables.times import time_columns


def panel_files(
    source: PanelSource, root: Path, needed: Needed, *, advice: str | None = None
) -> dict[str, Path]:
    """By their paths as written. A generated panel's input is the code that generates it."""
    if source.synthetic:
        return {synthetic.__name__: Path(synthetic.__file__)}
    if source.airs:
        folder = root / source.airs
        if not (paths := granules(folder, needed).values()):
            where = f"\nWhere to get it: {advice}" if advice else ""
            raise ButforError(
                f"{source.airs} holds no daily AIRS version 7 granule of a day that the study "
                f"needs.{where}"
            )
        return {Path(source.airs, path.relative_to(folder)).as_posix(): path for path in paths}
    patterns = source.table or source.per_place or source.netcdf
    if not patterns:
        raise ButforError(f"`panel` must give one of {', '.join(FORMATS)}.")
    return matching_files(patterns, root, source=advice)


def read_panel(
    source: PanelSource, root: Path, needed: Needed, *, variables: Sequence[str]
) -> pd.DataFrame:
    """Tables are read whole. Of grids, only the `needed` days of the `variables` are read."""
    if source.synthetic:
        planted = source.synthetic == "planted"
        return synthetic.synthetic_panel(planted=planted, rng=np.random.default_rng(0))
    if source.airs and source.box:
        return read_airs(granules(root / source.airs, needed), variables=variables, box=source.box)
    files = panel_files(source, root, needed)
    if source.netcdf:
        return read_netcdf(list(files.values()), needed, variables=variables, box=source.box)
    columns = [*time_columns(source.date), *variables]
    if source.table:
        return read_tables(files, options=source.read, columns=[*source.place, *columns])
    return stack_tables({w: _one_place(path, source, columns) for w, path in files.items()})


def _one_place(path: Path, source: PanelSource, columns: list[str]) -> pd.DataFrame:
    table = read_table(path, options=source.read, expect=columns)
    with about(path.name):
        return pd.DataFrame({name: column(table, name) for name in columns}).assign(place=path.stem)
