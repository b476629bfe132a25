"""A sheet of an Excel workbook."""

from contextlib import closing
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from butfor.errors import ButforError
from butfor.messages import listed, nearest, shown
from butfor.tables.body import table_of
from butfor.tables.decimals import type_numbers
from butfor.tables.layout import SAMPLE_LINES, find_top
from butfor.tables.limits import check_size
from butfor.tables.values import UNCALCULATED


def sheet_names(path: Path) -> list[str]:
    """Those that hold more than one row."""
    with pd.ExcelFile(path, engine="openpyxl") as book:
        return [name for name in book.sheet_names if not pd.read_excel(book, name, nrows=50).empty]


def read_sheet(
    path: Path, *, sheet: str | None, decimal: str | None, expect: set[str]
) -> pd.DataFrame:
    names = sheet_names(path)
    if sheet and sheet not in names:
        raise ButforError(f"No sheet {shown(sheet)}. {nearest(sheet, names)}")
    if not sheet and len(names) > 1:
        raise ButforError(f"Choose among {listed(names)} with `read: {{sheet: NAME}}`.")
    if not names:
        return pd.DataFrame()
    cells = _cells(path, sheet or names[0])
    sample = cells.head(SAMPLE_LINES).astype(str).to_numpy().tolist()
    top, has_header = find_top(sample, expect)
    return type_numbers(table_of(cells[top:], has_header=has_header), decimal=decimal, usual=".")


def _cells(path: Path, name: str) -> pd.DataFrame:
    from openpyxl import load_workbook  # only for a workbook, since it is slow to load

    # openpyxl gives either formulas or their stored values, and merged ranges only if it loads all.
    written = load_workbook(path)[name]

    def value(cell: Any) -> object:
        # A formula that gave "" has the type str. One that was never calculated has none.
        is_unknown = cell.value is None and cell.data_type == "n" and hasattr(cell, "row")
        if is_unknown and written[cell.coordinate].data_type == "f":
            return UNCALCULATED
        return cell.value

    with closing(load_workbook(path, read_only=True, data_only=True)) as stored:
        stored[name].reset_dimensions()
        columns = zip_longest(*(map(value, row) for row in stored[name].rows))
        cells = pd.DataFrame(dict(enumerate(columns)), dtype=object)
    check_size(columns=cells.dropna(axis=1, how="all").shape[1])
    for merged in written.merged_cells.ranges:
        area = cells.iloc[merged.min_row - 1 : merged.max_row, merged.min_col - 1 : merged.max_col]
        if area.size:
            # Text that spans columns is a title or a heading, and stays in the first.
            columns = area.columns[:1] if isinstance(area.iat[0, 0], str) else area.columns
            cells.loc[area.index, columns] = area.iat[0, 0]
    return cells.fillna("").set_axis(cells.index + 1)
