"""Reading one table from delimited text, gzip, Parquet or Excel."""

import csv
import gzip
import zlib
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path
from statistics import median_low, mode
from typing import Literal
from zipfile import BadZipFile

import pandas as pd
from pyarrow import parquet

from butfor.errors import ButforError
from butfor.messages import about, listed, nearest, shown
from butfor.schema import Schema, Text
from butfor.tables.decimals import type_numbers
from butfor.tables.headers import header_key
from butfor.tables.limits import MAX_ROWS, check_size

_SEPARATORS = ("\t", ";", ",", "|")
_SAMPLE_LINES = 300

Rows = Sequence[Sequence[str]]


class ReadOptions(Schema):
    """What a file cannot always tell about itself."""

    decimal: Literal[".", ","] | None = None
    encoding: Text = "utf-8-sig"
    sheet: Text | None = None


def read_table(
    path: Path, *, options: ReadOptions | None = None, expect: Collection[str] = ()
) -> pd.DataFrame:
    """A file's table, without what stands above its header and without empty rows.

    Columns of numbers are typed. Dates, labels and codes such as 007 stay as the file has them.
    `expect` names columns that the header may hold, which tells it from a title of the same shape.
    """
    options = options or ReadOptions()
    with about(path.name):
        try:
            table = _read(path, options, set(map(header_key, expect)))
        except UnicodeError:
            raise ButforError(
                f"The text is not {options.encoding.removesuffix('-sig')}. Save it as UTF-8, or "
                "name its encoding, as in `read: {encoding: cp1252}`."
            ) from None
        except (OSError, EOFError, LookupError, ValueError, BadZipFile, csv.Error, zlib.error) as e:
            raise ButforError(f"Cannot be read as a table: {str(e).strip()}") from None
        if table.empty:
            raise ButforError("The table has no rows.")
        return table


def _read(path: Path, options: ReadOptions, expect: set[str]) -> pd.DataFrame:
    match path.suffix.lower():
        case ".parquet" | ".pq":
            return _read_parquet(path)
        case ".xlsx" | ".xlsm":
            return _read_excel(path, options, expect)
        case ".xls" | ".ods" | ".zip" | ".nc":
            raise ButforError("This format is not read. Save the table as CSV, Parquet or .xlsx.")
    return _read_text(path, options, expect)


def _read_parquet(path: Path) -> pd.DataFrame:
    metadata = parquet.read_metadata(path)
    check_size(rows=metadata.num_rows, columns=metadata.num_columns)
    table = pd.read_parquet(path)
    return table.reset_index(drop=not any(table.index.names) or table.index.name in table)


def _read_excel(path: Path, options: ReadOptions, expect: set[str]) -> pd.DataFrame:
    with pd.ExcelFile(path, engine="openpyxl") as book:
        names = [name for name in book.sheet_names if not pd.read_excel(book, name, nrows=50).empty]
        if options.sheet and options.sheet not in names:
            raise ButforError(f"No sheet {shown(options.sheet)}. {nearest(options.sheet, names)}")
        if not options.sheet and len(names) > 1:
            raise ButforError(f"Choose among {listed(names)} with `read: {{sheet: NAME}}`.")
        sheet = options.sheet or next(iter(names), 0)
        cells = pd.read_excel(
            book, sheet, header=None, dtype=object, keep_default_na=False, na_values=[""]
        )
    check_size(columns=cells.shape[1])
    sample = cells.head(_SAMPLE_LINES).fillna("").astype(str).to_numpy().tolist()
    table = _under_header(cells.iloc[_header_row(sample, expect) :])
    return type_numbers(table, decimal=options.decimal, usual=".")


def _read_text(path: Path, options: ReadOptions, expect: set[str]) -> pd.DataFrame:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding=options.encoding) as file:
        lines = list(islice(file, _SAMPLE_LINES))
        check_size(rows=len(lines) - 1 + sum(1 for _ in islice(file, MAX_ROWS)))
        separator = max(_SEPARATORS, key=lambda each: _fitness(_split(lines, each), expect))
        sample = _split(lines, separator)
        start = _header_row(sample, expect)
        width = max(map(len, sample[start:]))
        check_size(columns=width)
        file.seek(0)
        for _ in range(start):
            file.readline()
        cells = pd.read_csv(
            file,
            sep=separator,
            names=range(width),
            dtype="str",
            na_filter=False,
            skipinitialspace=True,
        )
    # Spreadsheets write semicolons where the comma is the decimal mark.
    usual = None if separator == ";" else "."
    return type_numbers(_under_header(cells), decimal=options.decimal, usual=usual)


def _split(lines: list[str], separator: str) -> list[list[str]]:
    """Each line on its own, so that a stray quote in a title cannot swallow the header."""
    return [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]


def _fitness(rows: Rows, expect: set[str]) -> tuple[int, bool, int]:
    """The right separator reveals the header, and splits nearly every line into as many cells."""
    widths = [len(row) for row in rows if _is_content(row)] or [0]
    width = mode(widths)
    return max(_matches(rows, expect), default=0), width > 1, widths.count(width)


def _matches(rows: Rows, expect: set[str]) -> list[int]:
    """How many of the expected names each row holds."""
    return [len(expect & {header_key(cell.lstrip("#")) for cell in row}) for row in rows if expect]


def _is_content(row: Sequence[str]) -> bool:
    return any(cell.strip() for cell in row) and not row[0].lstrip().startswith("#")


def _header_row(rows: Rows, expect: set[str]) -> int:
    """The row with most of the expected names, unless its shape alone finds one as good."""
    by_shape, matches = _first_full_row(rows), _matches(rows, expect)
    if not matches or matches[by_shape] == max(matches):
        return by_shape
    return matches.index(max(matches))


def _first_full_row(rows: Rows) -> int:
    """The first row that is as wide and as full as the data: titles and notes are neither."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    body = [n for n, row in enumerate(rows) if _is_content(row)]
    if not body:
        raise ButforError(f"There are no rows in the first {_SAMPLE_LINES} lines.")
    width = median_low(len(rows[n]) for n in body[len(body) // 2 :])
    usual = median_low(filled[n] for n in body[len(body) // 2 :])
    most = max(filled[n] for n in body)

    def is_header(n: int) -> bool:
        unnamed_index = filled[n] > 1 and not rows[n][0].strip()
        is_full = filled[n] + unnamed_index >= usual and 2 * filled[n] > most
        return is_full and len(rows[n]) >= min(width, most)

    first = next(filter(is_header, body), body[0])
    # A header may itself start with #. The row below it then holds numbers, as headers do not.
    commented = first > 0 and len(rows[first - 1]) == len(rows[first]) and is_header(first - 1)
    has_number = any(cell.strip().replace(".", "").isdigit() for cell in rows[first])
    return first - 1 if commented and has_number else first


def _under_header(cells: pd.DataFrame) -> pd.DataFrame:
    """Name the columns by the first row, and drop empty rows, comments and repeated headers."""
    header = [" ".join(str(cell).split()) for cell in cells.iloc[0].fillna("")]
    body = cells.iloc[1:].apply(_tidy) if len(cells) > 1 else cells.iloc[1:].astype("str")
    first = body.iloc[:, 0].astype("str")
    is_comment = first.str.startswith("#") & (2 * body.count(axis=1) <= body.shape[1])
    is_header = body.eq(header).sum(axis=1) == sum(map(bool, header))
    body = _without_notes(body[body.notna().any(axis=1) & ~is_comment & ~is_header])
    header[0] = header[0].lstrip("# ") or header[0]
    columns: dict[str, pd.Series] = {}
    for position, name in enumerate(header):
        values = body.iloc[:, position]
        if name in columns and not values.equals(columns[name]):
            raise ButforError(f"Two different columns are both named {shown(name)}. Rename one.")
        if values.count() and not any(header[position:]):
            raise ButforError(
                f"Row {values.first_valid_index() + 1} has more cells than the header has names. "
                "Name every column, and put quotes around values that hold the separator."
            )
        if name or values.count():
            columns[name or f"column_{position + 1}"] = values
    return pd.DataFrame(columns)


def _without_notes(body: pd.DataFrame) -> pd.DataFrame:
    """Drop a row of units in brackets under the header, and notes under the last row."""
    if len(body) and body.iloc[0].dropna().astype("str").str.fullmatch(r"[(\[].*[)\]]|-+").all():
        body = body.iloc[1:]
    if body.shape[1] > 2:
        body = body[body.iloc[:, 1:].notna().any(axis=1)[::-1].cummax()[::-1]]
    return body.reset_index(drop=True)


def _tidy(cells: pd.Series) -> pd.Series:
    """Leave a typed column alone. Make any other one text, without stray spaces."""
    cells = cells.infer_objects()
    if cells.dtype not in ("object", "str"):
        return cells
    text = cells.astype("str").str.strip()
    return text.mask(text == "")


def stack_tables(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Several files' rows as one table, with columns matched by name."""
    (first_name, first), *others = tables.items()
    if not others:
        return first
    check_size(rows=sum(map(len, tables.values())))
    spellings = {header_key(name): name for name in first}
    matched = [first]
    for name, table in others:
        table = table.rename(columns=lambda header: spellings.get(header_key(header), header))
        if table.columns.has_duplicates:
            raise ButforError(f"{name} has two columns for one of {first_name}'s. Rename one.")
        matched.append(table)
    stacked = pd.concat(matched, ignore_index=True)
    return stacked.astype({name: "str" for name in stacked if stacked[name].dtype == object})
