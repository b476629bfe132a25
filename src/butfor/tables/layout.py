"""Where a table lies among a file's rows: its header, and the titles, notes and totals around it.

`cells` are a file's rows by line number. An empty cell is "", and one that its line lacks is NaN.
"""

import re
from collections.abc import Sequence
from statistics import median_low

import pandas as pd

from butfor.errors import ButforError
from butfor.messages import shown
from butfor.tables.headers import header_key

SAMPLE_LINES = 300

Rows = Sequence[Sequence[str]]

_FIGURE = re.compile(r"[-+]?\.?\d[-+\d.,:/ TZeE]*")  # a number, a date or a time
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_UNIT = r"[(\[].*[)\]]|-+"
_SUMMARY = r"(?:grand )?totals?|sum|averages?|avg|mean|median"
_PROSE = r"\*|.*[^\W\d]{2}.*[ :]"


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell.strip()))


def is_content(row: Sequence[str]) -> bool:
    return any(cell.strip() for cell in row) and not row[0].lstrip().startswith("#")


def later_rows(rows: Rows) -> Rows:
    """The second half of those with content, which titles do not reach."""
    body = list(filter(is_content, rows))
    if not body:
        raise ButforError(f"There are no rows in the first {SAMPLE_LINES} lines.")
    return body[len(body) // 2 :]


def usual_width(rows: Rows) -> int:
    return median_low(map(len, later_rows(rows)))


def matches(rows: Rows, expect: set[str]) -> list[int]:
    """How many of the expected names each row holds."""
    keys = ({header_key(cell.lstrip("#")) for cell in row if expect} for row in rows)
    return [len(expect & each) for each in keys]


def find_top(rows: Rows, expect: set[str], *, spaced: bool = False) -> tuple[int, bool]:
    """The table's first row, and whether it is a header.

    It is the row with most of the expected names, unless shape alone finds one as good.
    """
    top, has_header = _first_spaced_row(rows) if spaced else _first_full_row(rows), True
    if _is_data(rows, top) or (spaced and any(map(is_figure, rows[top]))):
        above = _row_above(rows, top)
        has_header = _could_name(rows[above], rows[top])
        top = above if has_header else top
    elif top and _could_name(rows[top - 1], rows[top]) and any(map(is_figure, rows[top])):
        top -= 1  # a header that starts with #
    found = matches(rows, set() if spaced else expect)  # split at spaces, any title holds names
    return (top, has_header) if found[top] == max(found) else (found.index(max(found)), True)


def _row_above(rows: Rows, n: int) -> int:
    """Past empty lines, rules and units. The row itself if there is none."""

    def has_words(above: int) -> bool:
        return any(cell.strip("#= ") and not re.fullmatch(_UNIT, cell) for cell in rows[above])

    return next(filter(has_words, reversed(range(n))), n)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _first_full_row(rows: Rows) -> int:
    """The first row that is as wide and as full as the data: titles and notes are neither."""
    body = [n for n, row in enumerate(rows) if is_content(row)]
    width, usual = usual_width(rows), median_low(map(_filled, later_rows(rows)))
    most = max(_filled(rows[n]) for n in body)

    def is_full(n: int) -> bool:
        filled = _filled(rows[n])
        unnamed_index = filled > 1 and not rows[n][0].strip()
        is_as_full = filled + unnamed_index >= usual and 2 * filled > most
        # Without a header, the first rows may have gaps. A title's figures have words below them.
        has_figures = filled > 1 and all(_is_data(rows, m) for m in body[body.index(n) :][:2])
        return has_figures or (is_as_full and len(rows[n]) >= min(width, most))

    return next(filter(is_full, body), body[0])


def _first_spaced_row(rows: Rows) -> int:
    """The first row of values, since a sentence can have as many words as the table has columns."""
    body = [n for n, row in enumerate(rows) if is_content(row)]
    width = usual_width(rows)

    def has_values(n: int) -> bool:
        figures = sum(map(is_figure, rows[n]))
        return 2 * figures > len(rows[n]) or (figures > 0 and len(rows[n]) == width)

    candidates = list(filter(has_values, body)) or body
    for n in candidates:  # a title's last line may look like values, but the header follows it
        if _could_name(rows[_row_above(rows, n)], rows[n]):
            return n
        if _is_data(rows, n):
            break
    return candidates[0]


def _is_data(rows: Rows, n: int) -> bool:
    """Whether it starts with a day, or holds only gaps, figures, codes and values that recur."""

    def is_value(position: int, cell: str) -> bool:
        below = (row[position : position + 1] for row in rows[n + 1 :] if row != rows[n])
        is_gap = position > 0 and not cell.strip()
        return is_gap or is_figure(cell) or bool(re.search(r"\d{5}", cell)) or [cell] in below

    if rows[n] and _DAY.fullmatch(rows[n][0].strip()):
        return True
    return any(map(is_figure, rows[n])) and all(is_value(*each) for each in enumerate(rows[n]))


def _could_name(names: Sequence[str], values: Sequence[str]) -> bool:
    words = [name for name in names if name.strip("# ")]
    is_worded = all(re.match(r"[^(\[]*[^\W\d]", word) and not is_figure(word) for word in words)
    return len(names) == len(values) and 2 * len(words) > len(values) and is_worded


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
    if len(body) and body.iloc[0].dropna().astype("str").str.fullmatch(_UNIT).all():
        return body.iloc[1:]
    return body


def _repeats_header(body: pd.DataFrame, header: list[str]) -> pd.Series:
    names = {position: header_key(name) for position, name in enumerate(header) if name}
    probe = body[min(names, default=0)].astype("str").str.lstrip("# ").str.lower()
    suspects = body[probe.isin([name.lower() for name in header if name])]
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
    # A label that also stands higher up is one of the column's values.
    return (
        body if closing.all() or not closing.equals(is_total) else body.drop(label.index[closing])
    )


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
