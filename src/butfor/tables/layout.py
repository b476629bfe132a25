"""Where a table starts among a file's first rows, and whether it has a header."""

import re
from collections.abc import Sequence
from statistics import median_low

from butfor.errors import ButforError
from butfor.tables.headers import header_key

SAMPLE_LINES = 300

Rows = Sequence[Sequence[str]]

_FIGURE = re.compile(r"[-+]?\.?\d[-+\d.,:/ TZWeE]*[*#]?")  # a number, a date or a time
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
UNIT = r"[(\[].*[)\]]|-+"


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell.strip()))


def is_content(row: Sequence[str]) -> bool:
    return bool("".join(row).strip()) and not row[0].lstrip().startswith("#")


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
    keys = {cell: header_key(cell.lstrip("#")) for cell in set().union(*rows) if expect}
    return [len(expect.intersection(map(keys.get, row))) for row in rows]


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
        return any(cell.strip("#= ") and not re.fullmatch(UNIT, cell) for cell in rows[above])

    last, before = (*filter(has_words, reversed(range(n))), n, n)[:2]
    # Only the columns of measurements have units, so between spaces that row is shorter.
    is_units = len(rows[n]) / 2 < len(rows[last]) < len(rows[n]) and before == last - 1
    return before if is_units and _could_name(rows[before], rows[n]) else last


def _filled(row: Sequence[str]) -> int:
    return len([*filter(str.strip, row)])


def _first_full_row(rows: Rows) -> int:
    """The first row that is as wide and as full as the data: titles and notes are neither."""
    body = [n for n, row in enumerate(rows) if is_content(row)]
    width, usual = usual_width(rows), median_low(map(_filled, later_rows(rows)))
    most = max(_filled(rows[n]) for n in body)

    def is_full(n: int) -> bool:
        filled = _filled(rows[n])
        unnamed_index = filled > 1 and not rows[n][0].strip()
        is_heading = filled > 1 and len(set(filter(None, rows[n]))) == 1  # one name over several
        is_as_full = filled + unnamed_index >= usual and 2 * filled > most and not is_heading
        # Without a header, the first rows may have gaps. A title's figures have words below them.
        has_figures = filled > 1 and all(_is_data(rows, m) for m in body[body.index(n) :][:2])
        return has_figures or (is_as_full and len(rows[n]) >= min(width, most))

    def is_preface(n: int) -> bool:
        """A table of one row that describes the station, above an empty line and a header."""
        end = next((m for m in range(n, min(n + 3, len(rows) - 2)) if m not in body), None)
        return bool(end and end + 1 in body and _could_name(rows[end + 1], rows[end + 1]))

    return next((n for n in body if is_full(n) and not is_preface(n)), body[0])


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
