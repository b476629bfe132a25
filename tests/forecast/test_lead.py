"""Forecasts at a lead, from generated daily weather whose precursor is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import ndtr

import report_cases
from butfor.errors import ButforError
from butfor.kinds.forecast.kind import KIND
from butfor.report.provenance import Provenance
from butfor.schema import parse
from butfor.study.settings import Settings
from samples import made

PROVENANCE = Provenance("heat", {}, "", {}, "", None)
ROWS = "forecast_rows", "forecast_predictors"


def days(seed=0, *, effect=0.7):
    """Heat persists, and follows the soil of ten days before. `theirs` knows the rest of it."""
    rng, dates = np.random.default_rng(seed), pd.date_range("2001-01-01", "2016-12-31")
    soil, air = lfilter([0.6], [1, -0.8], rng.normal(size=(2, len(dates))))
    heat = effect * np.roll(soil, 10) + 0.7 * air
    theirs = ndtr(air + rng.normal(0, 0.7, len(dates)) - 1)
    table = {"date": dates, "soil": soil, "heat": heat, "hot": heat > 1, "theirs": theirs}
    return pd.DataFrame(table)


DAYS = days()


def settings(study=None, **forecast):
    summer = {"column": "month", "at_least": 5, "at_most": 9}
    usual = {"time": "date", "event": "hot", "predictors": ["soil", "heat"], "where": summer}
    written = {"study": usual | (study or {}), "forecast": {"cutoff": 2013, "lead": 10} | forecast}
    return parse(Settings, written | {"effort": "quick", "learners": ["ridge"], "workers": 1})


def results_in(findings):
    return KIND.results_of(findings, PROVENANCE)


def test_lags_are_by_date_and_place_and_reach_behind_the_filter():
    both = pd.concat([DAYS.assign(town="a", height=1), days(1).assign(town="b", height=2)])
    study = {"id": ["town", "date"], "predictors": ["soil", "heat", "height"]}
    table = both[both["date"] != "2005-04-19"].sample(frac=1, random_state=0)
    rows, x = made("forecast", table, settings(study), *ROWS)
    row = x[rows.cases["id"] == "b-2005-05-01"].iloc[0]
    soil = days(1).set_index("date")["soil"]
    assert row["soil (latest)"] == pytest.approx(soil["2005-04-21"])
    assert row["soil (1-2 days earlier)"] == pytest.approx(soil["2005-04-20"])
    assert row["soil (second week)"] == pytest.approx(soil["2005-04-08":"2005-04-14"].mean())
    assert row["height"] == 2
    assert "soil" not in x


@pytest.fixture(scope="module")
def found():
    return made("forecast", DAYS, settings(lead=[1, 10, 40]))


def test_skill_is_found_at_the_precursors_lead_and_not_beyond(found):
    one, ten, forty = results_in(found)["designs"].values()
    assert one["baselines"]["persistence"]["auc"] > 0.85
    skill = found.checks.query("check == 'skill'").set_index("design")["status"]
    assert (ten["lead"], skill["lead_10"]) == (10, "supported")
    assert ten["skill"]["auc"]["estimate"] > 0.1
    assert "supported" not in (skill["lead_40"], forty["verdict"])
    page = report_cases.text_of(report_cases.page_of(found, PROVENANCE, "forecast"))
    assert "be foreseen 1 day ahead?" in page
    assert "Skill against lead" in page


def test_real_costs_are_those_of_the_test_years_alarms(found):
    tested = found.evidence.predictions.query("design == 'lead_10' and model == 'combined'")
    is_alarm = tested["score"].to_numpy() >= found.forecasters[1].alarm_level
    events = found.rows.cases["event"][tested["row"]].to_numpy()
    costs = [found.answers.get(n, "lead_10") for n in ("alarms", "false_alarms", "missed")]
    assert [each.interval.estimate for each in costs] == pytest.approx(
        [
            is_alarm.sum() / 4,
            (is_alarm & ~events).sum() / events.sum(),
            100 * (~is_alarm)[events].mean(),
        ],
        rel=0.01,
    )


def test_a_day_is_forecast_from_a_table_that_ends_its_lead_before(found):
    recent = DAYS[DAYS["date"].between("2016-05-01", "2016-07-31")]
    blank = recent.assign(
        **{n: recent[n].mask(recent["date"] > "2016-07-21") for n in recent.columns[1:]}
    )
    whole, early = (found.predict(table, design="lead_10") for table in (recent, blank))
    pd.testing.assert_frame_equal(whole, early)
    assert whole["predictors_missing"].iloc[-1] == 0 < whole["predictors_missing"].iloc[0]


def test_an_outside_forecast_is_scored_on_its_own_dates_and_can_be_built_on():
    theirs = DAYS[["date", "theirs"]][::3].rename(columns={"theirs": "week_2"})[::-1]
    named = {"office": {"table": "theirs.csv", "column": "week_2"}}
    beside, upon = (
        made("forecast", DAYS, chosen, forecast_outside={"office": theirs})
        for chosen in (
            settings({"predictors": ["heat"]}, baselines=named),
            settings({"predictors": ["soil", "heat", "office"]}, baselines=named),
        )
    )
    results = results_in(beside)
    assert (results["skill"]["auc"]["baseline"], results["verdict"]) == ("office", "unsupported")
    assert results["gains"]["office"]["rows"] == results["gains"]["season"]["rows"] / 3
    page = report_cases.page_of(beside, PROVENANCE, "forecast")
    assert "The forecast is no better than the outside forecast office." in page
    assert results_in(upon)["gains"]["office"]["lower"] > 0.05
    assert "adds to it by more than chance" in report_cases.page_of(upon, PROVENANCE, "forecast")
    new = DAYS[-60:]
    low, high = (upon.predict(new.assign(week_2=p))["probability"] for p in (0.1, 0.9))
    assert (low < high).all()


def test_knowing_the_warming_trend_is_no_skill():
    years = (DAYS["date"] - DAYS["date"].mean()).dt.days / 365
    heat = days(effect=0)["heat"] + 0.2 * years
    table = DAYS.assign(soil=years + DAYS["soil"] / 10, heat=heat, hot=heat > 1)
    results = results_in(made("forecast", table, settings(lead=30, cutoff=2009)))
    assert results["gains"]["season"]["lower"] > 0
    assert results["skill"]["auc"]["lower"] < 0


def test_knowing_each_places_season_is_no_skill():
    """Two places have opposite seasons, and a predictor that says nothing else."""
    rng, summer = np.random.default_rng(0), np.cos((DAYS["date"].dt.day_of_year - 200) / 58.1)
    table = pd.concat(
        DAYS[["date"]].assign(town=town, sun=sun, hot=rng.random(len(DAYS)) < ndtr(sun / 2 - 2))
        for town, sun in [("north", summer), ("south", -summer)]
    )
    study = {"id": ["town", "date"], "predictors": ["sun"], "where": []}
    results = results_in(made("forecast", table, settings(study, cutoff=2011)))
    assert min(results["gains"][name]["lower"] for name in ("season", "location")) > 0
    assert results["skill"]["auc"]["lower"] < 0


LATE = {"late": {"column": "theirs", "issued": "issued"}}


@pytest.mark.parametrize(
    ("table", "study", "forecast", "message"),
    [
        (DAYS.assign(soil_lag_7=1.0), {"predictors": "soil_lag_7"}, {}, "not be known 10 days"),
        (DAYS.assign(soil=DAYS["heat"].shift(-6)), {}, {}, "event of 6 days later"),
        (DAYS, {"where": {"column": "soil", "above": 0}}, {}, "not known in time"),
        (pd.concat([DAYS, days(1)]), {}, {}, "second row for one day"),
        (DAYS[::7], {}, {}, "needs a row for each day"),
        (DAYS.assign(issued=DAYS["date"] - pd.Timedelta(days=9)), {}, {"baselines": LATE}, "late"),
        (DAYS, {"predictions": {"ecmwf": "ecmwf.csv"}}, {}, "forecast.baselines"),
    ],
)
def test_what_would_not_be_known_in_time_is_refused(table, study, forecast, message):
    with pytest.raises(ButforError, match=message):
        made("forecast", table, settings(study, **forecast), *ROWS)
