"""Reading one table from delimited text, gzip, Parquet, Excel or GHCN-Daily."""

import csv
import gzip
import json
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile

import pandas as pd
from pyarrow import parquet

from butfor.errors import ButforError
from butfor.messages import about
from butfor.schema import Schema, Text
from butfor.tables.delimited import read_delimited
from butfor.tables.headers import header_key
from butfor.tables.limits import check_size
from butfor.tables.stations import read_dly
from butfor.tables.workbooks import read_sheet, sheet_names

_WORKBOOKS = (".xlsx", ".xlsm")
_NOT_READ = ".xls .ods .zip .nc .json .geojson .html .htm .xml .pdf .shp .dbf .sqlite .gpkg .rds"
_FILES = "rows_by_file"


class ReadOptions(Schema):
    """What a file cannot always tell about itself."""

    decimal: Literal[".", ","] | None = None
    """The decimal mark."""
    encoding: Text = "utf-8-sig"
    """Of a text file, such as `cp1252`."""
    sheet: Text | None = None
    """Of a workbook that has several."""


def read_table(
    path: Path, *, options: ReadOptions | None = None, expect: Collection[str] = ()
) -> pd.DataFrame:
    """A file's table, without what stands above its header and without empty rows.

    Columns of numbers are typed. Dates, labels and codes such as 007 stay as the file has them.
    `expect` names columns that the header may hold, which tells it from a title of the same shape.
    """
    options = options or ReadOptions()
    with _reading(path, options):
        table = _read(path, options, set(map(header_key, expect)))
        if table.empty:
            raise ButforError("The table has no rows.")
        return table


def sheets_of(path: Path) -> list[str]:
    """The sheets that could hold a table. Only a workbook has any."""
    with _reading(path, ReadOptions()):
        return sheet_names(path) if path.suffix.lower() in _WORKBOOKS else []


@contextmanager
def _reading(path: Path, options: ReadOptions) -> Iterator[None]:
    with about(path.name):
        try:
            yield
        except UnicodeError:
            raise ButforError(
                f"The text is not {options.encoding.removesuffix('-sig')}. Save it as UTF-8, or "
                "name its encoding, as in `read: {encoding: cp1252}`."
            ) from None
        except (OSError, EOFError, LookupError, ValueError, BadZipFile, csv.Error, zlib.error) as e:
            raise ButforError(f"Cannot be read as a table: {str(e).strip()}") from None


def _read(path: Path, options: ReadOptions, expect: set[str]) -> pd.DataFrame:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".parquet", ".pq"):
        return _read_parquet(path)
    if suffix in _WORKBOOKS:
        return read_sheet(path, sheet=options.sheet, decimal=options.decimal, expect=expect)
    if suffix in _NOT_READ.split():
        raise ButforError(f"A {suffix} file is not read. Save the table as CSV, Parquet or .xlsx.")
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding=options.encoding) as file:
        if suffix == ".dly":
            return read_dly(file)
        return read_delimited(file, decimal=options.decimal, expect=expect)


def _read_parquet(path: Path) -> pd.DataFrame:
    metadata = parquet.read_metadata(path)
    check_size(rows=metadata.num_rows, columns=metadata.num_columns)
    table = pd.read_parquet(path, pre_buffer=False)  # or the whole file is held beside it
    return table.reset_index(drop=not any(table.index.names) or table.index.name in table)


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
    stacked = stacked.astype({name: "str" for name in stacked if stacked[name].dtype == object})
    stacked.attrs[_FILES] = json.dumps({name: len(table) for name, table in tables.items()})
    return stacked


def file_of_rows(table: pd.DataFrame) -> pd.Series:
    """The file that each row of a stacked table came from. Gaps for any other table."""
    rows = pd.Series(json.loads(table.attrs.get(_FILES, "{}")), dtype=int)
    return pd.Series(rows.index.repeat(rows), dtype="str").reindex(table.index)
