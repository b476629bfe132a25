import numpy as np
import pandas as pd
import pytest

from butfor.answers.interval import Interval
from butfor.answers.table import Answer
from butfor.errors import ButforError
from butfor.inputs.synthetic import synthetic_panel
from butfor.kinds.precursors.panel import first_panel
from butfor.kinds.precursors.placebo import rank_among
from butfor.kinds.precursors.rule import episodes_of, regional_mean, run_means
from butfor.kinds.precursors.unseen_years import forecast_unseen_years
from butfor.kinds.precursors.verdict import decide, score_forecasts
from butfor.study.checks import worst
from panels import ONE_EVENT, SYNTHETIC, analyse_panel, settings

STUDY = {"predictors": SYNTHETIC, "select": 2}


@pytest.fixture(scope="module")
def planted():
    return synthetic_panel(planted=True, rng=np.random.default_rng(1))


@pytest.fixture(scope="module")
def noise():
    return synthetic_panel(planted=False, rng=np.random.default_rng(1))


@pytest.fixture(scope="module")
def found(planted):
    return analyse_panel(planted, settings(**STUDY, replication={"ends": "2015-07-25"}))


def unseen(table):
    chosen = settings(**STUDY)
    return forecast_unseen_years(first_panel(table, chosen), chosen)


def test_planted_precursors_are_found_and_supported(found):
    assert found.ideal_types.selected == ["ridge", "soil_moisture"]
    assert set(found.forecasts.folds["predictor"]) == {"ridge", "soil_moisture"}
    assert (found.gain.verdict, found.verdict.years) == ("supported", 20)
    assert found.replicated.errors.set_index("fit").loc["transferred", "error_rate"] < 0.15


def test_correlated_noise_scores_well_within_an_event_but_is_unsupported(noise):
    found = analyse_panel(noise, settings({"placebos": 9}, predictors=SYNTHETIC))
    assert found.placebo.ranks["median_error_rate"].max() < 0.25
    assert (found.gain.verdict, found.verdict.skilful_leads) == ("unsupported", [])


def test_a_single_event_is_unsupported_even_with_real_precursors(planted):
    found = analyse_panel(planted[planted["date"] > "2020"], settings(ONE_EVENT, **STUDY))
    assert found.classifier.errors["error_rate"][0] < 0.05
    assert found.gain.verdict == "unsupported"


def test_placebos_avoid_every_heat_wave_and_repeat_the_real_procedure(found):
    ranks = found.placebo.ranks.set_index("predictors")
    assert ranks.loc["selected", "error_rate"] == found.classifier.errors["error_rate"][0]
    assert list(ranks["dates"]) == [19, 19]
    assert found.placebo.p_value == ranks["p_value"].max()
    regional = found.panel.temperatures.mean(axis=1).rolling(4).mean()
    ends = pd.DatetimeIndex(found.placebo.errors["ends"])
    hottest = max(regional[ends].max(), regional[ends + pd.Timedelta(days=30)].max())
    assert hottest <= found.waves.episodes["threshold"].iloc[0] < regional["2020-07-20"]


def test_ties_count_against_the_real_event():
    ranked = rank_among(pd.DataFrame({"error_rate": [0.0, 0.1, 0.2, 0.3]}), 0.1)
    assert (ranked["rank"], ranked["p_value"]) == (3, 0.6)


def test_a_forecast_uses_nothing_of_its_block_that_comes_after_its_issue(planted, found):
    """From 1 July 2020 all is changed. Forecasts issued before then must stay as they were."""
    changed = planted.copy()
    changed.loc[changed["date"] >= "2020-07-01", ["temperature", *SYNTHETIC[:5]]] += 9
    before, after = found.forecasts, unseen(changed)
    old, new = (
        each.cases.set_index("starts").drop(columns="is_heat_wave") for each in (before, after)
    )
    pd.testing.assert_frame_equal(old.loc["2017":"2020-07-14"], new.loc["2017":"2020-07-14"])
    assert old.loc["2020-07-15", "forecast"] != new.loc["2020-07-15", "forecast"]
    pd.testing.assert_frame_equal(before.folds.tail(2), after.folds.tail(2))
    assert before.folds["threshold"][0] < after.folds["threshold"][0]


def test_a_shared_warming_trend_is_not_skill(noise):
    trend = (noise["date"].dt.year - 2010) * 0.3
    warming = noise.assign(temperature=noise["temperature"] + trend, wind=noise["wind"] + trend)
    _, by_lead = score_forecasts(unseen(warming), settings(**STUDY))
    assert by_lead[14][0].interval.lower < 0


def test_a_predictor_that_only_one_block_has_is_no_help_to_it(planted):
    late = planted.assign(ridge=planted["ridge"].where(planted["date"] > "2017"))
    chosen = settings(predictors=["ridge"], select=["ridge"])
    cases = forecast_unseen_years(first_panel(late, chosen), chosen).cases
    assert cases.empty  # the years without any predictor do not count
    chosen = settings(predictors=["ridge", "wind"], select=["ridge"])
    cases = forecast_unseen_years(first_panel(late, chosen), chosen).cases.query("year >= 2017")
    np.testing.assert_allclose(cases["forecast"], cases["persistence"], atol=0.005)


def test_a_panel_of_one_place_is_refused_before_any_fit(planted):
    with pytest.raises(ButforError, match="`kind: forecast` with a `lead`"):
        first_panel(planted[planted["place"] == planted["place"].iloc[0]], settings(**STUDY))


def test_missing_mountains_do_not_make_a_hot_day():
    days = pd.date_range("2020-07-01", periods=3)
    values = pd.DataFrame({"a": 30.0, "b": [30, 30, np.nan], "peak": [0, np.nan, np.nan]}, days)
    np.testing.assert_array_equal(regional_mean(values).round(3), [20, 20, np.nan])


def test_runs_and_episodes_by_hand():
    daily = pd.Series([0, 9, 9, 9, 0, 0, 0, 7, 7, 0.0], pd.date_range("2020-07-01", periods=10))
    means = run_means(daily, days=2)
    episodes = episodes_of(means[means > 5], days=2)
    found = [(row.starts.day, row.ends.day, row.peak) for row in episodes.itertuples()]
    assert found == [(2, 4, 9), (8, 9, 7)]


@pytest.mark.parametrize(
    ("heat_waves", "has_skill", "words"),
    [
        (10, True, ["supported", "supported", "supported"]),
        (10, False, ["unsupported", "unsupported", "unsupported"]),
        (9, True, ["caution", "caution", "caution"]),
        (0, False, ["caution", "unsupported", "unsupported"]),
    ],
)
def test_the_verdicts_rules(heat_waves, has_skill, words):
    gain = Answer("skill", Interval(0.1, 0.05 if has_skill else -0.05, 0.2), "", "", "")
    assert [worst(decide(gain, heat_waves, p)["status"]) for p in (1 / 20, 0.06, np.nan)] == words
