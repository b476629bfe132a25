"""How much of the table the answer does not rest on. Rows outside the study's filter aside."""

import pandas as pd

from butfor.study.columns import clean_times, meets
from butfor.study.events import Study
from butfor.study.observations import Observations


def rows_by_year(raw: pd.DataFrame, found: Observations, study: Study) -> pd.DataFrame:
    """For each year, the rows that the study wants and those that it could use."""
    table = raw.reset_index(drop=True)
    is_wanted = pd.Series(True, index=table.index)
    for condition in study.where:
        is_wanted &= meets(table, condition, study).fillna(False)
    wanted = clean_times(table[is_wanted], study)["year"].dropna().astype("int64")
    counts = {"rows": wanted.value_counts(), "used": found.cases["year"].value_counts()}
    return (
        pd.DataFrame(counts)
        .fillna(0)
        .astype("int64")
        .rename_axis("year")
        .sort_index()
        .reset_index()
    )


def share_left_out(found: Observations) -> float:
    """Of the rows or of the events, whichever lost more to gaps."""
    lost = found.left_out[~found.left_out["reason"].str.startswith("outside the filter")]
    rows, events = lost["rows"].sum(), lost["events"].sum()
    return float(
        max(rows / (rows + len(found.cases)), events / (events + found.cases["event"].sum()))
    )


def share_in_lost_years(by_year: pd.DataFrame) -> float:
    """The share of the rows that lie in years which lost most of theirs."""
    is_lost = by_year["used"] < by_year["rows"] / 2
    return float(by_year.loc[is_lost, "rows"].sum() / by_year["rows"].sum())
