"""A column of counts as agencies publish it: with small ones suppressed, and totals among them."""

import pandas as pd
from pandas.api.types import is_float_dtype

from butfor.errors import ButforError
from butfor.messages import shown
from butfor.study.columns import declared
from butfor.study.table import TableStudy
from butfor.tables.headers import column
from butfor.tables.limits import MAX_LEVELS
from butfor.tables.values import SUPPRESSED, labels, numbers

A_TOTAL = "a total of other rows"
_TOTAL = r"(?:grand |sub-?)?totals?\b.*|all\b.*|both.*|overall|insgesamt|ensemble|t|_t"
_MOST_SUPPRESSED = 0.01  # of the rows
_FEWEST = 10  # rows or times, for a pattern in them to be no accident
_NO_GAPS = (
    "They are small counts, not gaps: without them only the high ones remain, and the effect of "
    "the weather is understated. Ask for a coarser table, by week or for a larger area or fewer "
    "groups, or leave out whole groups with `where`."
)


def read_counts(table: pd.DataFrame, name: str, study: TableStudy) -> pd.Series:
    """The counts in the rows that a study keeps. A rare suppressed one is the most it could be."""
    is_hidden = labels(column(table, name)).str.fullmatch(SUPPRESSED)
    if is_hidden.mean() > _MOST_SUPPRESSED:
        raise ButforError(
            f"Column {shown(name)} has {is_hidden.sum():,} suppressed counts. {_NO_GAPS}"
        )
    counts = numbers(declared(table, name, study).mask(is_hidden)).astype("float64")
    least = counts[counts > 0].min()
    # However they were marked or removed, the counts then stop short where they are still common.
    lowest, above = (counts == least).sum(), (counts == least + 1).sum()
    if least >= 3 and above >= _FEWEST and min(lowest, lowest**2 / above) >= 2 * _FEWEST:
        raise ButforError(
            f"Column {shown(name)} is {least:g} in {lowest:,} rows but never {least - 1:g}, so "
            f"lower counts were suppressed. {_NO_GAPS}"
        )
    return counts.mask(is_hidden, least - 1)


def is_total(table: pd.DataFrame, amounts: pd.Series, times: pd.DataFrame) -> pd.Series:
    """The rows of a level, such as `all ages`, whose amount at each time is that of the others.

    One that is called a total may be more, since it also has the cases of no known level.
    """
    found = pd.Series(False, table.index)
    time = times.groupby(list(times), dropna=False).ngroup()
    if time.is_unique:
        return found
    for name, cells in table.items():
        if is_float_dtype(cells) or not 2 <= cells.nunique(dropna=False) <= MAX_LEVELS:
            continue
        levels = labels(cells).fillna("")
        for level in _totals_among(levels[~found], amounts[~found], time[~found], str(name)):
            found |= levels == level
    return found


def _totals_among(levels: pd.Series, amounts: pd.Series, time: pd.Series, name: str) -> pd.Index:
    own = amounts.groupby([time.rename("time"), levels.rename("level")]).agg(["sum", "size"])
    others = own.groupby("time").transform("sum") - own
    is_shared = (own["sum"] > 0) & (others["size"] > 1)
    multiple = (others["sum"] / own["sum"])[is_shared]
    is_named = multiple.index.get_level_values("level").str.fullmatch(_TOTAL)

    def usually(holds: pd.Series) -> pd.Index:
        by_level = holds.groupby("level").agg(["mean", "size"])
        is_common = by_level["size"] >= max(_FEWEST, own[is_shared].index.unique("time").size / 2)
        return by_level.index[is_common & (by_level["mean"] >= 0.9)]

    is_exact = (multiple.round() - multiple).abs() < 1e-6
    for level in usually(is_exact & (multiple > 1.5) & (own["sum"][is_shared] > _FEWEST)):
        raise ButforError(
            f"In column {shown(name)}, the other rows add up to {shown(level)} several times over, "
            "so the table holds areas or groups within others. Keep one kind with `where`."
        )
    is_sum = is_exact & multiple.between(0.5, 1.5) & (own["sum"][is_shared] > 1)
    return usually(is_sum).union(usually((multiple <= 1.05) & is_named))
