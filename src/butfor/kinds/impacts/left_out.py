"""How much of the table the answer does not rest on. Rows outside the study's filter aside."""

import pandas as pd

from butfor.study.columns import clean_times, declared, meets
from butfor.study.events import Study
from butfor.study.ids import row_ids
from butfor.study.observations import Observations
from butfor.study.settings import Settings


def count_left_out(
    raw: pd.DataFrame, found: Observations, settings: Settings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows by year, and the largest events among those that were left out."""
    table, study = raw.reset_index(drop=True), settings.study
    for condition in study.where:
        table = table[meets(table, condition, study).fillna(False)]
    return _rows_by_year(table, found, study), _largest_left_out(table, found, study)


def _largest_left_out(table: pd.DataFrame, found: Observations, study: Study) -> pd.DataFrame:
    """Their `id`, `size`, and `rank` among all. Only an event above a threshold has a size."""
    event = study.condition
    if event.above is None and event.at_least is None:
        return pd.DataFrame(columns=["id", "size", "rank"])
    events = table[meets(table, event, study).fillna(False)]
    sizes = pd.to_numeric(declared(events, event.column, study), errors="coerce")
    ranked = pd.DataFrame({"id": row_ids(events, study), "size": sizes}).dropna()
    ranked["rank"] = ranked["size"].rank(ascending=False, method="min")
    lost = ranked[~ranked["id"].isin(found.cases["id"][found.cases["event"] > 0])]
    return lost.sort_values(["rank", "id"], ignore_index=True)[:3]


def _rows_by_year(table: pd.DataFrame, found: Observations, study: Study) -> pd.DataFrame:
    """For each year, the rows that the study wants and those that it could use."""
    wanted = clean_times(table, study)["year"].dropna().astype("int64")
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
