"""Tables that would give a tight, wrong ratio, and their honest neighbours."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import generated
from butfor.climate.drivers import warmth_of_events
from butfor.climate.worlds import build_worlds
from butfor.errors import ButforError
from butfor.kinds.impacts.scope import check_attributable, validate_table
from butfor.schema import parse
from butfor.study.duplicates import excess_count
from butfor.study.events import Study
from butfor.study.hazards import names_rain, names_weather
from butfor.study.observations import observe
from butfor.study.settings import Settings


def daily(years=12):
    """`a` is the day's maximum, `b` the night's minimum, and `x` the rain, which cools the day."""
    rng, dates = np.random.default_rng(0), pd.date_range("2001-01-01", periods=365 * years)
    n = len(dates)
    warmth = 22 - 8 * np.cos(2 * np.pi * dates.day_of_year.to_numpy() / 365) + rng.normal(0, 3, n)
    rain = (rng.random(n) < 0.3) * rng.gamma(0.7, 20, n).round(1)
    high = (warmth + 5 - 0.08 * rain + rng.normal(0, 1.5, n)).round(1)
    low = (warmth - 5 + rng.normal(0, 1.5, n)).round(1)
    return pd.DataFrame({"date": dates, "a": high, "b": low, "x": rain})


DAYS, FIRES = daily(), generated.fires(300)
RAIN = {"column": "x", "above": 40}
SUPPLIED = {"past": {"table": "past.csv", "is": "cooler"}}


def on(temperature, **changes):
    weather = {"temperature": {"column": temperature, "units": "degC"}}
    return {
        "hazard": "disruption",
        "temperature_drives": True,
        "time": "date",
        "event": RAIN,
        "weather": weather,
        "predictors": [temperature, "month"],
        "worlds": {"past": {"warming": -1.2}},
    } | changes


def accepted(table, written, world=None):
    """The number of rows that an attribution would use."""
    study = parse(Study, written)
    check_attributable(study)
    found = validate_table(table, {}, Settings(study=study))
    if world is not None:
        build_worlds(found.cases, found.columns, study, {"past": world})
    return len(found.cases)


@pytest.mark.parametrize("hazard", ["flood", "Flash floods", "storm", "heat", "wildfire"])
def test_rain_is_refused_whatever_the_hazard_and_the_column_are_called(hazard):
    with pytest.raises(ButforError, match=r"(?s)rain.*kind: extremes"):
        accepted(DAYS, on("a", hazard=hazard))


def test_rain_is_known_by_its_column_even_behind_a_flag_and_under_the_cold():
    named = DAYS.rename(columns={"x": "PRCP"}).assign(y=DAYS["x"] > 40)
    for event in ({"column": "PRCP", "above": 40}, "y"):
        with pytest.raises(ButforError, match=r"'PRCP'.*comes of rain"):
            accepted(named, on("b", hazard="cold", event=event))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *(
            (n, "rain")
            for n in ["precip_in", "RR", "rx1day", "HeavyRain", "flood claims", "wet_day"]
        ),
        *(
            (n, "weather")
            for n in ["TMAX", "T2M_MAX", "t_max", "is_hot", "Max Temp (°C)", "HeatWave"]
        ),
        *(
            (n, None)
            for n in ["terrain", "rainforest_lost", "tx_deaths", "heat_strokes", "size", "max"]
        ),
    ],
)
def test_what_a_name_gives_away(name, kind):
    assert (names_rain(name), names_weather(name)) == (kind == "rain", kind == "weather")


def test_a_hazard_off_the_list_must_state_that_temperature_drives_it():
    assert accepted(FIRES, generated.study(hazard="rockfall", temperature_drives=True)) == 300
    with pytest.raises(ButforError, match=r"(?s)Did you mean 'wildfire'.*temperature_drives: true"):
        accepted(FIRES, generated.study(hazard="wildfires"))


def test_the_cold_may_cause_an_event():
    table = DAYS.assign(y=np.random.default_rng(1).random(len(DAYS)) < expit(-0.2 * DAYS["b"]))
    assert accepted(table, on("b", hazard="cold", event="y")) == len(DAYS)
    with pytest.raises(ButforError, match="hazard: cold"):
        accepted(table, on("b", event="y"))


def test_fires_of_spring_and_of_the_north_do_not_look_cool():
    rng = np.random.default_rng(1)
    north, spring = rng.normal(size=len(DAYS)), DAYS["date"].dt.month.isin([3, 4])
    risk = expit(-3 + 2 * spring + north)
    table = DAYS.assign(north=north, a=DAYS["a"] - 3 * north, y=rng.random(len(DAYS)) < risk)
    assert table["a"].corr(table["y"]) < -0.1
    assert accepted(table, on("a", event="y", predictors=["a", "north"])) == len(DAYS)


def test_the_warmth_of_unrelated_events_is_a_standard_normal_score():
    study, rng = parse(Study, on("a")), np.random.default_rng(0)
    found = observe(DAYS[:1500], study)
    draws = (found.cases.assign(event=rng.random(1500) < 0.1) for _ in range(100))
    scores = [warmth_of_events(cases, found.columns, study) for cases in draws]
    assert (np.mean(scores), np.std(scores)) == pytest.approx((0, 1), abs=0.25)


@pytest.mark.parametrize("predictor", ["b", "yesterday"])
@pytest.mark.parametrize("months", [range(1, 13), [7]])
@pytest.mark.parametrize("event", [{"column": "a", "above": 38}, "y", "hot_day"])
def test_hot_days_go_to_the_kind_that_counts_them(predictor, months, event):
    table = DAYS.assign(yesterday=DAYS["a"].rolling(3).mean().shift(), y=DAYS["a"] > 38)
    table = table[table["date"].dt.month.isin(months)]
    if event == "hot_day":
        table = table.drop(columns="a").rename(columns={"y": event})
    elif months == [7] and predictor == "yesterday":  # the generated days are independent
        table = table.assign(yesterday=table["a"] + np.resize([-3, 0, 3], len(table)))
    with pytest.raises(ButforError, match=r"kind: extremes.*docs/how-to/extremes\.md"):
        accepted(table, on(predictor, hazard="heat", event=event))


def test_an_impact_that_looks_like_a_temperature_is_cleared_by_its_name():
    table = DAYS.rename(columns={"a": "ambulance_calls"})
    event = {"column": "ambulance_calls", "above": 38}
    assert accepted(table, on("b", hazard="heat", event=event)) == len(DAYS)


def test_a_supplied_world_that_changes_the_events_own_column_is_refused_with_its_counts():
    drier = DAYS.assign(a=DAYS["a"] - 1.2, x=0.92 * DAYS["x"])
    counts = f"{(drier['x'] > 40).sum()} events where {(DAYS['x'] > 40).sum()} were observed"
    with pytest.raises(ButforError, match=counts):
        accepted(DAYS, on("a", hazard="precipitation", worlds=SUPPLIED), drier)


@pytest.mark.parametrize("hazard", ["precipitation", "storm"])
def test_a_supplied_world_that_is_only_cooler_is_no_way_round(hazard):
    with pytest.raises(ButforError, match="rain"):
        accepted(DAYS, on("a", hazard=hazard, worlds=SUPPLIED), DAYS.assign(a=DAYS["a"] - 1.2))


def test_a_supplied_world_with_less_rain_can_explain_floods():
    table = DAYS.assign(y=np.random.default_rng(1).random(len(DAYS)) < expit(DAYS["x"] / 10 - 5))
    written = on("a", hazard="flood", event="y", predictors=["a", "x"], worlds=SUPPLIED)
    assert accepted(table, written, table.assign(a=DAYS["a"] - 1.2, x=0.9 * DAYS["x"])) == len(DAYS)


BARE = FIRES.drop(columns="fire")
FOURFOLD = pd.concat([BARE] * 4, ignore_index=True)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (FOURFOLD, "From row 301 on, the table repeats itself from row 1: 900 of 1,200"),
        (FOURFOLD.sample(frac=1, random_state=0), "Every row appears 4 times"),
        (FOURFOLD.sort_values("date").reset_index(drop=True).reset_index(), "4 times"),
        (pd.concat([BARE, BARE[100:130]]), "From row 301 on.* from row 101"),
        (pd.concat([BARE, BARE[:150]]).sample(frac=1, random_state=0), "150 rows appear exactly 2"),
    ],
)
def test_copied_rows_are_refused(table, message):
    with pytest.raises(ButforError, match=message):
        accepted(table, generated.study(id=[]))


@pytest.mark.parametrize("rows", [300, 5000])
@pytest.mark.parametrize("step", [1, 10])
@pytest.mark.parametrize("order", [[], ["date"], ["date", "t", "large"]])
def test_coarse_tables_are_not_taken_for_copies(rows, step, order):
    fires = generated.fires(rows)
    table = fires[["large"]].assign(
        date=fires["date"].dt.year, t=fires["temperature"] // step * step
    )
    assert table.duplicated().mean() > 0.3
    assert accepted(table.sort_values(order), on("t", event="large", predictors=["t"])) == rows


def test_plots_that_share_each_days_weather_are_not_taken_for_copies():
    plots = DAYS[["date", "b"]].loc[DAYS.index.repeat(4)]
    table = plots.assign(y=np.random.default_rng(0).random(len(plots)) < 0.05)
    assert accepted(table, on("b", event="y")) == len(table)


def test_independent_rows_from_any_distribution_make_no_peak():
    rng = np.random.default_rng(0)
    for _ in range(500):
        cells, evenness, mean = 10 ** rng.uniform([1, -1, -2], [4, 3, 2])
        times = rng.poisson(rng.gamma(evenness, mean / evenness, int(cells)))
        assert excess_count(times[times > 0]) is None


@pytest.mark.parametrize("name", ["tmin_f", "Low (°F)", "air_degF"])
def test_cold_fahrenheit_is_known_by_its_header(name):
    table = FIRES.rename(columns={"temperature": name})
    with pytest.raises(ButforError, match="declared in degC, but its name says degF"):
        accepted(table, on(name, event="large"))


@pytest.mark.parametrize(("name", "units"), [("TA_F", "degC"), ("temp_c", "0.5 degC")])
def test_a_header_that_contradicts_nothing_passes(name, units):
    written = on(name, event="large", weather={"temperature": {"column": name, "units": units}})
    assert accepted(FIRES.rename(columns={"temperature": name}), written) == len(FIRES)


def test_a_warming_must_be_that_of_the_rows_region():
    placed = {"coordinates": {"latitude": "n", "longitude": "e"}, "worlds": {"past": {}}}
    with pytest.raises(ButforError, match="Most lie in or near 'NWN'"):
        accepted(FIRES.assign(n=56.7, e=-115), generated.study(region="NEN", **placed))
