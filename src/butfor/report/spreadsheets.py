"""Tables as CSV in which a spreadsheet finds no formula."""

import re

import pandas as pd

FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
NEGATIVE_NUMBER = re.compile(r"-\d*\.?\d+([eE][+-]?\d+)?")


def csv_text(table: pd.DataFrame) -> str:
    """The columns, without the index. An undefined number is blank, an unbounded one `inf`."""
    safe = table.rename(columns=_as_text)
    for place, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(place, table.iloc[:, place].map(_as_text))
    # The writer quotes a cell that holds any character of the line ending, so it gets both.
    return str(safe.to_csv(index=False, lineterminator="\r\n"))


def _as_text(cell: object) -> object:
    """A leading apostrophe makes a spreadsheet show a cell rather than evaluate it."""
    if isinstance(cell, str) and FORMULA.match(cell) and not NEGATIVE_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
