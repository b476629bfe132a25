"""The wording that refusals share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

import numpy as np
import pandas as pd

from butfor.errors import ButforError


def shown(value: object) -> str:
    """A user's value, short enough for one line and with control characters escaped."""
    if isinstance(value, float | np.floating):
        return f"{value:.7g}"
    if isinstance(value, int | np.integer):
        return str(value)
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(values: Iterable[object], *, most: int = 5) -> str:
    """The first few values, and how many more there are."""
    items = list(values)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(shown, items[:most])) + more


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the most similar known name, or else lists them."""
    spellings = {option.casefold(): option for option in known}
    close = get_close_matches(name.casefold(), spellings, n=1)
    if close:
        return f"Did you mean {shown(spellings[close[0]])}?"
    return f"There are: {listed(spellings.values(), most=30)}."


def refuse_cells(values: pd.Series, bad: pd.Series, why: str) -> None:
    """Raise for the first bad cell, if any. The index counts the table's data rows from 0."""
    rows = np.flatnonzero(bad)
    if len(rows):
        others = f" (and {len(rows) - 1:,} more)" if len(rows) > 1 else ""
        cell = "a blank" if values.isna().iloc[rows[0]] else shown(values.iloc[rows[0]])
        raise ButforError(
            f"Column {shown(values.name)}, row {values.index[rows[0]] + 1}{others}: {cell} {why}"
        )


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Say which file or world the refusals raised inside concern."""
    try:
        yield
    except ButforError as error:
        if str(error).startswith(f"{subject}: "):
            raise
        raise ButforError(f"{subject}: {error}") from None
