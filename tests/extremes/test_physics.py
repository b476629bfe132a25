"""A record weighed against climate models and its neighbours; and two indices together."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from butfor.answers.interval import Interval
from butfor.errors import ButforError
from butfor.kinds.extremes.compound import joint_chance
from butfor.kinds.extremes.physics import Prior, regions_of, usual_prior
from butfor.kinds.extremes.places import fit_places
from weather_records import (
    TODAY,
    concluded,
    daily_heat,
    model_runs,
    prepared,
    settings_of,
    yearly_heat,
)

RAIN = {"hazard": "precipitation", "variable": {"column": "tx", "units": "mm"}}
LIMITS = np.array([0.5, 0.025, 0.975])
MODELS = {"table": "models.csv"}


def record(estimate, error):
    return Interval(estimate, estimate - 1.96 * error, estimate + 1.96 * error)


def series_at(latitude, longitude, value=40):
    columns = {"latitude": latitude, "longitude": longitude, "value": value, "date": pd.NaT}
    return pd.DataFrame([columns])


def test_the_posterior_is_that_of_rejection_sampling():
    rng, prior = np.random.default_rng(0), Prior(1.5, 0.6, 0.8, "")
    true = 1.5 + rng.standard_t(4, 400_000)
    seen = np.where(
        rng.random(len(true)) < 0.05, rng.normal(1.5, 5, len(true)), rng.normal(true, 0.7)
    )
    expected = np.quantile(true[np.abs(seen - 0.2) < 0.1], LIMITS)
    assert prior.updated(record(0.2, 0.7), LIMITS) == pytest.approx(expected, abs=0.06)


def test_a_weak_record_leaves_the_prior_and_a_contradicting_one_widens_the_interval():
    prior = Prior(1.5, 0.3, 0.8, "")
    assert prior.updated(record(30, 300), LIMITS) == pytest.approx(
        prior.of_places(LIMITS), abs=0.08
    )
    agreeing, contradicting = (prior.updated(record(each, 0.3), LIMITS) for each in (1.5, -0.5))
    assert contradicting[0] < 0
    assert np.ptp(contradicting) > 1.5 * np.ptp(agreeing)


@pytest.mark.parametrize(
    ("keys", "place", "mean", "source"),
    [
        ({"region": "med"}, (np.nan, np.nan), 1.7, "the hottest day in Mediterranean"),
        ({}, (40.6, -110), 1.53, "the hottest day in Western North America"),
        ({}, (40.6, 250), 1.53, "the hottest day in Western North America"),
        ({}, (np.nan, np.nan), 1.31, "the hottest day over all land"),
        ({"hazard": "cold"}, (40.6, -110), 2.07, "the coldest night"),
        ({"hazard": "cold", "index": {"months": 4}}, (40.6, -110), 1.1, "mean temperature"),
        ({"hazard": "cold", "index": {"days": 60}}, (40.6, -110), 1.25, "mean temperature"),
        ({"index": {"months": [12, 1, 2]}}, (-40, 174), 0.92, "the hottest day in New Zealand"),
        (RAIN, (40.6, -110), 0.0415, "the wettest day"),
        (RAIN | {"index": {"days": 5}}, (40.6, -110), 0.033, "the wettest five days"),
        (RAIN | {"link": "shift"}, (40.6, -110), 4.15, "the wettest day"),
    ],
)
def test_the_built_in_models_follow_the_index_and_the_place(keys, place, mean, source):
    study = settings_of(**keys).study
    prior = usual_prior(series_at(*place), 100, study)
    assert prior.mean == pytest.approx(mean, rel=0.1)
    assert source in prior.source


@pytest.mark.parametrize(
    "keys",
    [RAIN | {"index": {"days": 30}}, RAIN | {"index": {"take": "sum"}}, {"method": "wwa"}],
)
def test_other_indices_and_wwas_method_have_none(keys):
    assert usual_prior(series_at(np.nan, np.nan), 100, settings_of(**keys).study) is None


@pytest.mark.parametrize(
    ("place", "regions"),
    [
        ((41.9, -87.6), ("ENA",)),  # Chicago
        ((52.5, 13.4), ("WCE",)),  # Berlin, which the box around northern Europe holds too
        ((26.1, -98.2), ("NCA",)),  # the Rio Grande, inside the box around central North America
        ((66.0, -175.0), ("RAR",)),  # Chukotka, beyond the date line
        ((21.3, -157.9), ()),  # Honolulu
    ],
)
def test_a_place_lies_in_the_region_whose_outline_holds_it(place, regions):
    assert regions_of(settings_of().study, *place) == regions


@pytest.mark.parametrize(("at_most", "source"), [(0, "mean temperature"), (-2, "coldest night")])
def test_common_days_follow_their_season_and_not_its_coldest_night(at_most, source):
    table = daily_heat(first=1990).assign(tx=lambda t: t["tx"] - (5 if at_most == 0 else 2))
    run = prepared(table, hazard="cold", time="date", event={"at_most": at_most})
    assert source in usual_prior(run.series, at_most, run.settings.study).source


def test_a_years_whole_rain_is_not_taken_for_its_wettest_day():
    assert usual_prior(series_at(40.6, -110, 800), 1200, settings_of(**RAIN).study) is None


def test_a_region_far_from_the_record_is_refused():
    with pytest.raises(ButforError, match="lies far outside it"):
        regions_of(settings_of(region="WCA").study, 40.6, -110)


@pytest.mark.parametrize("runs", [{"name": "hot_r{}i1p1f1"}, {"name": "{}", "pooled": True}])
def test_a_model_counts_once_and_its_runs_sharpen_it(runs):
    def models(seeds):
        hot = model_runs(3, seeds, runs["name"])
        if "pooled" in runs:
            hot = hot.assign(run=hot["model"], model="hot")
        return concluded(
            yearly_heat(), pd.concat([model_runs(), hot], ignore_index=True), models=MODELS
        )

    one, ten = models([20]), models(range(20, 30))
    assert ten.ensemble.models["runs"].tolist() == [1, 1, 1, 10]
    widths = [
        np.ptp(
            each.ensemble.answers.query("quantity == 'intensity_change'").iloc[-1][
                ["lower", "upper"]
            ]
        )
        for each in (one, ten)
    ]
    assert widths[1] == pytest.approx(widths[0] / 10**0.5, rel=0.25)
    alone = [
        each.answers.interval("intensity_change", "preindustrial", "", "models")
        for each in (one, ten)
    ]
    assert alone[1].estimate == pytest.approx(alone[0].estimate, abs=0.5)


def test_the_ledger_sees_the_choice_of_models():
    runs = pd.concat([model_runs(0.5, [1]), model_runs(3, [2])], ignore_index=True)
    low, high = (
        concluded(yearly_heat(), runs, models=MODELS | {"include": name}).answers.for_ledger()
        for name in ("m1", "m2")
    )
    assert low["preindustrial"]["estimate"] < high["preindustrial"]["estimate"] - 1


def test_neighbours_inform_each_other_and_show_up_the_odd_one():
    stations = {
        f"s{n}": yearly_heat(n).assign(lat=40 + n // 4 / 2, lon=-110 + n % 4 / 2) for n in range(16)
    }
    stations["s5"]["tx"] += 6 * (stations["s5"]["gmst"] - TODAY)
    table = pd.concat(stations, names=["station"]).reset_index(0)
    run = concluded(table, id="station", coordinates={"latitude": "lat", "longitude": "lon"})
    found = fit_places(run.places, run.climate, run.observed, run.priors, run.settings)
    found = found.query("quantity == 'intensity_change'").set_index("place")
    assert found.index[found["is_odd"]].tolist() == ["s5"]
    errors = (found[["estimate", "record_estimate"]] - 1.5 * TODAY).abs()
    assert errors.loc["s5", "estimate"] < 1 < 6 < errors.loc["s5", "record_estimate"]
    assert errors.drop("s5").mean()["estimate"] < 0.6 * errors.drop("s5").mean()["record_estimate"]


@pytest.mark.parametrize("rho", [-0.4, 0.7])
def test_a_joint_chance_is_that_of_scipys_multivariate_t(rho):
    limits = stats.t.ppf([0.02, 0.1], 4)
    theirs = stats.multivariate_t([0, 0], [[1, rho], [rho, 1]], df=4).cdf(
        limits, maxpts=200_000, random_state=0
    )
    assert joint_chance(np.array(0.1), np.array(0.02), rho, 4) == pytest.approx(theirs, rel=0.02)


def test_hot_and_dry_together_against_the_truth():
    table, rng = yearly_heat(first=1850), np.random.default_rng(1)
    warming, tie = table["gmst"] - TODAY, stats.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]])
    hot, dry = tie.rvs(len(table), rng).T
    hot[-1], dry[-1] = 1.2, 1.0
    table = table.assign(
        tx=30 + 1.5 * warming + 1.5 * hot, rain=200 * np.exp(-0.1 * warming - 0.3 * dry)
    )
    together = {"hazard": "drought", "variable": {"column": "rain", "units": "mm"}}
    found = concluded(table, distribution="gaussian", together=together).answers
    today, past = tie.cdf([-1.2, -1.0]), tie.cdf([-1.2 - TODAY, -1.0 - TODAY / 3])
    period, ratio = (
        found.interval(f"joint_{name}", "preindustrial") for name in ("return_period", "risk_ratio")
    )
    assert period.lower < 1 / today < period.upper < 1 / stats.norm.sf([1.2, 1.0]).prod()
    assert 1 < ratio.lower < today / past < ratio.upper
