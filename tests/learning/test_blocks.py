import pandas as pd
import pytest

from butfor.errors import ButforError
from butfor.learning.blocks import concentrated_levels, keep_clusters_whole, make_folds, year_blocks


def test_a_short_remainder_joins_the_last_block():
    blocks = year_blocks(pd.Series(range(2006, 2016)), 3)
    assert list(blocks.unique()) == ["2006-2008", "2009-2011", "2012-2015"]


def test_a_block_of_one_year_is_named_by_it():
    assert list(year_blocks(pd.Series([2001, 2002, 2004]), 1)) == ["2001", "2002", "2004"]


def test_a_cluster_goes_where_most_of_its_rows_are_and_a_tie_to_the_earlier_block():
    block = pd.Series(["a", "b", "b", "b", "a"])
    cluster = pd.Series([0, 0, 0, 1, 1])
    assert list(keep_clusters_whole(block, cluster)) == ["b", "b", "b", "a", "a"]


def test_only_a_level_that_crowds_into_one_block_is_reported():
    block = pd.Series(["a", "b", "c"] * 40)
    cause = pd.Series(["lightning"] * 120, dtype="str")
    cause[(block == "c") & (cause.index < 90)] = "under investigation"
    found = concentrated_levels(pd.DataFrame({"cause": cause}), block)
    assert found.to_numpy().tolist() == [["cause", "under investigation", "c", 30, 1.0]]


@pytest.mark.parametrize(
    ("years", "events", "message"),
    [
        ([2001, 2001, 2002, 2002], [True, False, True, False], "Too few blocks"),
        ([2001, 2001, 2002, 2003], [True, False, False, False], "All events fall in one block"),
    ],
)
def test_tables_that_cannot_be_cross_fitted_are_refused(years, events, message):
    cases = pd.DataFrame({"year": years, "event": events, "cluster": range(4)})
    cases = cases.assign(date=pd.date_range("2001-06-01", periods=4, freq="MS"), month=range(6, 10))
    with pytest.raises(ButforError, match=message):
        make_folds(cases, pd.DataFrame({"x": range(4)}), block_years=1)
