"""Blocks of years, which are the folds of every cross-fit, and the groups of dependent rows."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from butfor.arrays import Integers
from butfor.errors import ButforError
from butfor.learning.encoding import numeric_columns
from butfor.study.observations import CASES

# One block is held out, one validates, and one is left to train on.
FEWEST_BLOCKS = 3


@dataclass(frozen=True)
class Folds:
    blocks: Annotated[pd.DataFrame, "block rows events"]
    cases: Annotated[pd.DataFrame, CASES, "block"]
    concentrated_levels: Annotated[pd.DataFrame, "column level block rows share"]
    """Levels of a category that belong mostly to one block."""


def make_folds(cases: pd.DataFrame, predictors: pd.DataFrame, *, block_years: int) -> Folds:
    block = keep_clusters_whole(year_blocks(cases["year"], block_years), clusters_of(cases))
    blocks = cases["event"].groupby(block).agg(rows="size", events="sum").reset_index()
    _check_enough(blocks, block_years, are_flags=cases["event"].dtype == bool)
    return Folds(blocks, cases.assign(block=block), concentrated_levels(predictors, block))


def names_clusters(cases: pd.DataFrame) -> bool:
    """A `cluster` that gives every row its own value says no more than none does."""
    return not cases["cluster"].is_unique


def clusters_of(cases: pd.DataFrame) -> pd.Series:
    """The study's clusters, or else the days."""
    if names_clusters(cases):
        return cases["cluster"]
    return pd.Series(periods_of(cases)["day"], index=cases.index)


def periods_of(cases: pd.DataFrame) -> dict[str, Integers]:
    """Codes for the rows that share a day, a week and a year, whatever their clusters.

    A row without a date has a day of its own, and its month, if it has one, for a week.
    """
    day, alone = day_numbers(cases), -0.5 - pd.Series(np.arange(len(cases)), index=cases.index)
    month = 12 * cases["year"] + cases["month"].astype(float) + 0.25
    periods = {
        "day": day.fillna(alone),
        "week": (day // 7).fillna(month).fillna(alone),
        "year": cases["year"],
    }
    return {name: pd.factorize(period)[0] for name, period in periods.items()}


def day_numbers(cases: pd.DataFrame) -> pd.Series:
    """Days since a Monday, and NaN for a row without a date."""
    return (cases["date"].dt.normalize() - pd.Timestamp("1970-01-05")).dt.days.astype(float)


def year_blocks(years: pd.Series, block_years: int) -> pd.Series:
    """A label such as 2006-2008 for each row. A short remainder joins the last block."""
    whole_blocks = max(1, (years.max() - years.min() + 1) // block_years)
    number = ((years - years.min()) // block_years).clip(upper=whole_blocks - 1)
    first = years.groupby(number).transform("min").astype(str)
    last = years.groupby(number).transform("max").astype(str)
    return first.where(first == last, first + "-" + last).rename("block")


def keep_clusters_whole(block: pd.Series, cluster: pd.Series) -> pd.Series:
    """Send each cluster to the block that holds most of its rows; the earlier block wins a tie."""
    counts = pd.DataFrame({"cluster": cluster, "block": block}).groupby(["cluster", "block"]).size()
    largest = counts.sort_values(ascending=False, kind="stable").reset_index(name="rows")
    home = largest.drop_duplicates("cluster").set_index("cluster")["block"]
    return cluster.map(home).rename("block")


def concentrated_levels(predictors: pd.DataFrame, block: pd.Series) -> pd.DataFrame:
    """Levels of 20 rows or more whose share in one block is 50 points above that block's share.

    Such a level is often a change in record keeping, and a model that never saw it misjudges it.
    """
    found = []
    for column in predictors.columns.difference(numeric_columns(predictors)):
        counts = pd.crosstab(predictors[column], block)
        for level, rows in counts[counts.sum(axis=1) >= 20].iterrows():
            excess = rows / rows.sum() - block.value_counts(normalize=True)
            if excess.max() >= 0.5:
                home = excess.idxmax()
                found.append((column, level, home, rows.sum(), rows[home] / rows.sum()))
    return pd.DataFrame(found, columns=["column", "level", "block", "rows", "share"])


def _check_enough(blocks: pd.DataFrame, block_years: int, *, are_flags: bool) -> None:
    if len(blocks) < FEWEST_BLOCKS:
        raise ButforError(
            f"Too few blocks of years: the table makes {len(blocks)} "
            f"({', '.join(blocks['block'])}), and cross-fitting needs {FEWEST_BLOCKS}.\n"
            f"Add years, lower `block_years` (now {block_years}), or use a `cluster` that does "
            "not span years."
        )
    others = {"non-events": blocks["rows"] - blocks["events"]} if are_flags else {}
    for name, count in ({"events": blocks["events"]} | others).items():
        if (count > 0).sum() < 2:
            raise ButforError(
                f"All {name} fall in one block of years ({blocks['block'][count.idxmax()]}), so "
                "the model that holds it out has none to learn from."
            )
