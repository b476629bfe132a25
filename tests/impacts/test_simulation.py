from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import generated
import samples
from butfor.kinds.impacts.audit.selection import METRICS, compare_metrics, with_monte_carlo_error
from butfor.kinds.impacts.simulation import (
    Replicate,
    draw_outcomes,
    replicates_wanted,
    run_replicate,
)
from butfor.kinds.impacts.simulation_summary import (
    median_with_error,
    summarise,
)
from butfor.kinds.impacts.truths import INDEPENDENT_TRUTHS
from butfor.kinds.impacts.verdict import measure_simulation


@pytest.fixture(scope="module")
def retuning():
    settings = samples.settings_for(candidates=3, retune=True)
    return samples.made("impacts", generated.fires(), settings, "experiment")[0]


@pytest.fixture(scope="module")
def experiment(retuning):
    return replace(retuning, retune_among=None)


@pytest.mark.parametrize("truth", INDEPENDENT_TRUTHS[:-1])
def test_independent_truths_keep_the_event_rate_and_rise_with_warming(experiment, truth):
    true, _ = draw_outcomes(experiment, Replicate(truth, 0))
    observed, past, future = true.target.mean(axis=0)
    assert observed == pytest.approx(experiment.comparison.sample.events.mean())
    assert past < observed < future


def test_both_errors_are_as_defined(experiment):
    replicate = Replicate("logistic", 3)
    (true, _), outcomes = draw_outcomes(experiment, replicate)
    records = run_replicate(experiment, replicate).set_index(["learner", "world", "estimator"])
    row = records.loc["lightgbm", "past", "paper"]
    true_ratio = true[:, 0].mean() / true[:, 1].mean()
    assert row["risk_ratio"] == pytest.approx(outcomes[:, 0].mean() / row["counterfactual_risk"])
    assert row["log_error"] == pytest.approx(abs(np.log(row["risk_ratio"] / true_ratio)))
    assert row["paper_error"] == pytest.approx(
        abs(np.log(row["counterfactual_risk"] / true[:, 1].mean()))
    )
    assert row["ate_error"] == pytest.approx(abs(row["ate"] - (true[:, 0] - true[:, 1]).mean()))
    assert row["covered"] == (row["risk_ratio_lower"] <= true_ratio <= row["risk_ratio_upper"])
    assert row[METRICS].notna().all()
    assert np.isnan(records.loc[("lightgbm", "past", "model"), "covered"])
    assert set(records.index.unique("estimator")) == {
        "targeted",
        "paper",
        "model",
        "ppi",
        "ppi_weighted",
    }


def test_the_long_run_of_a_varying_slope_is_the_mean_over_its_draws(experiment):
    draws = [draw_outcomes(experiment, Replicate("yearly_slope", n))[0] for n in range(300)]
    mean = np.mean([draw.given.mean(axis=0) for draw in draws], axis=0)
    assert mean == pytest.approx(draws[0].target.mean(axis=0), rel=0.01)
    assert np.std([draw.given[:, 2].mean() / draw.given[:, 0].mean() for draw in draws]) > 0.01


def test_learners_take_turns_alone_once_the_full_replicates_are_done():
    settings = samples.settings_for(replicates=3, full_replicates=1)
    of_one = [each.alone for each in replicates_wanted(settings) if each.truth == "threshold"]
    assert of_one == [None, "logistic", "lightgbm"]


def test_ten_replicates_are_a_test_and_the_quick_effort_makes_none():
    table, study = generated.fires(600), {"worlds": {"future": {"warming": 2}}}
    for sizes, status in [({}, "caution"), ({"replicates": 10, "full_replicates": 1}, "supported")]:
        found = samples.findings_for(table, study, learners=["logistic"], **sizes)
        assert found.simulation.replicates == sizes.get("replicates", 0)
        assert found.verdicts.checks.set_index("check").loc["tested", "status"] == status
    assert found.simulation.full_replicates == 1


def test_a_learner_alone_has_its_own_interval_within_the_headlines(experiment):
    ratio = ["risk_ratio_lower", "risk_ratio", "risk_ratio_upper"]
    every = run_replicate(experiment, Replicate("threshold", 1)).query("estimator == 'targeted'")
    alone = run_replicate(experiment, Replicate("threshold", 1, "lightgbm"))
    assert set(alone["learner"]) == {"headline"}
    np.testing.assert_allclose(alone[ratio], every.query("learner == 'lightgbm'")[ratio])


def test_a_replicate_does_not_depend_on_those_before_it(experiment):
    run_replicate(experiment, Replicate("threshold", 0))
    used, fresh = (
        run_replicate(e, Replicate("lightgbm", 1)) for e in (experiment, replace(experiment))
    )
    pd.testing.assert_frame_equal(used, fresh, check_exact=True)


def test_retuning_on_the_real_outcomes_repeats_the_real_tuning(experiment, retuning):
    plain = experiment
    events = plain.comparison.sample.events
    noise = np.random.default_rng(0).permutation(events)
    assert retuning.refit(["lightgbm"], events, seed=0)["lightgbm"].equals(
        plain.refit(["lightgbm"], events, seed=0)["lightgbm"]
    )
    assert not retuning.refit(["lightgbm"], noise, seed=0)["lightgbm"].equals(
        plain.refit(["lightgbm"], noise, seed=0)["lightgbm"]
    )


def test_a_fit_that_fails_is_counted_with_its_reason(experiment):
    never = np.full_like(experiment.truths.of_learners["logistic"], 1e-12)
    barren = replace(experiment, truths=replace(experiment.truths, of_learners={"logistic": never}))
    found = summarise(
        run_replicate(e, Replicate("logistic", n)) for n, e in enumerate([experiment, barren])
    )
    assert list(found.failures["learner"]) == ["lightgbm", "logistic"]
    assert set(found.failures["replicate"]) == {1}
    assert "only non-events" in found.failures["failure"][0]
    assert found.replicates == 2


def known_records(replicates):
    """Learner b is worse, and its AUC says the opposite. The headline covers 3 times in 4."""
    rows = [
        {"truth": truth, "replicate": n, "learner": learner, "world": "w", "estimator": "targeted"}
        | dict.fromkeys(["log_error", "paper_error", "ate_error", "width", *METRICS], error)
        | {"covered": float(n % 4 > 0)}
        for truth, scale in [("a", 1), ("threshold", 2)]
        for n in range(replicates)
        for learner, error in [("a", 0.1 * scale), ("b", 0.3 * scale), ("headline", 0.05 * scale)]
    ]
    return [pd.DataFrame(rows)]


def test_the_summary_by_hand():
    found = summarise(known_records(20))
    regret = (
        compare_metrics(found).regret.query("family == 'learners'").set_index("metric")["log_error"]
    )
    assert (regret["auc"], regret["calibration_error"]) == pytest.approx((0.3, 0.1))
    assert list(compare_metrics(found).correlations["log_error"]) == pytest.approx(
        [1] * 2 * len(METRICS)
    )
    errors = found.errors.set_index(["family", "truth", "learner"])
    assert errors.loc[("independent", "all", "all"), "log_error"] == pytest.approx(0.4)
    assert errors.loc[("all", "all", "headline"), "fits"] == 40
    checks = measure_simulation("w", found, 0.95)
    assert checks == pytest.approx({"simulated_error": 0.1, "simulated_coverage": 0.2})


def test_one_truth_that_fails_or_cannot_be_fitted_is_not_hidden_by_the_others():
    (records,) = known_records(20)
    good = [
        records.assign(truth=f"t{n}", covered=1.0).drop_duplicates(["replicate", "learner"])
        for n in range(8)
    ]
    missing = good[0].assign(truth="hard", covered=(good[0]["replicate"] < 5).astype(float))
    failing = pd.DataFrame(
        {"truth": "hard", "replicate": range(20), "learner": "a", "failure": "no"}
    )
    for hard in (missing, failing):
        assert measure_simulation("w", summarise([*good, hard]), 0.95)["simulated_coverage"] > 0.4


def test_the_monte_carlo_error_of_a_median_matches_its_spread():
    draws = np.abs(np.random.default_rng(0).normal(size=(500, 100)))
    medians, errors = zip(*(median_with_error(values, 100) for values in draws), strict=True)
    assert np.mean(errors) == pytest.approx(np.std(medians), rel=0.1)


def test_too_few_replicates_decide_nothing():
    assert (
        "too few" in measure_simulation("w", summarise(known_records(4)), 0.95)["simulated_error"]
    )


def test_monte_carlo_error_of_a_mean_is_its_standard_error():
    records = pd.DataFrame({"g": 0, "replicate": range(20), "x": np.arange(20.0) ** 2})
    found = with_monte_carlo_error(lambda r, by: r.groupby(by)[["x"]].mean(), records, ["g"])
    assert found["x_se"].item() == pytest.approx(records["x"].sem())
