"""The rows under a header, without the notes, totals and second headers among them.

`cells` are a file's rows by line number. An empty cell is "", and one that its line lacks is NaN.
"""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from butfor.arrays import Flags
from butfor.errors import ButforError
from butfor.tables.headers import header_key
from butfor.tables.layout import SAMPLE_LINES, UNIT, is_figure
from butfor.tables.values import BLANKS

_SUMMARY = r"(?:grand |sub-?)?totals?|sum|averages?|avg|mean|median"
_PROSE = r"\*|.*[^\W\d]{2}.*[ :]"


def table_of(cells: pd.DataFrame, *, has_header: bool, spaced: bool = False) -> pd.DataFrame:
    """Name the columns, and keep the rows of data. Without a header they are column_1 and so on."""
    widths = cells.count(axis=1)
    header = [f"column_{n + 1}" for n in range(widths.head(SAMPLE_LINES).mode().max())]
    if has_header:
        header = [" ".join(str(cell).split()) for cell in cells.iloc[0].dropna()]
        header[0] = header[0].lstrip("# ") or header[0]
        cells = cells.iloc[1:]
    body = pd.DataFrame({position: _tidy(cells[position]) for position in cells})
    body = body[body.notna().any(axis=1)]
    header, body = _without_side_notes(header, body, widths[body.index])
    body = _without_totals(_without_notes(body, header, widths[body.index]))
    header, body = _under_whole_header(header, body)
    _refuse_uneven(body, header, widths[body.index], spaced=spaced)
    columns = {
        name or f"column_{position + 1}": body[position].reset_index(drop=True)
        for position, name in enumerate(header)
        if name or body[position].count()
    }
    return pd.DataFrame(columns)


def _without_side_notes(
    header: list[str], body: pd.DataFrame, widths: pd.Series
) -> tuple[list[str], pd.DataFrame]:
    """Drop what stands beyond an empty column at which most lines end, and words after a row."""
    for gap in (n for n, name in enumerate(header) if n and not name and not body[n].count()):
        if widths.median() <= gap + 1 < len(header):
            return header[:gap], body.iloc[:, :gap]
    if body.shape[1] > (width := len(header)):
        has_words = body[width].astype("str").str.fullmatch(r"[^\d]*[^\W\d]{3}[^\d]*")
        is_whole = body[width - 1].astype("str").str.fullmatch(r"[-+.,\d]+[*#]?")
        body.loc[has_words & is_whole, width:] = None
    return header, body


def _under_whole_header(header: list[str], body: pd.DataFrame) -> tuple[list[str], pd.DataFrame]:
    """Drop a header's further rows, such as units. They tell columns of one name apart."""
    top = body.head(30).astype("str").to_numpy(dtype=object, na_value="")

    def where(holds: Callable[[str], object]) -> Flags:
        return np.asarray(np.vectorize(lambda cell: bool(holds(cell)), otypes=[bool])(top))

    is_digits = where(re.compile(r"[-+]?\.?\d").match)
    is_words = where(lambda cell: cell.lower() not in BLANKS)[:, 2 * is_digits.sum(0) > len(top)]
    is_units = where(re.compile(f"{UNIT}|").fullmatch).all(axis=1)
    is_further = (is_words.any(axis=1) & ~is_digits.any(axis=1)) | is_units
    further = top[np.logical_and.accumulate(is_further)]
    full = [" ".join(filter(None, [name, *further[:, n]])) for n, name in enumerate(header)]
    names = [full[n] if name and header.count(name) > 1 else name for n, name in enumerate(header)]
    body = body.iloc[len(further) :]
    again = {n: first for n, name in enumerate(names) if (first := names.index(name)) != n}
    clashes = {names[n] for n, first in again.items() if not body[n].equals(body[first])}
    return [f"{x} ({n + 1})" if x and x in clashes else x for n, x in enumerate(names)], body


def _tidy(cells: pd.Series) -> pd.Series:
    """Leave a typed column alone. Make any other one text, without stray spaces."""
    if cells.dtype != "str":
        cells = cells.mask(cells == "").infer_objects()
    if cells.dtype not in ("object", "str"):
        return cells
    text = cells.astype("str").str.strip()
    return text.mask(is_empty) if (is_empty := text == "").any() else text


def _without_notes(body: pd.DataFrame, header: list[str], widths: pd.Series) -> pd.DataFrame:
    """Drop comments, repeated headers with their titles, and closing notes."""
    first, filled = body[0].astype("str"), body.count(axis=1)
    is_odd = widths != widths.median()
    is_comment = first.str.startswith("#") & ((2 * filled <= len(header)) | is_odd)
    is_header = _repeats_header(body, header)
    is_note = (filled == 1) & first.notna() & (len(header) > 2)
    is_sparse = (widths < widths.median()) & (2 * filled <= len(header))
    is_note |= is_sparse & first.str.match(_PROSE)
    is_title = is_header.astype(float).mask(is_note | is_sparse).bfill() == 1
    is_closing = (is_note | is_comment | is_header)[::-1].cummin()[::-1]
    return body[~is_comment & ~is_title & ~is_closing]


def _repeats_header(body: pd.DataFrame, header: list[str]) -> pd.Series:
    names = {position: header_key(name) for position, name in enumerate(header) if name}
    spelled = [name.lower() for name in header if name]

    def is_name(cells: pd.Series) -> pd.Series:
        return cells.astype("str").str.lstrip("# ").str.lower().isin(spelled)

    suspects = body[is_name(body[min(names, default=0)])]
    if len(suspects):
        suspects = suspects[2 * sum(is_name(suspects[n]) for n in body) > len(names)]
    found = pd.Series(False, index=body.index)
    for line, row in suspects.iterrows():
        keys = [header_key(str(row[position]).lstrip("# ")) for position in names]
        found[line] = keys == list(names.values())
        if not found[line] and 2 * len(set(keys) & set(names.values())) > max(len(names), 2):
            raise ButforError(
                f"Line {line} is a second header, with other columns or another order than the "
                "first. Save each table in a file of its own."
            )
    return found


def _without_totals(body: pd.DataFrame) -> pd.DataFrame:
    """Drop rows that start with `Total` or, under figures, with such as `10 yr average`.

    Unless they close the table, they must lack a cell that others have, or stand among figures.
    """
    label = body.dropna(axis=1, how="all").iloc[:, :1].squeeze(axis=1)
    if label.empty:
        return body
    label = label.fillna("").astype("str").str.lower()
    under_figures = label.tail(SAMPLE_LINES).map(is_figure).mean() > 0.5
    pattern = rf".*\b(?:{_SUMMARY})\b.*" if under_figures else rf"(?:{_SUMMARY}):?"
    is_total = label.str.fullmatch(pattern)
    if is_total.all() or not is_total.any():
        return body
    is_closing = is_total[::-1].cummin()[::-1].equals(is_total)
    lacks_cell = body.loc[is_total, body[~is_total].notna().all()].isna().any(axis=1).all()
    return body[~is_total] if is_closing or under_figures or lacks_cell else body


def _refuse_uneven(
    body: pd.DataFrame, header: list[str], widths: pd.Series, *, spaced: bool
) -> None:
    """Refuse a line whose values may have shifted into other columns."""
    if body.empty:
        return
    named = max(position + 1 for position, name in enumerate(header) if name)
    # Some programs leave out a line's last cells where they are empty, but then on many lines.
    fewest = widths.sort_values().iloc[min(max(1, len(widths) // 10), len(widths) - 1)]
    full = body[widths >= named][named - 1]
    if spaced or full.hasnans:
        fewest = named
    is_long = body.iloc[:, named:].notna().any(axis=1)
    if full.hasnans and not spaced:  # an extra cell pushes an empty one out of sight
        is_long |= (widths > max(len(header), widths.median())) & body[named - 1].notna()
    is_uneven = is_long | (widths < min(fewest, named))
    if named > 1 and (widths == named - 1).any():
        last = body[widths == named - 1][named - 2]
        has_moved = _is_like(last, full) & ~_is_like(last, body[widths >= named][named - 2])
        # A few values may be new to their column by chance, but not half of them.
        is_uneven |= has_moved.reindex(body.index, fill_value=False) & (has_moved.mean() >= 0.5)
    if is_uneven.any():
        line = is_uneven.idxmax()
        advice = (
            "Where spaces separate the columns, a gap needs a code, and a name or value that holds "
            "a space needs quotes."
            if spaced
            else "Give every column a name and a cell, and put quotes around values that hold the "
            "separator."
        )
        raise ButforError(
            f"Line {line} (row {body.index.get_loc(line) + 1}) has "
            f"{'more' if is_long[line] else 'fewer'} cells than the table has columns: "
            f"{widths[line]} against {named}. {advice}"
        )


def _is_like(cells: pd.Series, column: pd.Series) -> pd.Series:
    """Whether each is among the column's values, or within their range."""
    ours, theirs = (pd.to_numeric(each, errors="coerce") for each in (cells, column))
    return cells.isin(column) | ours.between(theirs.min(), theirs.max())
