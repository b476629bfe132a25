"""Tidy tables: choosing their rows, stacking them, and turning them into records."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

Frames = Mapping[str, pd.DataFrame]
"""Tables by name."""


def where(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows that have these values."""
    for column, value in values.items():
        table = table[table[column] == value]
    return table


def stacked_by(tables: Mapping[Any, pd.DataFrame], *keys: str) -> pd.DataFrame:
    """One table, whose first columns say which of these each row is from."""
    return pd.concat(tables, names=keys).reset_index(list(keys)).reset_index(drop=True)


def keyed(table: pd.DataFrame, key: str) -> dict[str, dict[str, Any]]:
    """Each row as a record, under its value of one column."""
    return dict(table.set_index(key).to_dict("index")) if len(table) else {}
