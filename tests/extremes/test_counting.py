"""Days a year beyond a threshold, against the Gaussian that made them."""

import numpy as np
import pytest
from scipy import stats

from butfor.errors import ButforError
from weather_records import analysed, answer, daily_heat

FAHRENHEIT = {"time": "date", "variable": {"column": "tx", "units": "degF"}}
USUAL = 18 + 12 * np.cos(2 * np.pi * (np.arange(1, 366) - 197) / 365.25)


def rounded(table):
    return table.assign(tx=(table["tx"] * 1.8 + 32).round())


def true_days(warming):
    """A reading of 90 degF is anything from 89.5 up."""
    return stats.norm.sf((89.5 - 32) / 1.8, USUAL + warming, 3).sum()


def test_a_shift_smaller_than_the_rounding_still_counts():
    table, worlds = rounded(daily_heat(trend=0)), {"a": {"warming": -0.1}, "b": {"warming": -0.5}}
    found = analysed(table, event={"at_least": 90}, worlds=worlds, **FAHRENHEIT).observed.answers
    assert answer(found, "days_observed").estimate == pytest.approx((table["tx"] >= 90).sum() / 50)
    for world, warming in (("a", -0.1), ("b", -0.5)):
        expected = true_days(0) / true_days(warming)
        assert answer(found, "risk_ratio", world).estimate - 1 == pytest.approx(
            expected - 1, rel=0.3
        )


def test_days_in_each_world_follow_the_trend():
    worlds = {"preindustrial": {}, "two": {"global_warming": 2}}
    found = analysed(
        rounded(daily_heat()), event={"at_least": 90}, worlds=worlds, **FAHRENHEIT
    ).observed.answers
    for quantity, world, warming in (
        ("days_today", "", 0),
        ("days_per_year", "preindustrial", -1.36),
        ("days_per_year", "two", 0.64),
    ):
        days = answer(found, quantity, world)
        assert days.lower < true_days(1.5 * warming) < days.upper < 2 * days.lower
    assert answer(found, "extra_days", "two").lower > 0


def test_cold_days_mirror_hot_ones():
    table, keys = daily_heat(first=2000), {"time": "date"}
    hot = analysed(table, event={"at_least": 32}, **keys).observed.answers
    cold = analysed(
        table.assign(tx=-table["tx"]), hazard="cold", event={"at_most": -32}, **keys
    ).observed.answers
    assert list(answer(cold, "extra_days")) == pytest.approx(
        list(answer(hot, "extra_days")), rel=0.1
    )


def test_rain_in_whole_millimetres_counts_like_exact_rain():
    table, rng = daily_heat(), np.random.default_rng(1)
    rain = rng.exponential(6, len(table)) * (rng.random(len(table)) < 0.4)
    keys = {"hazard": "precipitation", "time": "date", "variable": {"column": "tx", "units": "mm"}}
    exact = analysed(table.assign(tx=rain), event={"at_least": 9.5}, **keys).observed.answers
    whole = analysed(table.assign(tx=rain.round()), event={"at_least": 10}, **keys).observed.answers

    def days_per_percent(found):
        return answer(found, "extra_days").estimate / answer(found, "intensity_change").estimate

    assert days_per_percent(whole) == pytest.approx(days_per_percent(exact), rel=0.15)


def test_a_threshold_that_is_never_reached_is_refused():
    with pytest.raises(ButforError, match="No day reaches the threshold of 110"):
        analysed(daily_heat(first=2000), time="date", event={"at_least": 110})


@pytest.mark.parametrize("event", [{"at_least": 0.2}, {"at_most": 0}])
def test_wet_and_dry_days_are_not_counted(event):
    keys = {"hazard": "precipitation", "time": "date", "variable": {"column": "tx", "units": "mm"}}
    table = daily_heat(first=2000)
    with pytest.raises(ButforError, match="Count from 1 mm or more"):
        analysed(table.assign(tx=(table["tx"] - 20).clip(lower=0)), event=event, **keys)


@pytest.mark.parametrize("sign", [1, -1])
def test_days_that_a_world_never_shows_are_not_called_impossible(sign):
    table = daily_heat(trend=0)
    keys = {"hazard": "heat", "event": {"at_least": 36}}
    if sign < 0:
        table, keys = table.assign(tx=-table["tx"]), {"hazard": "cold", "event": {"at_most": -36}}
    worlds = {"a": {"warming": -7 * sign}}
    found = analysed(table, time="date", worlds=worlds, **keys).observed.answers
    days, ratio = answer(found, "days_per_year", "a"), answer(found, "risk_ratio", "a")
    assert days.estimate == 0 < stats.norm.sf(43, USUAL, 3).sum() < days.upper
    assert 1 < (ratio.lower if sign > 0 else 1 / ratio.upper) < 20
