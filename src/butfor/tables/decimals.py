"""Typing the columns of a text table, whose numbers may be written 1,234.5 or 1.234,5."""

import re

import numpy as np
import pandas as pd
import pyarrow
from pandas.api.types import is_string_dtype
from pyarrow import compute

from butfor.arrays import Flags
from butfor.tables.values import BLANKS, UNCLEAR

_SPACES = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_MINUS = "\N{MINUS SIGN}"
_GROUPING = {".": "," + _SPACES, ",": "." + _SPACES}
FLAG = r"(?: ?[*#†]| [pe])"  # after an estimated or provisional value
# Codes that would lose digits as floats.
_CODE = r"0\d+|\d{16,}|\d+[eE]\d+"
_BLANK = f"(?i:{'|'.join(map(re.escape, sorted(BLANKS)))})"


def _pattern(mark: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{_GROUPING[mark]}]\d{{3}})+)"
    point = re.escape(mark)
    return rf"[-+{_MINUS}]?(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?{FLAG}?"


def type_numbers(table: pd.DataFrame, *, decimal: str | None, usual: str | None) -> pd.DataFrame:
    """Turn the text columns that hold numbers into numbers.

    1,234 can be read two ways. The decimal mark is the one that the column's other cells show, or
    else the one that all other columns show, or else `decimal`, or else the format's `usual` one.
    """
    columns = {name: _Column(table[name]) for name in table if is_string_dtype(table[name].dtype)}
    columns = {name: column for name, column in columns.items() if column.is_mostly_numbers}
    marks = {column.evident_mark for column in columns.values()} - {None}
    shared = marks.pop() if len(marks) == 1 else None
    typed = table.copy(deep=False)
    for name, column in columns.items():
        # A column of lists such as "1,2" must not turn the next one's 12.345 into 12345.
        contested = shared == "," and usual == "." and column.is_like(r".*\..*").any()
        mark = column.evident_mark or (None if contested else shared) or decimal
        if not mark and (contested or not usual):
            is_unclear = column.fits["."] & column.fits[","] & column.is_like(".*[.,].*")
            column = _Column(table[name].mask(is_unclear[column.codes], table[name] + UNCLEAR))
        typed[name] = column.typed(mark).array.take(column.codes)
    return typed


class _Column:
    """Each distinct cell is looked at once."""

    def __init__(self, cells: pd.Series) -> None:
        self.codes, distinct = pd.factorize(cells, use_na_sentinel=False)
        self._cells, rows = pd.Series(distinct, dtype="str"), np.bincount(self.codes)
        self._texts = pyarrow.array(self._cells).fill_null("")
        self._is_blank = self.is_like(_BLANK)
        self.fits = {mark: self.is_like(_pattern(mark)) for mark in _GROUPING}
        point, comma = self.fits.values()
        self.is_mostly_numbers = 2 * rows[point | comma].sum() > rows[~self._is_blank].sum()
        points, commas = rows[point & ~comma].sum(), rows[comma & ~point].sum()
        self.evident_mark = ("." if points >= commas else ",") if points or commas else None

    def is_like(self, pattern: str) -> Flags:
        return np.asarray(compute.match_substring_regex(self._texts, f"^(?s:{pattern})$"))

    def typed(self, mark: str | None) -> pd.Series:
        """Without a mark, 1,234 stays text: it is refused only if the study needs its number."""
        is_number = self.fits[mark] if mark else self.fits["."] & ~self.is_like(".*,.*")
        plain = self._cells.str.replace(f"{FLAG}$|[+{_GROUPING[mark or '.']}]", "", regex=True)
        plain = plain.str.replace(mark or ".", ".").str.replace(_MINUS, "-")
        if not (is_number | self._is_blank).all() or self.is_like(_CODE).any():
            return plain.where(is_number, self._cells)
        whole = plain.str.fullmatch(r"-?\d{1,15}").all()
        return plain.where(is_number).astype("int64" if whole else "float64")
