"""Finding a column by name, whatever its letter case or spacing."""

import re

import pandas as pd

from butfor.errors import ButforError
from butfor.messages import listed, nearest, shown


def header_key(name: object) -> str:
    """What two spellings of one header share: `Wind Speed` is `wind_speed`."""
    return re.sub(r"[\s_]+", "_", str(name).strip().casefold())


def has_column(table: pd.DataFrame, name: str) -> bool:
    return header_key(name) in map(header_key, table.columns)


def column(table: pd.DataFrame, name: str) -> pd.Series:
    """The one column that answers to a name, under that name. An exact spelling wins."""
    headers = list(table.columns)
    found = [n for n, header in enumerate(headers) if header == name] or [
        n for n, header in enumerate(headers) if header_key(header) == header_key(name)
    ]
    if not found:
        raise ButforError(
            f"The table has no column {shown(name)}. {nearest(name, map(str, headers))}"
        )
    if len(found) > 1:
        raise ButforError(
            f"The table has {len(found)} columns that could be {shown(name)}: "
            f"{listed(headers[n] for n in found)}. Rename all but one."
        )
    return table.iloc[:, found[0]].rename(name)
