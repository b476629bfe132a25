"""The weather of the days around a row, and its rain."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import generated
from butfor.climate.humidity import vapour_pressure_deficit
from butfor.climate.nearby import from_other_rows
from butfor.errors import ButforError
from butfor.kinds.impacts.estimate import RATIO
from butfor.kinds.impacts.report.opening import opening_of
from butfor.kinds.impacts.report.results import results_of
from public import public_file
from report_cases import page_of, section
from samples import findings_for, made, settings_for

STUDY = {"worlds": {"past": {"warming": -1.5, "humidity": "relative"}}}
DAILY = {"daily": {"table": "daily.csv"}}
RAIN = DAILY | {"fire_weather": {"rain": {"column": "rain", "units": "mm"}}}
NEXT = "vpd (next 3 days)"


def built(table, weather, *datasets, **study):
    settings = settings_for(STUDY | study, learners=["logistic"])
    return made("impacts", table, settings, *datasets, world_tables={"observed": weather})


def check(findings):
    return findings.verdicts.checks.set_index("check").loc["surrounding_days"]


@pytest.fixture(scope="module")
def lasting():
    return generated.lasting_fires(effect=0.6)


@pytest.fixture(scope="module")
def found(lasting):
    return findings_for(lasting[0], STUDY, learners=["logistic"], replicates=1)


@pytest.fixture(scope="module")
def rainy():
    """Rain on the next days puts fires out, and moistens the air, which itself does nothing."""
    table, daily, _ = generated.lasting_fires(3000, effect=0, season=1)
    rng = np.random.default_rng(0)
    for each in (table, daily):  # without warm years, nothing shows what a warm season does
        each["temperature"] += each["date"].dt.year % 3 * 4 - 4
    daily["rain"] = ((daily["humidity"] - 50).clip(0) * rng.gamma(4, 0.1, len(daily))).round(1)
    later = table["date"].map(np.log1p(daily.set_index("date")["rain"].rolling(3).sum().shift(-3)))
    now, then = (expit(logit(generated.true_risk(table, k)) + 1 - 1.5 * later) for k in (0, -1.5))
    return table.assign(large=rng.random(len(table)) < now), daily, now.mean() / then.mean()


def test_a_window_by_hand_leaves_out_the_rows_own_fire():
    dates = pd.Series(pd.to_datetime(["2020-06-01", *["2020-06-02"] * 3, "2020-06-04", None]))
    dryness = pd.DataFrame({"observed": [1.0, 100, 2, 4, 9, 50]})
    source = from_other_rows(dryness, dates, pd.Series([0, 0, 1, 2, 3, 4]))
    np.testing.assert_allclose(source(range(1, 4))["observed"], [6, 9, 9, 9, np.nan, np.nan])
    np.testing.assert_allclose(source(range(-1, 0))["observed"][:3], [np.nan, np.nan, 1])


def test_without_rain_the_interval_spans_both_answers_and_their_gap_is_a_caution(found, lasting):
    past, true = found.headline.loc["past"], lasting[2]
    without, with_them = found.answer.both_ways.itertuples()
    assert without.risk_ratio_upper < true
    assert past["sampling_risk_ratio_lower"] < true < past["sampling_risk_ratio_upper"]
    spanned = with_them.risk_ratio, without.risk_ratio_lower, with_them.risk_ratio_upper
    assert tuple(past[RATIO]) == spanned
    assert NEXT not in found.held_fixed("past")
    gap = np.log(with_them.risk_ratio / without.risk_ratio)
    assert tuple(check(found)[["status", "value"]]) == ("caution", pytest.approx(gap))
    assert "daily rain would settle it" in opening_of(found).findings[0].reasons["surrounding_days"]
    assert found.claims.claims["smallest"].item() <= without.risk_ratio


def test_the_simulation_and_the_report_know_of_them(found):
    tested = found.simulation.records.query("learner == 'headline'").set_index("truth")
    assert tested.loc["surrounding_days", "true_risk_ratio"] > 1.1
    assert tested.loc["surrounding_days", "covered"]
    ways = results_of(found)["worlds"]["past"]["surrounding_days"]
    assert ways["with"]["risk_ratio"]["lower"] > ways["without"]["risk_ratio"]["estimate"]
    assert ways["with"]["log_loss"] < ways["without"]["log_loss"]
    assert "the interval spans both" in section(page_of(found), "doubts")


def test_switching_them_off_gives_the_answer_without_them_and_a_caution(found, lasting):
    off = findings_for(lasting[0], STUDY | {"surrounding_days": False}, learners=["logistic"])
    without = found.answer.both_ways.iloc[0]
    assert off.headline.loc["past", "risk_ratio"] == pytest.approx(without["risk_ratio"])
    assert off.answer.both_ways.empty
    assert "surrounding_days" not in set(off.simulation.records["truth"])
    assert check(off)["status"] == "caution"
    assert "likely understated" in opening_of(off).findings[0].reasons["surrounding_days"]


def test_rain_is_not_credited_to_warming(rainy):
    table, daily, true = rainy
    (dry,) = built(table, daily, "answer", **DAILY)
    with_days, lower, _ = dry.totals.loc[0, RATIO]
    assert lower < true < with_days / 1.1
    wet = findings_for(table, STUDY | RAIN, worlds={"observed": daily})
    estimate, lower, upper = wet.headline.loc["past", RATIO]
    assert lower < true < upper
    assert estimate < with_days / 1.05
    assert check(wet)["status"] == "supported"
    assert "rain (next 3 days)" in wet.held_fixed("past")
    assert {"fwi (next 3 days)", "kbdi (same day)"} < set(wet.worlds.twins.changed)
    assert "holds wind, fuel, rain and" in opening_of(wet).limits[1]


def test_rain_that_misses_the_surrounding_days_is_refused(rainy):
    table, daily, _ = rainy
    with pytest.raises(ButforError, match="to hold the rain fixed"):
        built(table, daily.assign(rain=daily["rain"][::2]), "worlds", **RAIN)


def test_the_shared_fires_that_follow_rain_show_no_effect():
    days, fires = (pd.read_csv(public_file(f"fire_weather/{n}.csv.gz")) for n in ("daily", "fires"))
    study = RAIN | {"id": [], "event": "large_a", "daily": {"table": "d.csv", "by": "station"}}
    (answer,) = built(
        fires, days, "answer", **study, worlds={"w": {"warming": -1.52, "humidity": 0.5}}
    )
    assert (
        answer.totals["risk_ratio_lower"].item()
        < 1.031
        < answer.totals["risk_ratio_upper"].item()
        < 1.12
    )


def test_a_final_model_needs_only_the_studys_columns(lasting):
    (models,) = built(lasting[0], None, "final_models")
    alone = models[0].predict(lasting[0][["temperature", "humidity", "wind", "fuel"]][:1])
    assert alone == pytest.approx(models[0].predict(lasting[0])[:1])


def test_rows_that_share_no_weather_give_none():
    (around,) = built(generated.fires(), None, "surrounding_days")
    assert "hardly share their weather" in around["obstacle"]


def test_a_cluster_that_holds_every_nearby_row_leaves_none(lasting):
    table = lasting[0].assign(season=lasting[0]["date"].dt.year)
    assert "no other" in built(table, None, "surrounding_days", cluster="season")[0]["obstacle"]


def test_a_daily_table_gives_each_rows_own_station_in_its_own_warming(lasting):
    table, daily, _ = lasting
    table = table.assign(station="A", zone=np.where(table.index % 2, "high", "low"))
    stations = pd.concat([daily.assign(station="A"), daily.assign(station="B", humidity=90)])
    warming = pd.DataFrame({"zone": ["low", "high"], "warming": [-1.5, -3]})
    world = {"warming": {"table": "w.csv", "by": "zone"}, "humidity": "relative"}
    study = {"daily": {"table": "daily.csv", "by": "station"}}
    settings, tables = (
        settings_for(study | {"worlds": {"past": world}}),
        {"observed": stations, "past": warming},
    )
    (worlds,) = made("impacts", table, settings, "worlds", world_tables=tables)
    for scenario, row, k in [("observed", 0, 0), ("past", 0, -1.5), ("past", 1, -3)]:
        days = daily[(daily["date"] - table.loc[row, "date"]).dt.days.between(1, 3)]
        wanted = vapour_pressure_deficit(days["temperature"] + k, days["humidity"]).mean()
        assert worlds.twins[scenario].loc[row, NEXT] == pytest.approx(wanted)

    with pytest.raises(ButforError, match="only 0% of the rows"):
        built(table.assign(station="C"), stations, "worlds", **study)
    with pytest.raises(ButforError, match="second row for one day"):
        built(table, stations, "worlds", **DAILY)
