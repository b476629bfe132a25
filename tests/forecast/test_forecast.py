"""Whole forecasts in memory, on generated fires whose true risk is known."""

import numpy as np
import pandas as pd
import pytest

import generated
import morocco
import report_cases
from butfor.errors import ButforError
from butfor.kinds.forecast.forecaster import scores_of
from butfor.kinds.forecast.kind import KIND
from butfor.kinds.forecast.rows import prepare_rows
from butfor.kinds.forecast.validation import learners_of
from butfor.learning.split import grown
from butfor.report.provenance import Provenance
from butfor.schema import parse
from butfor.study.settings import Settings
from public import public_file
from samples import made

PROVENANCE = Provenance("fires", {}, "", {}, "", None)
FIRES = generated.fires(4000)
IS_TEST = FIRES["date"].dt.year >= 2017


def settings(*, study=None, forecast=None, **given):
    written = {
        "study": generated.study(**study or {}),
        "forecast": {"cutoff": 2017} | (forecast or {}),
    }
    return parse(Settings, generated.SMALL | written | given)


def page_of(findings):
    return " ".join(report_cases.page_of(findings, PROVENANCE, "forecast").split())


def results_in(findings):
    return KIND.results_of(findings, PROVENANCE)


def statuses(findings):
    return {check["check"]: check["status"] for check in results_in(findings)["checks"]}


@pytest.fixture(scope="module")
def balanced():
    is_kept = np.random.default_rng(0).random(len(FIRES)) < 0.15
    return FIRES[(FIRES["large"] == 1) | is_kept]


def test_changing_the_test_rows_changes_no_tested_model_nor_its_alarm_level():
    everyone = settings(
        learners=learners_of(parse(Settings, {"study": generated.study()})), candidates=2
    )
    small = FIRES[:1200]
    later = generated.fires(300, seed=1).assign(
        fire=lambda rows: "A" + rows["fire"],
        date=pd.date_range("2017-01-01", periods=300, freq="3D"),
        wind=lambda rows: (rows["wind"] * 9).mask(rows.index < 50),
        fuel="peat",
    )
    one = made("forecast", small, everyone)
    other = made("forecast", pd.concat([later, small[~IS_TEST[:1200]]]), everyone)
    pd.testing.assert_frame_equal(one.validation, other.validation, check_exact=True)
    (a,), (b,) = one.forecasters, other.forecasters
    assert (a.cost_ratio, a.pool) == (b.cost_ratio, b.pool)
    assert a.final["encoder"] == b.final["encoder"]
    assert a.calibration_scores.tolist() == b.calibration_scores.tolist()
    _, predictors, _ = prepare_rows({"table": small}, {}, everyone)
    assert len(a.final["models"]) == 6
    np.testing.assert_equal(scores_of(a.final, predictors), scores_of(b.final, predictors))
    assert not one.evidence.scores.equals(other.evidence.scores)


def test_a_forecast_finds_the_true_risk_and_beats_the_baselines():
    findings = made("forecast", FIRES, settings(forecast={"cost_ratio": 4}))
    results = results_in(findings)
    weights = results["pool"]["weights"]
    assert max(weights, key=weights.get) == "logistic"
    assert list(results["baselines"]) == ["base_rate", "season", "trend", "combined_rules"]
    assert results["baselines"]["base_rate"]["auc_pr"] == pytest.approx(
        FIRES["large"][IS_TEST].mean()
    )
    assert results["skill"]["auc"]["lower"] > 0.1
    assert "The forecast is better than knowing" in page_of(findings)
    assert (results["verdict"], results["reasons"], results["alarm_level"]) == (
        "supported",
        [],
        0.2,
    )

    new = FIRES[IS_TEST].drop(columns="large")
    forecasts = findings.predict(new[new.columns[::-1]])
    assert (forecasts["probability"] - generated.true_risk(new)).abs().mean() < 0.02
    assert (forecasts["decision"] == "event").equals(forecasts["probability"] >= 0.2)
    assert findings.predict(new[:2].assign(wind=[3, None]))["predictors_missing"].tolist() == [0, 1]
    typed = findings.predict(new.iloc[[0, 0, 0]].assign(fuel=["pine", " PINE", "pien"]))
    assert typed["labels_unfamiliar"].tolist() == [0, 0, 1]
    assert typed["probability"].nunique() == 2
    large = forecasts[FIRES["large"][IS_TEST] == 1]
    assert (large["prediction_set"] != "no event").mean() == pytest.approx(0.9, abs=0.07)


def test_noise_shows_no_skill():
    noise = FIRES.assign(large=np.random.default_rng(0).permutation(FIRES["large"]))
    findings = made("forecast", noise, settings())
    assert "not shown to beat the best" in page_of(findings)
    assert statuses(findings)["skill"] != "supported"


def test_by_default_the_table_sets_the_cut_off_and_alarms_catch_most_events():
    results = results_in(made("forecast", FIRES, settings(forecast={"cutoff": None})))
    assert results["cutoff"] == "2018-01-01"
    assert results["alarm_level"] == pytest.approx(FIRES["large"].mean(), rel=0.5)
    recall = results["learners"][results["chosen"]]["recall"]
    (errors,) = (row for row in results["errors"] if row["cost_ratio"] == results["cost_ratio"])
    assert 1 - errors["miss_rate"] == pytest.approx(recall)
    assert recall > 0.5


def test_the_forecast_follows_severe_test_years_and_so_does_the_stored_model():
    severe = np.random.default_rng(1).random(len(FIRES)) < generated.true_risk(FIRES, 10)
    table = FIRES.assign(large=FIRES["large"].mask(IS_TEST, severe.astype(int)))
    findings = made("forecast", table, settings(learners=["logistic"]))
    rows = results_in(findings)["rows"]
    assert findings.forecasters[0].test_scores.sum() < 0.55 * rows["test_events"]
    assert rows["test_events_expected"] > 0.7 * rows["test_events"]
    next_year = FIRES.assign(date=pd.Timestamp("2019-05-01"))
    risk = generated.true_risk(FIRES, 10).mean()
    for new in (next_year, next_year.drop(columns="date")):
        assert findings.predict(new)["probability"].mean() == pytest.approx(risk, rel=0.25)

    slow = settings(learners=["logistic"], forecast={"known_after": 366})
    results = results_in(made("forecast", table, slow))
    assert results["verdict"] == "unsupported"
    assert f"events where {rows['test_events']} occur" in results["reasons"][0]


def test_one_test_event_gets_no_interval_and_no_support():
    only = FIRES.index == FIRES.index[IS_TEST & (FIRES["large"] == 1)][0]
    findings = made(
        "forecast", FIRES.assign(large=FIRES["large"].mask(IS_TEST, only * 1)), settings()
    )
    assert findings.evidence.scores[["lower", "upper"]].isna().all(axis=None)
    assert statuses(findings)["events"] == "unsupported"
    assert findings.answers.headlines[""].withheld
    assert "event" in set(findings.predict(FIRES)["prediction_set"])  # from the earlier years


def test_copied_rows_are_refused():
    with pytest.raises(ButforError, match="beyond what chance explains"):
        made("forecast", pd.concat([FIRES, FIRES]), settings(study={"id": []}))


def test_a_balanced_table_gives_scores_even_when_the_study_is_silent(balanced):
    findings = made("forecast", balanced, settings())
    assert list(findings.predict(FIRES))[:3] == ["score", "decision", "prediction_set"]
    assert "not real-world probabilities" in page_of(findings)
    assert statuses(findings)["scale"] == "caution"


def test_a_stated_population_rate_gives_real_probabilities(balanced):
    rate = generated.true_risk(FIRES).mean()
    findings = made("forecast", balanced, settings(forecast={"population_rate": rate}))
    alike = made("forecast", balanced, settings(study={"population_rate": rate}))
    pd.testing.assert_frame_equal(alike.predict(FIRES), findings.predict(FIRES))
    assert results_in(findings)["alarm_level"] == pytest.approx(rate, rel=0.5)
    assert (
        findings.predict(FIRES)["probability"] - generated.true_risk(FIRES)
    ).abs().mean() < 0.025
    errors = findings.evidence.errors.query("cost_ratio == 1").set_index("weighting")
    assert errors["miss_rate"]["population"] > 2 * errors["miss_rate"]["none"]
    assert "Manski-Lerman" in page_of(alike)


def test_a_complete_table_gives_probabilities(balanced):
    assert "probability" in made("forecast", balanced, settings(study={"complete": True})).predict(
        FIRES
    )


@pytest.mark.parametrize(
    ("study", "forecast"),
    [
        ({"complete": True}, {"oversampled": True}),
        ({"complete": True}, {"population_rate": 0.1}),
        ({"population_rate": 0.1}, {"population_rate": 0.2}),
        ({"population_rate": 0.1}, {"oversampled": False}),
    ],
)
def test_the_study_and_its_forecast_cannot_disagree_on_the_sampling(study, forecast):
    with pytest.raises(ButforError, match=rf"study\.{next(iter(study))}.*contradicts"):
        made("forecast", FIRES, settings(study=study, forecast=forecast))


def test_too_few_calibration_events_are_explained():
    findings = made(
        "forecast", FIRES[:600], settings(forecast={"coverage": 0.99}, study={"title": "<i>x"})
    )
    assert set(findings.predict(FIRES)["prediction_set"]) == {"both"}
    page = page_of(findings)
    assert "At 99% <b>every set is both classes</b>. That level needs 99 calibration rows" in page
    assert "<i>x" not in page


def test_a_table_of_years_with_a_learner_of_the_users_own():
    yearly = FIRES.assign(date=FIRES["date"].dt.year)
    own = "sklearn.naive_bayes.GaussianNB"
    findings = made("forecast", yearly, settings(study={"cluster": None}, learners=[own]))
    results = results_in(findings)
    assert results["learners"][own]["auc"] > 0.65
    assert results["baselines"]["season"] == results["baselines"]["base_rate"]
    assert "gives no months" in page_of(findings)


def test_the_neural_network_joins_only_the_default_learners():
    default = parse(Settings, {"study": generated.study()})
    assert learners_of(default) == (*default.learners, "neural_network")
    assert learners_of(settings()) == ("lightgbm", "logistic")


def test_many_events_get_larger_trees():
    few, many = (np.arange(20_000) < events for events in (300, 2000))
    assert [grown({"num_leaves": 8}, each)["num_leaves"] for each in (few, many)] == [8, 16]
    assert [grown({"max_depth": 3}, each)["max_depth"] for each in (few, many)] == [3, 4]


def test_the_published_columns_are_the_real_ones():
    path = public_file("morocco/published_columns.txt")
    assert path.read_text().split() == morocco.PUBLISHED_COLUMNS
