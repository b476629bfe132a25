"""Typing the columns of a text table, whose numbers may be written 1,234.5 or 1.234,5."""

import re

import pandas as pd
from pandas.api.types import is_string_dtype

from butfor.tables.values import BLANKS, UNCLEAR

_SPACES = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_MINUS = "\N{MINUS SIGN}"
_GROUPING = {".": "," + _SPACES, ",": "." + _SPACES}
FLAG = r"(?: ?[*#†]| [pe])"  # after an estimated or provisional value
# Codes that would lose digits as floats.
_CODE = r"0\d+|\d{16,}|\d+[eE]\d+"


def _pattern(mark: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{_GROUPING[mark]}]\d{{3}})+)"
    point = re.escape(mark)
    return rf"[-+{_MINUS}]?(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?{FLAG}?"


def type_numbers(table: pd.DataFrame, *, decimal: str | None, usual: str | None) -> pd.DataFrame:
    """Turn the text columns that hold numbers into numbers.

    1,234 can be read two ways. The decimal mark is the one that the column's other cells show, or
    else the one that all other columns show, or else `decimal`, or else the format's `usual` one.
    """
    fits = {name: _fits(table[name]) for name in table if is_string_dtype(table[name].dtype)}
    fits = {name: fit for name, fit in fits.items() if _mostly_numbers(table[name], fit)}
    evident = {name: _evident_mark(fit) for name, fit in fits.items()}
    marks = set(filter(None, evident.values()))
    shared = marks.pop() if len(marks) == 1 else None
    typed = table.copy(deep=False)
    for name, fit in fits.items():
        cells = table[name]
        # A column of lists such as "1,2" must not turn the next one's 12.345 into 12345.
        contested = shared == "," and usual == "." and cells.str.contains(".", regex=False).any()
        mark = evident[name] or (None if contested else shared) or decimal
        if not mark and (contested or not usual):
            is_unclear = fit["."] & fit[","] & cells.str.contains(r"[.,]")
            cells = cells.mask(is_unclear, cells + UNCLEAR)
            fit = _fits(cells)
        # Without evidence, 1,234 stays text: it is refused only if the study needs it as a number.
        is_number = fit[mark] if mark else fit["."] & ~cells.str.contains(",")
        codes, is_first = pd.factorize(cells, use_na_sentinel=False)[0], ~cells.duplicated()
        once = _typed(cells[is_first], is_number[is_first], mark or ".")
        typed[name] = once.take(codes).set_axis(cells.index)
    return typed


def _fits(cells: pd.Series) -> pd.DataFrame:
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    fits = {mark: distinct.str.fullmatch(_pattern(mark))[codes] for mark in _GROUPING}
    return pd.DataFrame(fits, index=cells.index)


def _is_blank(cells: pd.Series) -> pd.Series:
    return cells.isna() | cells.str.lower().isin(BLANKS)


def _mostly_numbers(cells: pd.Series, fit: pd.DataFrame) -> bool:
    return bool(2 * fit.any(axis=1).sum() > (~_is_blank(cells)).sum())


def _evident_mark(fit: pd.DataFrame) -> str | None:
    points, commas = (fit["."] & ~fit[","]).sum(), (fit[","] & ~fit["."]).sum()
    if points == commas == 0:
        return None
    return "." if points >= commas else ","


def _typed(cells: pd.Series, is_number: pd.Series, mark: str) -> pd.Series:
    plain = cells.str.replace(f"{FLAG}$|[+{_GROUPING[mark]}]", "", regex=True)
    plain = plain.str.replace(mark, ".").str.replace(_MINUS, "-")
    if not (is_number | _is_blank(cells)).all() or cells.str.fullmatch(_CODE).any():
        return plain.where(is_number, cells)
    whole = plain.str.fullmatch(r"-?\d{1,15}").all()
    return plain.where(is_number).astype("int64" if whole else "float64")
