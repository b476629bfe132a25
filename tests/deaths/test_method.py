"""On generated cities: what is found, what must not change it, and what is refused."""

import numpy as np
import pandas as pd
import pytest

import harm
from butfor import api
from butfor.errors import ButforError
from butfor.kinds.deaths.self_test import scores_of
from mortality import answers, made, study


def city(seed=0, deaths=None, warmer=0.0):
    """Large enough to tell: some 300 deaths a day."""
    table = harm.city(6, seed=seed).assign(people=1e7)
    means = harm.expected_deaths(table) if deaths is None else deaths(table)
    table["deaths"] = np.random.default_rng(seed).poisson(means)
    return table.assign(temperature=table["temperature"] + warmer)


CITY = city()
SUMMER = {"summer": {"from": "2008-06-01", "to": "2008-08-31"}}
DUE = "attributable", "past", "heat"


@pytest.fixture(scope="module")
def plain():
    return answers(CITY, study(episodes=SUMMER))


def test_heat_cold_and_net_are_found_and_add_up(plain):
    heat, cold, net = (plain.get("attributable", "past", side) for side in ("heat", "cold", ""))
    true = (harm.expected_deaths(CITY) - harm.expected_deaths(CITY, -1)).sum()
    assert heat.interval.lower > 0 > cold.interval.upper
    assert not net.interval.excludes(true)
    assert heat.draws + cold.draws == pytest.approx(net.draws)
    assert plain.headlines["past"].part == "episode.summer.heat"


def test_row_order_units_and_groups_change_nothing(plain):
    table = CITY.assign(temperature=CITY["temperature"] * 1.8 + 32)
    old = np.random.default_rng(0).binomial(table["deaths"], 0.7)
    ages = [
        table.assign(age="old", deaths=old),
        table.assign(age="young", deaths=table["deaths"] - old),
    ]
    weather = {"temperature": {"column": "temperature", "units": "degF"}}
    asked = study(weather=weather, by=["age", "season"], episodes=SUMMER)
    found = answers(pd.concat(ages).sample(frac=1, random_state=0), asked)

    def due(part):
        return found.interval("attributable", "past", part).estimate

    assert found.interval(*DUE) == pytest.approx(plain.interval(*DUE), rel=1e-4)
    celsius = plain.interval("minimum_mortality").estimate
    assert found.interval("minimum_mortality").estimate == pytest.approx(celsius * 1.8 + 32)
    assert due("episode.summer.by.age.old.heat") == pytest.approx(
        0.7 * due("episode.summer.heat"), rel=0.15
    )
    assert due("episode.summer.by.season.Jun-Aug.heat") == pytest.approx(due("episode.summer.heat"))


def test_a_day_that_lacks_one_group_is_a_gap():
    table = pd.concat(
        [CITY.assign(age="old"), CITY.assign(age="young", deaths=CITY["deaths"][1:] // 3)]
    )
    (days,) = made(table, study(by="age"), "days")
    assert days.query("group == ''")["deaths"].isna().tolist()[:2] == [True, False]


def test_winters_that_differ_by_city_do_not_pass_for_temperature():
    def winter(size):
        return lambda t: 200 * np.exp(size * np.cos(2 * np.pi * t["date"].dt.day_of_year / 365))

    table = pd.concat(city(n, winter(0.06 * n), warmer=2 * n).assign(city=n) for n in range(6))
    found = answers(table, study(daily={"by": "city"}))
    assert not any(
        found.interval("attributable", "past", side).excludes(0) for side in ("", "heat")
    )


@pytest.mark.parametrize("form", ["summers", "filtered", "weeks", "gaps"])
def test_other_forms_of_the_same_record_hold_the_truth(form):
    summer, weeks = CITY["date"].dt.month.between(5, 9), CITY.resample("7D", on="date")
    table, changes = {
        "summers": (CITY[summer], {}),
        "filtered": (CITY, {"where": {"column": "month", "equals": [5, 6, 7, 8, 9]}}),
        "weeks": (
            weeks.agg({"temperature": "mean", "deaths": "sum"}).reset_index()[:-1],
            {"lags": 0},
        ),
        "gaps": (CITY[CITY["date"].dt.year != 2007].sample(frac=0.95, random_state=0), {}),
    }[form]
    asked = "attributable", "past", "episode.summer.heat"
    found = answers(table, study(episodes=SUMMER, **changes)).interval(*asked)
    assert found.lower > 0
    caused = harm.expected_deaths(CITY) - harm.expected_deaths(CITY, -1)
    assert not found.excludes(caused[CITY["date"].between(*SUMMER["summer"].values())].sum())


def test_winters_alone_give_the_cold_deaths_that_warming_prevented():
    asked = study(hazard="cold", where={"column": "month", "equals": [11, 12, 1, 2, 3]})
    cooler = -1.0 * ~CITY["date"].dt.month.between(4, 10).to_numpy()
    true = (harm.expected_deaths(CITY) - harm.expected_deaths(CITY, cooler)).sum()
    found = [answers(city(seed), asked).headlines["past"] for seed in range(4)]
    assert found[0].part == "cold"
    assert np.mean([each.interval.estimate for each in found]) == pytest.approx(true, rel=0.2)


def test_a_place_with_too_few_deaths_borrows_and_is_named():
    village = city(3, lambda table: harm.expected_deaths(table) / 3000).assign(city="village")
    table = pd.concat([CITY.assign(city="A"), city(1).assign(city="b"), village])
    asked = "fits", "accounts", "observations"
    fits, accounts, found = made(table, study(daily={"by": "city"}), *asked)
    assert found.cases["place"].unique().tolist() == ["A", "b", "village"]
    assert set(fits.loc[fits["lacks"] != "", "place"]) == {"village"}
    rates = accounts.places["heat_total"] / accounts.places["deaths"]
    assert rates[2] == pytest.approx(rates[0], rel=0.4)
    with pytest.raises(ButforError, match="'village' has too few deaths"):
        answers(village, study(daily={"by": "city"}))


def test_a_supplied_counterfactual_is_the_warming_that_made_it(plain):
    world = CITY[["date"]].assign(temperature=CITY["temperature"] - 1)
    found = answers(CITY, study(worlds={"past": {"is": "cooler"}}), tables={"past": world})
    assert found.interval(*DUE) == pytest.approx(plain.interval(*DUE))


def test_doubt_about_the_warming_widens_the_interval_and_has_its_share(plain):
    worlds = {"past": {"warming": -1, "range": [0.5, 1.5]}}
    found, accounts = made(CITY, study(worlds=worlds), "estimates", "accounts")
    wide, narrow = found.interval(*DUE), plain.interval(*DUE)
    assert wide.lower < narrow.lower < wide.estimate == pytest.approx(narrow.estimate)
    assert 0.5 < accounts.doubts.set_index("part").loc["heat", "warming"] < 1


@pytest.mark.parametrize(
    ("deaths", "total", "due"),
    [
        ("recorded", 100 - 100 / 1.2, 100 / 1.2**0.9 - 100 / 1.2),
        ("expected", 20, 120 - 100 * 1.2**0.9),
    ],
)
def test_published_curves_by_hand(deaths, total, due):
    """Three days of 100 deaths at 30 degC, where the risk is 1.2 times that at 20."""
    days = pd.DataFrame(
        {"date": pd.date_range("2024-07-01", periods=3), "temperature": 30.0, "deaths": 100}
    )
    curves = pd.DataFrame({"temperature": [0, 20, 30], "relative_risk": [1.3, 1, 1.2]})
    curves = curves.assign(lower=[1.2, 1, 1.1], upper=[1.4, 1, 1.2**2 / 1.1])
    asked = study(curves={"table": "curves.csv", "deaths": deaths})
    (found,) = made(days, asked, "answers", curves=curves)
    assert found.interval("heat_total").estimate == pytest.approx(3 * total)
    assert found.interval("heat_total").lower == pytest.approx(28.5, abs=1.5)
    assert found.interval(*DUE).estimate == pytest.approx(3 * due)
    assert found.headlines["past"].verdict == "caution"


@pytest.mark.parametrize("effect", [0, 0.05])
def test_the_learners_notice_hot_nights_only_where_they_matter(effect):
    night = np.random.default_rng(1).normal(0, 2, len(CITY))
    table = city(
        deaths=lambda t: harm.expected_deaths(t) * np.exp(effect * night * (t["temperature"] > 23))
    )
    asked = study()
    asked["weather"]["other_temperatures"] = {"column": "night", "units": "degC"}
    table["night"] = table["temperature"] - 6 + night
    found, checks = made(table, asked, "diagnostics", "checks", learners=["lightgbm"])
    assert (checks.query("check == 'missed'")["status"] != "supported").all() == bool(effect)
    if effect:
        assert found.missed.set_index("suspect")["missed_lower"].idxmax() == "night"


def test_the_self_test_holds_its_truths():
    (replicates,) = made(CITY, study(), "replicates", replicates=4)
    scores = scores_of(replicates, ["figure"])
    assert (scores["coverage"] >= 0.85).all()
    assert abs(scores.loc["heat", "error"]) < 0.2


def test_a_world_far_beyond_the_record_is_withheld():
    worlds = {"past": {"warming": -1}, "far": {"warming": 25}}
    result = api.attribute(
        CITY, study(worlds=worlds), effort="quick", learners=["lightgbm"], replicates=4, workers=1
    )
    verdicts = {name: world["verdict"] for name, world in result.results["worlds"].items()}
    assert verdicts == {"past": "supported", "far": "unsupported"}
    assert "were due to 1.0 °C of warming" in " ".join(repr(result).split())


@pytest.mark.parametrize(
    ("table", "changes", "message"),
    [
        (CITY[::30], {}, "each day, or for each week"),
        (CITY[:600], {}, "under 3 years"),
        (CITY, {"fit": {"until": 1990}}, "under 3 years"),
        (pd.concat([CITY, CITY[9:10]]), {}, "2005-01-10 has 2 rows"),
        (pd.concat([CITY, city(1)]), {}, "daily: {by: city}"),
        (CITY, {"episodes": {"late": {"from": "2030-01-01", "to": "2030-02-01"}}}, "'late' holds"),
        (CITY, {"episodes": {"late": {"from": "2008-03-01", "to": "2008-02-01"}}}, "ends before"),
        (CITY.assign(temperature=CITY["temperature"].clip(upper=15)), {}, "too few different"),
        (CITY.assign(hot=CITY["temperature"] + 5), {"predictors": ["hot"]}, "tracks temperature"),
    ],
)
def test_refusals(table, changes, message):
    with pytest.raises(ButforError, match=message):
        answers(table, study(**changes))
