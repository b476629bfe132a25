"""Counts and amounts."""

import numpy as np
import pandas as pd
import pytest
from glum import GeneralizedLinearRegressor
from numpy.testing import assert_allclose

import harm
from butfor.errors import ButforError
from butfor.kinds.impacts.surroundings import lag_windows
from butfor.learning.families import QuasiPoisson, rate_learner
from butfor.learning.registry import learner_named
from butfor.study.run import DEFAULT_LEARNERS
from samples import comparison_for, made, settings_of

CITY = harm.city()


def answer(table, study, *more, **settings):
    found, *rest = made("impacts", table, settings_of(study, **settings), "answer", *more)
    return found.totals.iloc[0], *rest


@pytest.mark.parametrize("name", DEFAULT_LEARNERS)
def test_each_learner_finds_a_rate_whatever_the_exposure(name):
    rng = np.random.default_rng(0)
    x = np.c_[np.arange(2000) % 2, rng.normal(size=2000)]
    exposure = np.where(x[:, 1] > 0, 50.0, 2.0)
    y = rng.poisson(exposure * (1 + 2 * x[:, 0])).astype(float)
    family, learner = QuasiPoisson(exposure * y.sum() / exposure.sum()), rate_learner(name)
    shape = learner.default(40) | ({"colsample_bynode": 1.0} if name == "random_forest" else {})
    model = family.fit(name, learner.prepare(x), y, shape, seed=0)
    rates = family.predict(name, model, x) / exposure
    assert_allclose(pd.Series(rates).groupby(x[:, 0]).mean(), [1, 3], rtol=0.08)
    stored = learner_named(name).load(learner.dump(model))
    assert_allclose(learner.predict_rate(stored, x), learner.predict_rate(model, x))


def test_the_step_is_a_ridge_poisson_regression():
    comparison = comparison_for(harm.burned(600), settings_of(harm.fire_study(outcome=harm.AREA)))
    design, y = comparison.model.design, comparison.sample.events
    ridges = comparison.sample.family.unit * design.ridges
    theirs = GeneralizedLinearRegressor(
        family="poisson", alpha=1 / len(y), l1_ratio=0, P2=ridges[1:], gradient_tol=1e-9
    ).fit(terms := np.hstack(design.x.parts)[:, 1:].copy(), y)
    fitted = comparison.recalibrate(None).fit.fitted
    assert_allclose(fitted, theirs.predict(terms), rtol=1e-3)
    assert fitted.sum() == pytest.approx(y.sum(), rel=1e-5)


def test_a_final_model_of_counts_follows_the_exposure():
    ((model,),) = made(
        "impacts", CITY, settings_of(harm.city_study(), learners=["logistic"]), "final_models"
    )
    assert model.predict(CITY).sum() == pytest.approx(CITY["deaths"].sum(), rel=0.01)
    assert_allclose(model.predict(CITY.assign(people=2 * CITY["people"])), 2 * model.predict(CITY))


def test_the_units_of_an_amount_change_no_ratio():
    table, study = harm.burned(900), harm.fire_study(outcome=harm.AREA)
    (hectares,), (acres,) = (answer(table.assign(area=k * table["area"]), study) for k in (1, 2471))
    ratio = ["risk_ratio", "risk_ratio_lower", "risk_ratio_upper"]
    assert_allclose(acres[ratio].astype(float), hectares[ratio].astype(float), rtol=1e-4)
    assert acres["attributable"] == pytest.approx(2471 * hectares["attributable"], rel=1e-3)
    assert hectares["risk_ratio_lower"] < np.exp(0.08 * 1.5) < hectares["risk_ratio_upper"]


def test_lags_come_from_each_places_own_days_before_any_filter():
    other = CITY.assign(temperature=CITY["temperature"] + 4)
    table = pd.concat([CITY.assign(city="a"), other.assign(city="b")]).sample(
        frac=1, random_state=0
    )
    summer = {"column": "month", "equals": [6, 7, 8]}
    study = harm.city_study(id=["city", "date"], daily={"by": "city"}, where=summer, lags=21)
    found, worlds = made("impacts", table, settings_of(study), "observations", "worlds")
    row = found.cases.index[found.cases["id"] == "b-2007-06-01"].item()
    week = other.set_index("date").loc["2007-05-18":"2007-05-24", "temperature"].mean()
    assert worlds.predictors.loc[("past", row), "city"] == "b"
    lagged = worlds.predictors["temperature (days 8-14 before)"]
    assert lagged["observed", row] == pytest.approx(week)
    assert lagged["past", row] == pytest.approx(week + harm.COOLING)
    with pytest.raises(ButforError, match=r"daily\.by"):
        made("impacts", table, settings_of(study | {"daily": None}), "worlds")


@pytest.mark.parametrize("days", [1, 3, 4, 21, 60])
def test_the_windows_hold_each_lag_once(days):
    assert [lag for window in lag_windows(days) for lag in window] == list(range(1, days + 1))


def test_a_few_huge_fires_are_not_supported():
    table = harm.burned(900)
    table.loc[::150, "area"] = 1e4
    study = harm.fire_study(outcome=harm.AREA)
    (verdicts,) = made("impacts", table, settings_of(study, learners=["logistic"]), "verdicts")
    assert verdicts.checks.set_index("check").loc["events", "status"] == "unsupported"


@pytest.mark.parametrize(
    ("table", "changes", "message"),
    [
        (CITY.assign(deaths=CITY["deaths"] / 7), {}, "kind: amount"),
        (CITY.assign(deaths=CITY["deaths"] - 30), {}, "below zero"),
        (CITY.assign(deaths=4), {}, "is 4 in every"),
        (CITY.assign(people=-1), {}, "no exposure can be"),
        (CITY.assign(smog=CITY["deaths"] / CITY["people"]), {}, "Leakage"),
        (CITY[::7], {"lags": 7}, "lags: 0"),
        (CITY, {"event": "deaths", "outcome": None}, "outcome: {column: deaths, kind: count}"),
        (CITY, {"event": "deaths"}, "either an `event`"),
        (CITY, {"population_rate": 0.1}, "goes with an `event`"),
        (CITY, {"by": "deaths"}, "the outcome itself"),
        (CITY, {"predictors": ["smog"], "lags": 7}, "among the `predictors`"),
    ],
)
def test_refusals(table, changes, message):
    with pytest.raises(ButforError, match=message):
        made("impacts", table, settings_of(harm.city_study(**changes)), "worlds")


def test_what_cannot_fit_an_outcome_says_so():
    with pytest.raises(ButforError, match="only yes-or-no"):
        made("impacts", CITY, settings_of(harm.city_study(), learners=["neural_network"]))
    with pytest.raises(ButforError, match="forecast predicts a yes-or-no"):
        made("forecast", CITY, settings_of(harm.city_study()))
