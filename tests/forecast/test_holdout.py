from datetime import date

import pandas as pd
import pytest

from butfor.errors import ButforError
from butfor.kinds.forecast.holdout import (
    default_cutoff,
    forward_folds,
    is_from,
    resampling_blocks,
    roles,
)
from butfor.schema import parse
from butfor.study.forecast import Forecast
from butfor.tables.times import read_times


def cases(times, **columns):
    found = read_times(pd.Series(times, dtype="str")).astype({"year": int})
    return found.assign(**{"event": found.index % 2 == 0, "cluster": found.index} | columns)


def test_the_cut_off_day_is_a_test_day():
    rows = cases(["2021-12-31 23:59", "2022-01-01 00:00", "2022-07-14 12:00", "2022-07-15 00:00"])
    assert is_from(date(2022, 1, 1), rows).tolist() == [False, True, True, True]
    assert is_from(date(2022, 7, 15), rows).tolist() == [False, False, False, True]


def test_rows_without_a_day_need_a_cut_off_that_they_cannot_straddle():
    years, months = cases(["2021", "2022"]), cases(["2022-06", "2022-07"])
    assert is_from(date(2022, 1, 1), years).tolist() == [False, True]
    assert is_from(date(2022, 7, 1), months).tolist() == [False, True]
    for rows in (years, months):
        with pytest.raises(ButforError, match="neither side"):
            is_from(date(2022, 7, 15), rows)


def test_every_fold_lies_before_what_it_scores():
    rows = cases([str(year) for year in range(2010, 2024) for _ in "ab"])
    rows["role"] = roles(rows, date(2022, 1, 1))
    assert rows["year"][rows["role"] == "calibration"].unique().tolist() == [2020, 2021]
    spans = [
        (rows["year"][training].max(), *rows["year"][scored].unique())
        for training, scored in forward_folds(rows)
    ]
    assert spans == [(2013, 2014, 2015), (2015, 2016, 2017), (2017, 2018, 2019), (2019, 2020, 2021)]


@pytest.mark.parametrize(
    ("cutoff", "message"), [(2030, "none to test on"), (2012, "three years"), (2014, "only events")]
)
def test_an_unusable_cut_off_is_explained(cutoff, message):
    with pytest.raises(ButforError, match=message):
        roles(cases([str(year) for year in range(2010, 2015)]), date(cutoff, 1, 1))


def test_blocks_are_weeks_that_keep_clusters_whole():
    days = ["01-03", "01-09", "01-10", "01-09", "01-11", "01-04", "06-01"]
    blocks = resampling_blocks(
        cases([f"2022-{day}" for day in days], cluster=[0, 1, 2, 3, 3, 4, 4])
    )
    assert pd.factorize(blocks)[0].tolist() == [0, 0, 1, 0, 0, 2, 2]


@pytest.mark.parametrize(("years", "blocks"), [(8, 8), (7, 7 * 12)])
def test_blocks_are_the_longest_of_which_eight_hold_each_outcome(years, blocks):
    days = pd.date_range("2010-01-01", f"{2009 + years}-12-31").strftime("%Y-%m-%d")
    assert len(set(resampling_blocks(cases(days)))) == blocks


def test_rows_without_days_are_resampled_by_month_or_else_by_cluster():
    assert resampling_blocks(cases(["2022-05", "2022-05", "2022-06"])).tolist() == [0, 0, 1]
    assert len(set(resampling_blocks(cases(["2022"] * 3, cluster=[0, 0, 1])))) == 2


def test_a_cut_off_is_a_year_or_an_unambiguous_date():
    assert parse(Forecast, {"cutoff": 2019}).cutoff == date(2019, 1, 1)
    with pytest.raises(ButforError, match="written as 2022-01-01"):
        parse(Forecast, {"cutoff": "01/02/2019"})


@pytest.mark.parametrize(
    ("first", "rows", "events", "cutoff"),
    [
        (2006, [1000] * 19, [25] * 19, 2022),
        (1961, [365] * 30, [20] * 30, 1985),
        (2024, [500] * 4, [5] * 4, 2027),
        (2000, [500] * 6 + [40], [50] * 6 + [0], 2005),  # a last year that has barely begun
        (2000, [500] * 10, [10] * 10, 2007),  # back to 30 events
        (2000, [500] * 10, [2] * 10, 2005),  # but not past half the rows
    ],
)
def test_the_default_cut_off_follows_the_tables_years(first, rows, events, cutoff):
    years = [
        pd.DataFrame({"year": first + n, "event": pd.RangeIndex(size) < events[n]})
        for n, size in enumerate(rows)
    ]
    assert default_cutoff(pd.concat(years)) == date(cutoff, 1, 1)


def test_three_years_are_too_few_for_any_cut_off():
    with pytest.raises(ButforError, match="needs four years"):
        default_cutoff(cases(["2010", "2011", "2012"]))
