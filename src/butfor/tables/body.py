"""The rows under a header, without the notes, totals and second headers among them.

`cells` are a file's rows by line number. An empty cell is "", and one that its line lacks is NaN.
"""

import pandas as pd

from butfor.errors import ButforError
from butfor.messages import shown
from butfor.tables.headers import header_key
from butfor.tables.layout import SAMPLE_LINES, UNIT, is_figure

_SUMMARY = r"(?:grand )?totals?|sum|averages?|avg|mean|median"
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
    body = _without_totals(_without_notes(body, header, widths[body.index]))
    _refuse_uneven(body, header, widths[body.index], spaced=spaced)
    columns: dict[str, pd.Series] = {}
    for position, name in enumerate(header):
        values = body[position].reset_index(drop=True)
        if name in columns and not values.equals(columns[name]):
            raise ButforError(f"Two different columns are both named {shown(name)}. Rename one.")
        if name or values.count():
            columns[name or f"column_{position + 1}"] = values
    return pd.DataFrame(columns)


def _tidy(cells: pd.Series) -> pd.Series:
    """Leave a typed column alone. Make any other one text, without stray spaces."""
    cells = cells.mask(cells == "").infer_objects()
    if cells.dtype not in ("object", "str"):
        return cells
    text = cells.astype("str").str.strip()
    return text.mask(text == "")


def _without_notes(body: pd.DataFrame, header: list[str], widths: pd.Series) -> pd.DataFrame:
    """Drop comments, a row of units, repeated headers with their titles, and closing notes."""
    first, filled = body[0].astype("str"), body.count(axis=1)
    is_short = widths < widths.median()
    is_comment = first.str.startswith("#") & ((2 * filled <= len(header)) | is_short)
    is_header = _repeats_header(body, header)
    is_note = (filled == 1) & first.notna() & (len(header) > 2)
    is_sparse = is_short & (2 * filled <= len(header))
    is_note |= is_sparse & first.str.match(_PROSE)
    is_title = is_header.astype(float).mask(is_note | is_sparse).bfill() == 1
    is_closing = (is_note | is_comment | is_header)[::-1].cummin()[::-1]
    body = body[~is_comment & ~is_title & ~is_closing]
    if len(body) and body.iloc[0].dropna().astype("str").str.fullmatch(UNIT).all():
        return body.iloc[1:]
    return body


def _repeats_header(body: pd.DataFrame, header: list[str]) -> pd.Series:
    names = {position: header_key(name) for position, name in enumerate(header) if name}
    spelled = [name.lower() for name in header if name]

    def is_name(cells: pd.Series) -> pd.Series:
        return cells.astype("str").str.lstrip("# ").str.lower().isin(spelled)

    suspects = body[is_name(body[min(names, default=0)])]
    suspects = suspects[2 * sum(is_name(suspects[position]) for position in body) > len(names)]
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
    """Drop closing rows such as `Total` or, under years or dates, `10 yr average`."""
    label = body.tail(SAMPLE_LINES).dropna(axis=1, how="all").iloc[:, :1].squeeze(axis=1)
    if label.empty:
        return body
    label = label.fillna("").astype("str").str.lower()
    under_figures = label.map(is_figure).mean() > 0.5
    pattern = rf".*\b(?:{_SUMMARY})\b.*" if under_figures else rf"(?:{_SUMMARY}):?"
    is_total = label.str.fullmatch(pattern)
    closing = is_total[::-1].cummin()[::-1]
    if closing.all() or not closing.equals(is_total):  # it is one of the column's values
        return body
    return body.drop(label.index[closing])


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
    if full.hasnans:  # an extra cell pushes an empty one out of sight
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
