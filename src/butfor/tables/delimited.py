"""Text whose columns are separated by commas, semicolons, tabs, bars or spaces."""

import csv
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice, zip_longest
from statistics import mode
from typing import Any, TextIO

import pandas as pd

from butfor.errors import ButforError
from butfor.memory import uncollected
from butfor.tables.body import table_of
from butfor.tables.decimals import type_numbers
from butfor.tables.layout import (
    SAMPLE_LINES,
    Rows,
    find_top,
    is_content,
    later_rows,
    matches,
    usual_width,
)
from butfor.tables.limits import MAX_ROWS, check_size
from butfor.tables.stations import from_station_layout, without_failed

_SEPARATORS = ("\t", ";", ",", "|")
_SPACE = " "
_ROWS_AT_ONCE = 20_000


@uncollected()
def read_delimited(file: TextIO, *, decimal: str | None, expect: set[str]) -> pd.DataFrame:
    lines = list(islice(file, SAMPLE_LINES))
    check_size(rows=len(lines) - 1 + sum(1 for _ in islice(file, MAX_ROWS)))
    separator = _separator(lines, expect)
    sample, spaced = _split(lines, separator), separator == _SPACE
    top, has_header = find_top(sample, expect, spaced=spaced)
    file.seek(0)
    rows = _numbered_rows(file, separator, top=top, width=usual_width(sample))
    parts = []
    while part := dict(islice(rows, _ROWS_AT_ONCE)):
        check_size(columns=max(map(len, part.values())))
        columns = dict(enumerate(zip_longest(*part.values())))
        parts.append(pd.DataFrame(columns, index=list(part), dtype="str"))
    table = table_of(pd.concat(parts), has_header=has_header, spaced=spaced)
    # Spreadsheets write semicolons where the comma is the decimal mark.
    table = type_numbers(table, decimal=decimal, usual=None if separator == ";" else ".")
    return without_failed(table) if has_header else from_station_layout(table)


def _separator(lines: list[str], expect: set[str]) -> str:
    """The one that reveals the header, and splits nearly every line into as many cells."""

    @cache
    def fitness(separator: str) -> tuple[int, bool, int]:
        rows = _split(lines, separator)
        width = mode(map(len, later_rows(rows))) if any(map(is_content, rows)) else 0
        even = sum(len(row) == width for row in filter(is_content, rows))
        return max(matches(rows, expect), default=0), width > 1, even

    best = max(_SEPARATORS, key=fitness)
    names, splits, _ = fitness(best)
    if names or not fitness(_SPACE)[1]:
        return best
    if not splits:
        return _SPACE
    # Decimal commas, or tabs among the spaces, split the rows but not their header.
    ours, spaced = (
        find_top(_split(lines, s), set(), spaced=s == _SPACE)[1] for s in (best, _SPACE)
    )
    return _SPACE if spaced and not ours and best in ",\t" else best


def _reader(lines: Iterable[str], separator: str) -> Any:
    if separator == _SPACE:
        lines = (" ".join(line.split()).replace("# ", "#", 1) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split(lines: list[str], separator: str) -> Rows:
    """Each line on its own, so that a stray quote in a title cannot swallow the header."""
    return [next(_reader([line], separator), []) for line in lines]


def _numbered_rows(
    file: TextIO, separator: str, *, top: int, width: int
) -> Iterator[tuple[int, list[str]]]:
    """The rows from `top` on, each with the line on which it starts."""
    reader, line = _reader(islice(file, top, None), separator), top + 1
    try:
        for row in reader:
            if top + reader.line_num > line and _holds_rows(row, separator, width):
                raise csv.Error
            if row:
                yield line, row
            line = top + reader.line_num + 1
    except csv.Error:  # a cell past the reader's limit has the same cause
        raise ButforError(
            f'Line {line} has a quote (") that opens a cell and swallows the rows below. Remove '
            "it or, if it is a ditto mark, write out the value."
        ) from None


def _holds_rows(row: list[str], separator: str, width: int) -> bool:
    """Whether a row's lines are rows themselves, and not one cell's paragraphs."""
    lines = filter(str.strip, separator.join(row).split("\n"))
    is_row = [line.count(separator) >= width - 1 for line in lines]
    return separator == _SPACE or 2 * sum(is_row) > len(is_row)
