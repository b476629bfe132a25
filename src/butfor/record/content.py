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

SKETCHED = 32
# How much of the smaller sketch two tables share before they count as one.
SHARED = {"columns": 0.75, "rows": 0.4}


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
    """The smallest hashes of whole columns and of whole rows. Names and order do not count.

    The first survive a change to some columns, and the second a change to some rows. Columns
    that only place a row are not among the first, since all daily tables share those.
    """
    rows, columns, skipped = np.zeros(len(table), np.uint64), [], set(map(header_key, placing))
    for name, values in table.items():
        cells = hash_pandas_object(_plain(values), index=False).to_numpy()
        rows += cells
        if header_key(name) not in skipped and (cells != cells[:1]).any():
            columns.append(cells.sum())
    parts = {"columns": np.array(columns, np.uint64), "rows": rows}
    return {
        part: [f"{h:x}" for h in np.unique(hashes)[:SKETCHED]] for part, hashes in parts.items()
    }


def are_alike(one: Sketch, other: Sketch) -> bool:
    pairs = {part: (set(one.get(part, [])), set(other.get(part, []))) for part in SHARED}
    return any(len(a & b) > SHARED[part] * min(len(a), len(b)) for part, (a, b) in pairs.items())


def _plain(values: pd.Series) -> pd.Series:
    if is_numeric_dtype(values):
        return values.astype("float32")
    return values.astype("str").str.strip().str.casefold().fillna("")
