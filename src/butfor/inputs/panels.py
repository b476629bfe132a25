"""A panel's files, and their contents as one long table of place, date and variables."""

import glob
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.inputs import synthetic
from butfor.inputs.airs import granules, read_airs
from butfor.inputs.gridded import Needed
from butfor.inputs.headers import has_column
from butfor.inputs.messages import shown
from butfor.inputs.netcdf import read_netcdf
from butfor.inputs.panel_source import FORMATS, PanelSource
from butfor.inputs.tables import read_table, stack_tables


def panel_files(
    source: PanelSource, root: Path, needed: Needed, *, advice: str | None = None
) -> dict[str, Path]:
    """By their paths as written. A generated panel's input is the code that generates it."""
    if source.synthetic:
        return {synthetic.__name__: Path(synthetic.__file__)}
    where = f"\nWhere to get the data: {advice}" if advice else ""
    if source.airs:
        folder = root / source.airs
        if not (paths := granules(folder, needed).values()):
            raise ButforError(
                f"{source.airs} holds no daily AIRS version 7 granule of a day that the study "
                f"needs.{where}"
            )
        return {Path(source.airs, path.relative_to(folder)).as_posix(): path for path in paths}
    patterns = source.table or source.per_place or source.netcdf
    if not patterns:
        raise ButforError(f"`panel` must give one of {', '.join(FORMATS)}.")
    files = {}
    for pattern in patterns:
        # Path.glob refuses absolute patterns.
        matches = sorted(glob.glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207
        if not (matches := [pattern] if (root / pattern).is_file() else matches):
            raise ButforError(f"There is no file {pattern} in {root}.{where}")
        files |= {Path(written).as_posix(): root / written for written in matches}
    return files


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
    tables = {written: read_table(path, options=source.read) for written, path in files.items()}
    if source.per_place:
        tables = {
            written: rows.assign(place=Path(written).stem) for written, rows in tables.items()
        }
    # Otherwise a header that one file spells differently would pass as that file's gaps.
    for name in [*source.place, source.date, *variables]:
        lacking = [written for written, table in tables.items() if not has_column(table, name)]
        if 0 < len(lacking) < len(tables):
            raise ButforError(f"{lacking[0]} has no column {shown(name)}, unlike the other files.")
    return stack_tables(tables)
