"""The rows that a study singles out: each level of its `by` columns, and its `focus`."""

import pandas as pd

from butfor.errors import ButforError
from butfor.messages import nearest, shown
from butfor.study.columns import categories, declared
from butfor.study.events import Study
from butfor.tables.headers import has_column
from butfor.tables.values import labels, texts

MOST_LEVELS = 30
BLANK = "(blank)"
# By their months, so that the names hold in both hemispheres.
SEASONS = ["Dec-Feb", "Mar-May", "Jun-Aug", "Sep-Nov"]


def level_column(name: str) -> str:
    """Where the cases keep their level of a `by` column."""
    return f"by {name}"


def levels_of(table: pd.DataFrame, times: pd.DataFrame, study: Study) -> dict[str, pd.Series]:
    """For the rows of `times`. `season`, `month` and `year` need no column of the table."""
    implied = {
        "season": (times["month"] // 3 % 4).map(dict(enumerate(SEASONS))),
        "month": times["month"].astype("Int64"),
        "year": times["year"].astype("Int64"),
    }
    found = {}
    for name in study.by:
        if name in implied and not has_column(table, name):
            levels = implied[name].astype("str")
        else:
            levels = as_written(declared(table, name, study), study)[times.index]
        if not 2 <= (count := levels.nunique()) <= MOST_LEVELS:
            raise ButforError(
                f"`by` names {shown(name)}, which takes {count:,} different values in the rows "
                f"used. It needs 2 to {MOST_LEVELS} levels."
            )
        found[level_column(name)] = levels.fillna(BLANK)
    return found


def as_written(values: pd.Series, study: Study) -> pd.Series:
    """Levels that differ only in case are one, which keeps one of its own spellings."""
    merged = pd.Series([*study.merge.get(values.name, {}).values()], dtype="str")
    written = pd.concat([texts(values), merged], ignore_index=True).drop_duplicates()
    levels = categories(values, study)
    return levels.map(written.groupby(labels(written)).min()).fillna(levels).astype("str")


def rows_named(rows: pd.DataFrame, identifier: str) -> pd.DataFrame:
    """Those with this `id`, in any case."""
    named = rows[rows["id"].str.casefold() == identifier.strip().casefold()]
    if named.empty:
        ids = list(rows.loc[rows["event"] > 0, "id"].unique())
        raise ButforError(
            f"No row in use has the id {shown(identifier)}; it may be among those left out.\n"
            f"{nearest(identifier, ids)}"
        )
    return named
