"""Tables by their content, whatever file or data frame held it."""

import hashlib
from collections.abc import Collection
from typing import Any

import joblib
import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from pandas.util import hash_pandas_object

from butfor.tables.headers import header_key

Sketch = dict[str, list[str]]

SKETCHED, RANKED = 32, 10_000
# How much of the smaller sketch two tables share before they count as one.
SHARED = {"columns": 0.75, "ranks": 0.75, "rows": 0.4}
MOST_NAMED = 60  # columns, in an MLflow tag of 8,000 characters


def storable(table: pd.DataFrame) -> pd.DataFrame:
    """Parquet takes neither mixed columns nor numbered ones."""
    table = table.rename(columns=str)
    return table.astype({name: "str" for name, kind in table.dtypes.items() if kind == "object"})


def content_hash(data: Any) -> str:
    """Any change to a table's values, to their order or to its columns' names changes this."""
    if not isinstance(data, pd.DataFrame):
        return str(joblib.hash(data, "sha1"))
    table = storable(data)
    names = repr([list(table.index.names), list(table)]).encode()
    return hashlib.sha256(names + hash_pandas_object(table).to_numpy().tobytes()).hexdigest()


def sketch(table: pd.DataFrame, *, placing: Collection[str]) -> Sketch:
    """The smallest hashes of whole columns, of their ranks, and of whole rows.

    They survive a change to some columns, to the units, and to some rows. Columns that only place
    a row count in the rows alone, since all daily tables share those.
    """
    skipped, columns, ranks = set(map(header_key, placing)), [], []
    for name, values in table.items():
        cells, first = _cells(values), values.iloc[:RANKED].reset_index(drop=True)
        if header_key(name) not in skipped and (cells != cells[:1]).any():
            columns.append(cells.sum())
            if is_numeric_dtype(first) and not first.dropna().is_monotonic_increasing:
                ranks.append(hash_pandas_object(first.rank()).sum())
    parts = {"columns": columns, "ranks": ranks, "rows": _rows(table)}
    smallest = {n: np.unique(np.array(h, np.uint64))[:SKETCHED] for n, h in parts.items()}
    names = [header_key(name)[:40] for name in table] if table.shape[1] <= MOST_NAMED else []
    return {part: [f"{h:x}" for h in hashes] for part, hashes in smallest.items()} | {
        "names": names
    }


def is_part(part: Sketch, table: pd.DataFrame) -> bool:
    """Are nearly all of its rows in `table`, under the columns that it has?"""
    kept = table[[name for name in table if header_key(name)[:40] in part["names"]]]
    rows = np.array([int(each, 16) for each in part["rows"]], np.uint64)
    return bool(len(rows) and np.isin(rows, _rows(kept)).mean() >= 0.9)


def are_alike(one: Sketch, other: Sketch) -> bool:
    pairs = {part: (set(one.get(part, [])), set(other.get(part, []))) for part in SHARED}
    return any(len(a & b) > SHARED[part] * min(len(a), len(b)) for part, (a, b) in pairs.items())


def _rows(table: pd.DataFrame) -> Any:
    return sum((_cells(values) for _, values in table.items()), np.zeros(len(table), np.uint64))


def _cells(values: pd.Series) -> Any:
    if is_numeric_dtype(values):
        plain = values.astype("float32")
    else:
        plain = values.astype("str").str.strip().str.casefold().fillna("")
    return hash_pandas_object(plain, index=False).to_numpy()
