"""Counts as agencies publish them: by week, with totals among them, and small ones suppressed."""

import numpy as np
import pandas as pd
import pytest

from butfor.errors import ButforError
from butfor.schema import parse
from butfor.study.counts import A_TOTAL
from butfor.study.events import Study
from butfor.study.observations import observe
from butfor.tables.reading import read_table

DAYS = pd.date_range("2009-05-01", periods=900)


def deaths(mean=15, **groups):
    table = pd.MultiIndex.from_product([DAYS, *groups.values()], names=["date", *groups])
    rng = np.random.default_rng(0)
    return table.to_frame(index=False).assign(
        t=rng.normal(18, 4, len(table)).round(1), deaths=rng.poisson(mean, len(table))
    )


def with_total(table, column, label):
    keys = list(table.columns.drop([column, "t", "deaths"]))
    totals = table.groupby(keys, as_index=False, dropna=False).agg({"t": "first", "deaths": "sum"})
    return pd.concat([table, totals.assign(**{column: label})], ignore_index=True)


def observed(table, **keys):
    keys |= {"hazard": "heat", "time": "date", "predictors": ["t"]}
    return observe(table, parse(Study, {"outcome": {"column": "deaths", "kind": "count"}} | keys))


@pytest.mark.parametrize(("age", "sex"), [("TOTAL", "T"), ("Alle", "zusammen"), (None, None)])
def test_totals_are_left_out_and_counted(age, sex):
    parts = deaths(4, age=["0-64", "65+"], sex=["F", "M"])
    found = observed(with_total(with_total(parts, "age", age), "sex", sex))
    assert found.cases["event"].sum() == parts["deaths"].sum()
    assert found.left_out[["reason", "rows"]].to_numpy().tolist() == [[A_TOTAL, 5 * len(DAYS)]]


def test_a_total_may_be_chosen_and_may_hold_more_than_its_parts():
    parts = deaths(age=["0-64", "65+"])
    table = with_total(parts, "age", "All ages")
    table.loc[len(parts) :, "deaths"] += 2
    assert observed(table).cases["event"].sum() == parts["deaths"].sum()
    assert len(observed(table, where={"column": "age", "equals": "all ages"}).cases) == len(DAYS)


def test_areas_within_areas_are_refused():
    towns = deaths(geo=["ITC1", "ITC2"])
    table = pd.concat([with_total(towns, "geo", "ITC"), with_total(towns, "geo", "IT")[1800:]])
    with pytest.raises(ButforError, match="within others"):
        observed(table)


@pytest.mark.parametrize("mean", [0.3, 1, 3, 40])
def test_ordinary_groups_are_no_totals(mean):
    table = deaths(mean, kind=["total", "partial", "none"])
    assert len(observed(table).cases) == len(table)


def test_subtotals_in_a_file_are_no_rows(tmp_path):
    parts = deaths(age=["0-64", "65+"])
    table = with_total(parts, "age", None).sort_values("date", kind="stable")
    table.insert(0, "Notes", np.where(table["age"].isna(), "Total", ""))
    ending = f'Total\t\t\t\t{parts["deaths"].sum()}\n"---"\n"Dataset: made up"\n'
    (tmp_path / "t.txt").write_text(table.to_csv(sep="\t", index=False) + ending)
    assert read_table(tmp_path / "t.txt")["deaths"].tolist() == parts["deaths"].tolist()


@pytest.mark.parametrize(
    ("mark", "missing"), [("Suppressed", []), ("Suppressed", "Suppressed"), ("<10", []), ("*", "*")]
)
def test_suppressed_counts_are_no_gaps(mark, missing):
    table = deaths()
    hidden = table.assign(deaths=table["deaths"].astype("str").mask(table["deaths"] < 10, mark))
    for each in (hidden, table[table["deaths"] >= 10]):
        with pytest.raises(ButforError, match="small counts, not gaps"):
            observed(each, missing=missing)


def test_a_rare_suppressed_count_is_a_small_one():
    table = deaths(20)
    counts = table["deaths"].astype("str").mask(table["deaths"] < 10, "Suppressed")
    found = observed(table.assign(deaths=counts), missing="Suppressed").cases["event"]
    assert table["deaths"].min() < 10
    assert found.tolist() == table["deaths"].clip(lower=9).tolist()
