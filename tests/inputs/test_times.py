import datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from butfor.errors import ButforError
from butfor.tables.times import DateParts, read_months, read_times, times_of

FORMATS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y"),
    *("%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%d%b%Y", "%m/%d/%Y 11:30 PM", "%d/%m/%Y 23:30"),
    *("%Y-%m-%dT23:30:00Z", "%Y-%m-%d 23:30:00-07:00", "%a, %d %b %Y 23:30:00 GMT"),
]


def times(*values, order=None):
    return read_times(pd.Series(values, name="when"), order=order)


@pytest.mark.parametrize("spelling", FORMATS)
@settings(derandomize=True, max_examples=4, deadline=None)
@given(st.lists(st.dates(datetime.date(1985, 1, 1), datetime.date(2024, 12, 31)), max_size=6))
def test_any_spelling_gives_the_day_as_written(spelling, days):
    days = [*days, datetime.date(1999, 3, 25)]
    found = times(*(day.strftime(spelling) for day in days), "n/a")
    assert found["date"].dt.date.tolist() == [*days, pd.NaT]


@pytest.mark.parametrize(
    ("values", "years", "months"),
    [
        (["2008-09", "2012-13", "1999/00", "2010-2011"], [2008, 2012, 1999, 2010], None),
        (["2008-09", "2009-10"], [2008, 2009], None),
        (["2008-09", "2008-10"], [2008, 2008], [9, 10]),
        ([200807, 200901], [2008, 2009], [7, 1]),
        ([2008.0, 2009.0], [2008, 2009], None),
    ],
)
def test_years_seasons_and_months(values, years, months):
    found = times(*values)
    assert found["year"].tolist() == years
    assert found["month"].dropna().tolist() == (months or [])
    assert found["date"].isna().all()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["03/04/2020", "05/04/2020"], "dates: day_first"),
        (["13/04/2020", "04/13/2020"], "row 2.*month first"),
        (["20/04/01", "20/04/17", "21/05/30"], "year_first"),
        (["2020-01-01", "2020-02-30"], "row 2.*not a date"),
        (["2020-13-01"], "not a date"),
        (["2020-01-01", "May"], "not a date"),
        (["2020-01-01", "12:30"], "not a date"),
        (["2020-01-01", "2020"], "not a date"),
        (["2012-13", "2012-07"], "not all seasons"),
        ([44066], "dates: excel"),
        (["2024", "2023", "2022", "to date"], "row 4: 'to date'"),
        (["2008-09", "2009-10", "all seasons so far"], "row 3"),
        (["2001", "2002", "2003", "2001-2003"], "row 4"),
        ([2021366], "one of its days"),
    ],
)
def test_what_is_unclear_is_refused(values, message):
    with pytest.raises(ButforError, match=message):
        times(*values)


@pytest.mark.parametrize(
    ("value", "order", "day"),
    [
        ("03/04/05", "day_first", "2005-04-03"),
        ("03/04/05", "month_first", "2005-03-04"),
        ("03/04/05", "year_first", "2003-04-05"),
        ("3/4/65", "month_first", "1965-03-04"),
        ("14-Jul-75", None, "1975-07-14"),
        ("July 14, 69", None, "1969-07-14"),
        ("05-Jul-14", "year_first", "2005-07-14"),
        (2453516.5, None, "2005-05-26"),
        (2020366, None, "2020-12-31"),
        (44066, "excel", "2020-08-23"),
    ],
)
def test_the_setting_settles_it(value, order, day):
    assert times(value, order=order)["date"][0] == pd.Timestamp(day)


def test_a_wrong_setting_is_not_overruled():
    with pytest.raises(ButforError, match="not a date"):
        times("25/03/2020", order="month_first")


def test_a_timestamp_keeps_its_local_month():
    assert times(pd.Timestamp("2020-06-30 23:00", tz="America/Edmonton"))["month"][0] == 6


def test_months_by_name_or_number():
    assert read_months(pd.Series(["Aug", "september", "Sept.", "07"])).tolist() == [8, 9, 9, 7]


PARTS = pd.DataFrame({"y": [2020, 98, 2021], "m": ["Feb", "12", "2"], "d": [29, 31, None]})


def test_a_date_in_parts():
    found = times_of(DateParts(year="y", month="m", day="d"), PARTS.get)
    assert found["date"].astype("str").tolist()[:2] == ["2020-02-29", "1998-12-31"]
    assert found.loc[2, ["year", "month"]].tolist() == [2021, 2]
    by_number = times_of(DateParts(year="y", day_of_year="d"), PARTS.assign(d=[60, 365, 60]).get)
    assert by_number["date"].astype("str").tolist() == ["2020-02-29", "1998-12-31", "2021-03-01"]


@pytest.mark.parametrize(
    ("parts", "day"),
    [({"month": "m", "day": "d"}, day) for day in (29, 101, 0)] + [({"day_of_year": "d"}, 366)],
)
def test_a_day_that_does_not_exist_is_refused(parts, day):
    with pytest.raises(ButforError, match=f"'d', row 3: {day} is no day"):
        times_of(DateParts(year="y", **parts), PARTS.fillna(day).get)


def test_a_week_is_its_monday():
    mondays = pd.Series(pd.date_range("2010-01-04", periods=574, freq="7D"))
    assert times(*mondays.dt.strftime("%G-W%V"))["date"].tolist() == mondays.tolist()
    parts = times_of(DateParts(year="year", week="week"), mondays.dt.isocalendar().get)
    assert parts["date"].tolist() == mondays.tolist()
    assert times("2020W53", "2020W99")["date"].tolist() == [pd.Timestamp("2020-12-28"), pd.NaT]
    with pytest.raises(ButforError, match="'2021-W53' is no ISO week"):
        times("2021-W53")
