import io

import numpy as np
import pandas as pd
import pytest

from butfor.climate.fire_weather import SPIN_UP, fire_indices
from butfor.errors import ButforError
from butfor.schema import parse
from butfor.study.fire_weather import FireWeather
from butfor.study.weather import Weather
from fire_days import FIRE, WEATHER, daily_weather, history_of

# Van Wagner and Pickett (1985), from 13 April.
PUBLISHED = """temp rh wind rain ffmc dmc dc isi bui fwi
17.0 42 25 0.0 87.7 8.5 19.0 10.9 8.5 10.1
20.0 21 25 2.4 86.2 10.4 23.6 8.8 10.4 9.3
8.5 40 17 0.0 87.0 11.8 26.1 6.5 11.7 7.6
6.5 25 6 0.0 88.8 13.2 28.2 4.9 13.1 6.2
13.0 34 24 0.0 89.1 15.4 31.5 12.6 15.3 14.8
6.0 40 22 0.4 88.7 16.5 33.5 10.7 16.4 13.5
5.5 52 6 0.0 87.4 17.2 35.4 4.0 17.1 5.9
8.5 46 16 0.0 87.4 18.5 37.9 6.6 18.4 9.7
9.5 54 20 0.0 86.8 19.7 40.6 7.4 19.6 11.0
7.0 93 14 9.0 29.9 10.1 29.5 0.0 10.9 0.0
6.5 71 17 1.0 49.4 10.7 31.6 0.4 11.6 0.2
6.0 59 17 0.0 67.3 11.4 33.7 1.3 12.3 0.9
13.0 52 4 0.0 77.8 13.0 37.0 1.1 13.9 0.8
15.5 40 11 0.0 85.5 15.4 40.7 3.9 15.9 5.5
23.0 25 9 0.0 91.5 19.8 45.8 8.4 19.8 12.2
19.0 46 16 0.0 89.9 22.5 50.2 9.5 22.4 14.3
18.0 41 20 0.0 90.0 25.2 54.4 11.7 25.1 17.7
14.5 51 16 0.0 88.4 27.0 57.9 7.7 27.0 13.3
14.5 69 11 0.0 85.7 28.3 63.0 4.0 28.2 8.0
"""
# From benchmarks/fire_weather.py, with xclim 1.0.1.
XCLIM_MEANS = {
    "dc": 286.78851919,
    "dmc": 48.73019022,
    "ffmc": 78.8405123,
    "isi": 8.35413955,
    "bui": 61.89585435,
    "fwi": 18.9138629,
    "kbdi": 47.18942901,
    "drought_factor": 6.03045556,
    "ffdi": 6.48436252,
}


def observed(table, *indices, **keys):
    history = history_of(table, *indices, **keys)
    return fire_indices(history, {"": history.columns})[""].reindex(table.index)


@pytest.fixture
def year():
    return daily_weather(1, [54])


def test_the_published_check_values():
    table = pd.read_csv(io.StringIO(PUBLISHED), sep=" ")
    names = list(table.columns[4:])
    table["date"] = pd.date_range("1985-04-13", periods=len(table))
    found = observed(table, names, latitude=46, spring_start=True)
    np.testing.assert_allclose(found, table[names], atol=0.0501)


def test_xclim_gives_the_same():
    table = daily_weather()
    found = observed(table, annual_rain=700, spring_start=True)
    means = found[table.groupby("station").cumcount() >= 19].mean()
    assert means.to_dict() == pytest.approx(XCLIM_MEANS, abs=1e-6)


def test_neither_row_order_nor_other_stations_change_a_station():
    table = daily_weather().drop([*range(100), *range(1000, 1100)])
    together = observed(table.sample(frac=1, random_state=0)).sort_index()
    alone = pd.concat([observed(own) for _, own in table.groupby("station")]).sort_index()
    pd.testing.assert_frame_equal(together, alone)


def test_units_change_nothing(year):
    other = year.assign(temp=year["temp"] * 1.8 + 32, wind=year["wind"] / 3.6)
    found = observed(
        other.assign(rain=year["rain"] / 25.4),
        weather=WEATHER | {"temperature": {"column": "temp", "units": "degF"}},
        wind={"column": "wind", "units": "m s-1"},
        rain={"column": "rain", "units": "inches"},
    )
    pd.testing.assert_frame_equal(found, observed(year))


def test_drought_remembers_a_warming_that_has_ended(year):
    history = history_of(year)
    june = 2.0 * (history.days["month"] == 6).astype(float)
    warmer = history.columns.assign(temp=history.columns["temp"] + june)
    found = fire_indices(history, {"observed": history.columns, "warmer": warmer})
    change = (found["warmer"] - found["observed"]).set_axis(year["date"])
    assert (change.loc["2020-05"] == 0).all(axis=None)
    assert change.loc["2020-07-01", "kbdi"] > 1
    assert 0 < change.loc["2020-07-01", "dc"] <= 30 * 2 * 0.36 / 2 + 1e-9
    pd.testing.assert_frame_equal(found["warmer"], fire_indices(history, {"": warmer})[""])


def test_ffdi_from_a_recorded_drought_factor_needs_no_history():
    day = pd.DataFrame({"date": ["2009-02-07"], "temp": 40, "rh": 10, "wind": 50, "df": 9.5})
    by_hand = 2 * np.exp(-0.45 + 0.987 * np.log(9.5) - 0.345 + 0.0338 * 40 + 0.0234 * 50)
    assert observed(day, ["ffdi"], drought_factor="df").iloc[0, 0] == pytest.approx(by_hand)


def test_days_have_no_value_after_the_start_or_a_long_gap(year):
    year.loc[[150, 151, 152, 200, 201, 202, 203], "rain"] = np.nan
    blank = year.index[observed(year)["fwi"].isna()]
    assert list(blank) == [*range(SPIN_UP), 150, 151, 152, *range(200, 231)]


def test_each_season_starts_afresh():
    table = daily_weather(2, [54])
    summers = table[table["date"].dt.month.between(4, 9)]
    second = summers[summers["date"].dt.year == 2020]
    found = observed(summers, ["dc"], spring_start=True)
    assert found["dc"].notna().all()
    assert found.loc[second.index].equals(observed(second, ["dc"], spring_start=True))


def test_rows_find_their_day_and_station():
    history = history_of(daily_weather(1), ["dc"])
    dates = pd.Series(pd.to_datetime(["2020-01-03 14:00", "2020-01-03 00:00", "2021-01-01 00:00"]))
    keys = pd.DataFrame({"station": ["at 22", "elsewhere", "at 22"]})
    assert history.rows_of(dates, keys).tolist() == [368, -1, -1]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: pd.concat([t, t.tail(1)], ignore_index=True), "row 367: .* a second row"),
        (lambda t: t.iloc[::2], "too many gaps"),
        (lambda t: t.head(200), "annual_rain"),
        (lambda t: t.assign(wind=-999), "impossible in km/h"),
        (lambda t: t.assign(lat=120), "lat"),
        (lambda t: t.assign(rain=np.nan), "No row has"),
    ],
)
def test_refusals(year, spoil, message):
    with pytest.raises(ButforError, match=message):
        history_of(spoil(year))


def test_an_index_asks_only_for_what_it_reads():
    fire, weather = parse(FireWeather, {"rain": FIRE["rain"]}), parse(Weather, WEATHER)
    fire.check(["kbdi"], weather)
    with pytest.raises(ValueError, match=r"fire_weather\.wind"):
        fire.check(["ffdi"], weather)


@pytest.mark.parametrize(
    ("index", "alike", "other"), [("dmc", (11, 29), 9), ("dc", (-19, 19), 21), ("dc", (21, 60), 19)]
)
def test_day_lengths_change_at_the_latitudes_of_cffdrs(year, index, alike, other):
    first, second, third = (observed(year, [index], latitude=each) for each in (*alike, other))
    assert first.equals(second)
    assert not first.equals(third)
