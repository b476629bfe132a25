import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from butfor.errors import ButforError
from small_study import fires, with_cell, worlds_of

FUTURE = fires().eval("temp = temp + 2")


def supplied(table, *, observed=None, world=None, **changes):
    worlds = {"future": {"table": "future.csv", "is": "warmer"} | (world or {})}
    observed = fires() if observed is None else observed
    return worlds_of(observed, {"future": table}, worlds=worlds, **changes)


@pytest.mark.parametrize(
    "table",
    [
        FUTURE.sample(frac=1, random_state=0).iloc[:, ::-1].rename(columns=str.upper),
        FUTURE[["fire", "temp", "rh"]],
        pd.concat([FUTURE, FUTURE[:1].assign(fire="other", temp=-9999)]),
    ],
)
def test_a_supplied_world_is_joined_by_id_and_name(table):
    worlds = supplied(table)
    built = worlds_of(fires()).predictors.loc["future/relative/central"]
    assert_frame_equal(worlds.predictors.loc["future"], built, check_exact=True)
    assert worlds.scenarios.loc["future", "humidity"] == "supplied"
    assert worlds.scenarios.loc["future", "mean_warming"] == pytest.approx(2)


def test_without_weather_the_declared_direction_stands():
    worlds = supplied(FUTURE, world={"is": "cooler"}, weather=None, predictors=["temp", "fuel"])
    assert not worlds.scenarios.loc["future", "is_warmer"]
    assert np.isnan(worlds.scenarios.loc["future", "mean_warming"])
    assert worlds.temperature.shape == (60, 0)


def test_twins_share_their_gaps():
    wind = supplied(FUTURE, observed=with_cell(fires(), "wind", 3, np.nan)).predictors["wind"]
    assert wind["future"].equals(wind["observed"])


def test_without_ids_the_times_must_vouch_for_the_order():
    assert_frame_equal(supplied(FUTURE, id=[]).predictors, supplied(FUTURE).predictors)
    with pytest.raises(ButforError, match="Give the study an `id`"):
        supplied(FUTURE[::-1], id=[])


def test_a_large_real_change_can_be_vouched_for():
    worlds = supplied(FUTURE.eval("wind = wind * 4"), world={"same_units": ["wind"]})
    assert worlds.predictors["wind"]["future"].tolist() == (fires()["wind"] * 4).tolist()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (FUTURE[2:], "missing for 2 .*'F000', 'F001'"),
        (pd.concat([FUTURE, FUTURE[:1]]), "row 61.*duplicate id"),
        (FUTURE.eval("temp = temp + 273.15"), "impossible in degC"),
        (FUTURE.eval("temp = temp / 2 * 1.8 + 32"), "'temp' seems to be in another unit"),
        (FUTURE.eval("rh = rh / 100"), "percent"),
        (FUTURE.eval("wind = wind / 3.6"), "'wind' seems to be in another unit"),
        (FUTURE.eval("wind = wind / 1.609344"), "'wind' seems to be in another unit"),
        (FUTURE.eval("temp = temp - 3"), "`is: warmer`.*-1.00 K"),
        (FUTURE.drop(columns="rh"), "no column 'rh'"),
        (FUTURE.rename(columns={"wind": "wind2"}), "no column 'wind', but has 'wind2'"),
        (with_cell(FUTURE, "wind", 4, np.nan), "'wind', row 5.*gap"),
        (with_cell(FUTURE, "wind", 4, -9999), "'wind', row 5.*fill value"),
        (with_cell(FUTURE, "fuel", 4, "C2"), "'c2' is never observed"),
    ],
)
def test_a_world_that_does_not_match_is_refused(table, message):
    with pytest.raises(ButforError, match=f"World future: .*{message}"):
        supplied(table)


def test_a_date_in_parts_vouches_for_the_order_of_rows():
    days = pd.to_datetime(fires()["start"]).dt
    table = fires().drop(columns="start").assign(y=days.year, n=days.day_of_year)
    keys = {"id": [], "time": {"year": "y", "day_of_year": "n"}}
    keys["worlds"] = {"a": {"table": "a.csv", "is": "warmer"}}
    warmer = table.eval("temp = temp + 2")
    assert worlds_of(table, {"a": warmer}, **keys).scenarios["mean_warming"].tolist() == [
        pytest.approx(2)
    ]
    with pytest.raises(ButforError, match="same order"):
        worlds_of(table, {"a": warmer[::-1]}, **keys)
