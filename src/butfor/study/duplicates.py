"""Refusing a table whose rows were copied. A coarse table's rows repeat too, but by chance."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from pandas.api.types import is_integer_dtype, is_object_dtype
from scipy.special import gammainccinv, gammaincinv

from butfor.arrays import Integers
from butfor.errors import ButforError
from butfor.study.events import Study
from butfor.tables.headers import column, header_key

# Chance does not repeat so long a stretch of rows, if so many of them differ.
STRETCH, VARIETY = 25, 12
_FEWEST_DISTINCT = 30
_TAIL = 1e-3  # of each of three counts, all of which must be off at once


def refuse_copies(table: pd.DataFrame, cases: pd.DataFrame, study: Study) -> None:
    """Copies would pass for evidence. Under an `id` they are refused as duplicate ids."""
    if study.id:
        return
    positions = cases["id"].astype(int).to_numpy() - 1  # without an `id`, a row's number is its id
    rows, settings = _codes(table, positions, study.condition.column)
    times = np.bincount(rows)
    if times.max() == 1:
        return
    if stretch := repeated_stretch(rows):
        first, again = positions[list(stretch)] + 1
        finding = f"From row {again:,} on, the table repeats itself from row {first:,}"
    elif (factor := np.gcd.reduce(times)) > 1 and len(times) >= _FEWEST_DISTINCT:
        finding = f"Every row appears {factor} times, or a multiple of that"
    elif (count := excess_count(times)) and not _are_trials(settings, cases["event"] > 0):
        finding = f"{(times == count).sum():,} rows appear exactly {count} times each"
    else:
        return
    raise ButforError(
        f"{finding}: {len(rows) - len(times):,} of {len(rows):,} rows repeat an earlier one, "
        "beyond what chance explains. Duplicates would pass for more evidence.\n"
        "Remove them, and check that `table` matches no copy of a file. If they are separate "
        "cases, name a column that tells them apart as `id`."
    )


def repeated_stretch(rows: Integers) -> tuple[int, int] | None:
    """Where a varied stretch of rows starts, and where it starts again."""
    starts = np.flatnonzero(np.diff(rows, prepend=-1))  # a row repeated at once counts once
    if len(starts) <= STRETCH:
        return None
    windows = sliding_window_view(rows[starts], STRETCH)
    keys = _hashes([pd.Series(part) for part in windows.T])
    again = np.flatnonzero(keys.duplicated())
    variety = 1 + np.count_nonzero(np.diff(np.sort(windows[again])), axis=1)
    if not len(again := again[variety >= VARIETY]):
        return None
    return int(starts[np.argmax(keys == keys[again[0]])]), int(starts[again[0]])


def excess_count(times: Integers) -> int | None:
    """A number of appearances k that too many rows have, given how often each row appears.

    However coarse and dependent the columns, independent rows make each count Poisson. The numbers
    n(k) of rows seen k times then expect k n(k)^2 <= (k + 1) n(k - 1) n(k + 1), by the
    Cauchy-Schwarz inequality. Copies make a peak, which breaks that.
    """
    n = np.append(np.bincount(times), 0)
    k = np.flatnonzero(n[2:]) + 2
    least = gammaincinv(n[k], _TAIL)  # the limits of a Poisson mean
    most_before, most_after = (gammainccinv(n[k + step] + 1, _TAIL) for step in (-1, 1))
    peaks = k[k * least**2 > (k + 1) * most_before * most_after]
    return int(peaks[0]) if len(peaks) else None


def _are_trials(settings: Integers, event: pd.Series) -> bool:
    """Whether rows alike in all else differ in outcome, as a day's four plots would."""
    is_mixed = event.groupby(settings).transform("nunique") > 1
    return bool(is_mixed[event].mean() > 0.5)


def _codes(table: pd.DataFrame, positions: Integers, outcome: str) -> tuple[Integers, Integers]:
    """A number for each distinct row: by all columns, and by all but the outcome's."""
    columns = [values for _, values in table.items() if not _is_row_number(values)]
    setting = _hashes([each for each in columns if header_key(each.name) != header_key(outcome)])
    whole = _hashes([setting, column(table, outcome)])
    return pd.factorize(whole.iloc[positions])[0], pd.factorize(setting.iloc[positions])[0]


def _hashes(columns: list[pd.Series]) -> pd.Series:
    # Parquet can hold lists, which have no hash.
    hashable = (each.astype("str") if is_object_dtype(each) else each for each in columns)
    frame = pd.DataFrame({n: each.array for n, each in enumerate(hashable)}, copy=False)
    return pd.util.hash_pandas_object(frame, index=False, categorize=False)


def _is_row_number(values: pd.Series) -> bool:
    """As pandas and R add when they save a table, and so also when they save its copies."""
    return is_integer_dtype(values) and bool(values.diff().iloc[1:].eq(1).all())
