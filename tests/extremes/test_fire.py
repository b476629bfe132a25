"""A fire-weather index as the variable."""

import numpy as np
import pandas as pd
import pytest

from butfor.climate.fire_weather import fire_indices
from butfor.climate.humidity import saturation_pressure
from butfor.errors import ButforError
from fire_days import FIRE, WEATHER, daily_weather, history_of
from weather_records import analysed, answer, prepared, settings_of

STUDY = {
    "hazard": "fire_weather",
    "time": "date",
    "variable": "ffdi",
    "weather": WEATHER,
    "fire_weather": FIRE,
    "index": {"months": [6, 7, 8]},
}


def ffdi(table):
    history = history_of(table, ["ffdi"])
    return fire_indices(history, {"": history.columns})[""]["ffdi"]


def test_the_index_remembers_the_days_that_are_left_out():
    table = daily_weather(3, [40, 54])
    where = [{"column": "station", "equals": "at 54"}, {"column": "month", "equals": [6, 7, 8]}]
    found = prepared(table, **STUDY, where=where, event={"year": 2020}).readings
    is_kept = (table["lat"] == 54) & table["date"].dt.month.between(6, 8)
    np.testing.assert_allclose(found["value"], ffdi(table)[is_kept])


def test_days_are_counted_again_in_a_cooler_world():
    table = daily_weather(12, [40])
    worlds = {"cooler": {"warming": -1.5}}
    found = analysed(table, **STUDY, event={"at_least": 25}, worlds=worlds).observed.answers
    growth = saturation_pressure(table["temp"] - 1.5) / saturation_pressure(table["temp"])
    cooler = table.assign(temp=table["temp"] - 1.5, rh=(table["rh"] / growth**0.5).clip(upper=100))
    both = pd.concat([ffdi(table), ffdi(cooler)], axis=1)[table["date"].dt.month.between(6, 8)]
    here, there = (both >= 25).sum() / 12
    extra = answer(found, "extra_days", "cooler")
    assert extra.estimate == pytest.approx(here - there)
    assert 0 < extra.lower < 0.7 * extra.estimate < 1.3 * extra.estimate < extra.upper


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"variable": "fdi"}, "Did you mean 'ffdi'"),
        ({"hazard": "drought"}, "goes with"),
        ({"fire_weather": {"rain": FIRE["rain"]}}, r"fire_weather\.wind"),
        ({"worlds": {"cooler": {"warming": -1}}}, "counted days"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(ButforError, match=message):
        settings_of(**STUDY | change)
