import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import ttest_1samp
from sklearn import metrics

from butfor.kinds.forecast.baselines import nested_rates
from butfor.kinds.forecast.importance import permutation_importance
from butfor.kinds.forecast.pool import fit_pool, followed, pooled
from butfor.kinds.forecast.verdict import expected_events, miscalibration
from butfor.learning.weights import error_table
from butfor.skill.scores import Resamples


@pytest.mark.parametrize("largest", [1.0, 0.4])
def test_scores_and_their_resamples_equal_scikit_learns(largest):
    rng = np.random.default_rng(0)
    p = (largest * rng.uniform(0.06, 0.94, 300)).round(1).clip(0.1)
    y, blocks = rng.random(300) < p, np.arange(300) // 5
    resamples = Resamples(y, blocks, 0.95, seed=0)
    times = np.array([resamples.totals(blocks == block)[1] / 5 for block in blocks], int)
    found = resamples.scores(p, 0.3).iloc[1]
    y, p = y.repeat(times), p.repeat(times)
    assert found.tolist() == pytest.approx(
        [
            metrics.accuracy_score(y, p >= 0.3),
            metrics.roc_auc_score(y, p),
            metrics.precision_score(y, p >= 0.3, zero_division=0),
            metrics.recall_score(y, p >= 0.3),
            metrics.average_precision_score(y, p),
            metrics.log_loss(y, p),
        ]
    )


def auc_interval(events, scores, blocks):
    resamples = Resamples(events, blocks, 0.95, seed=0)
    return resamples.answer("auc", resamples.scores(scores, 0.5)["auc"].to_numpy()).interval


def test_copies_within_a_block_do_not_narrow_an_interval():
    rng = np.random.default_rng(0)
    p = rng.random(80)
    rows = rng.random(80) < p, p, np.arange(80)
    once, many = (auc_interval(*(each.repeat(n) for each in rows)) for n in (1, 10))
    assert once.lower < once.estimate < once.upper
    assert many == pytest.approx(once)


@pytest.mark.parametrize(("weeks", "has_interval"), [(1, False), (5, False), (6, True)])
def test_an_interval_needs_events_in_six_blocks_however_many_others_there_are(weeks, has_interval):
    rng, blocks = np.random.default_rng(0), np.arange(400) // 20
    events = (blocks < weeks) & (np.arange(400) % 4 == 0)
    assert np.isfinite(auc_interval(events, rng.random(400), blocks).lower) == has_interval


def test_the_interval_of_few_blocks_is_as_wide_as_students():
    values, events = np.random.default_rng(0).normal(size=90), np.arange(90) % 2 == 0
    resamples = Resamples(events, np.arange(90) // 10, 0.95, seed=0)
    _, lower, upper = resamples.answer("mean", resamples.totals(values) / 90).interval
    student = ttest_1samp(values.reshape(9, 10).mean(axis=1), 0).confidence_interval()
    assert upper - lower == pytest.approx(student.high - student.low, rel=0.08)


def test_a_pool_calibrates_takes_in_what_helps_and_leaves_out_noise():
    rng = np.random.default_rng(0)
    simple, more, noise = rng.normal(size=(3, 20_000))
    events, blocks = rng.random(20_000) < expit(-2 + simple / 2 + more), np.arange(20_000) // 50
    members = pd.DataFrame({"simple": simple, "noise": noise, "more": more})
    pool = fit_pool(members, events, blocks)
    assert pool["weights"].get("noise", 0) < 0.05
    assert np.abs(pooled(pool, members) - expit(-2 + simple / 2 + more)).mean() < 0.01


def test_a_pool_is_seldom_drawn_to_members_that_only_fit_its_own_years():
    """Among six useless members, the best sum nearly always gains on the rows that it has seen."""
    taken = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        members = pd.DataFrame(rng.normal(size=(100, 7)).repeat(10, axis=0))  # in spells
        events = rng.random(100).repeat(10) < expit(members[0].to_numpy() - 1)
        taken.append(len(fit_pool(members, events, np.arange(1000) // 50)["weights"]) > 1)
    assert sum(taken) <= 3


def test_a_forecast_follows_only_the_outcomes_that_are_known():
    rng, days = np.random.default_rng(0), np.arange(12_000) // 4
    flat = np.full(12_000, 0.05)
    outcomes = 1.0 * (rng.random(12_000) < np.where(days < 2000, 0.05, 0.15))
    found = followed(flat, outcomes, days, days + 14)
    assert np.abs(found[days < 2000] - 0.05).mean() < 0.005
    assert found[days >= 2000].mean() > 0.11
    other = followed(flat, np.where(days >= 2500, 1, outcomes), days, days + 14)
    assert days[other != found].min() == 2515


def test_events_in_spells_are_followed_only_on_clear_evidence():
    rng, days = np.random.default_rng(0), np.arange(6000)
    outcomes = 1.0 * (rng.random(1200).repeat(5) < np.where(days < 3000, 0.1, 0.4))
    found = followed(np.full(6000, 0.1), outcomes, days - 7, days, spell=5)
    assert len(set(found[:3000])) == 1
    assert 0.25 < found[4500:].mean() < 0.4  # the prior holds it short of the new rate


def test_the_value_of_a_forecast_by_hand():
    """Never warning costs 2 x 3 and always warning 8. One miss and one false alarm cost 4."""
    events, p = np.arange(10) < 2, np.array([0.9, 0.1, 0.9, *[0.1] * 7])
    assert error_table(events, p, cost_ratios=[3])["value"].item() == pytest.approx(1 - 4 / 6)


def test_miscalibration_is_measured_from_the_exact_poisson_interval():
    """Ten events have the interval 4.795 to 18.39, and none 0 to 3.689."""
    assert miscalibration(10, 5) == miscalibration(10, 18) == 1
    assert miscalibration(10, 2) == pytest.approx(4.795 / 2, rel=1e-3)
    assert miscalibration(10, 40) == pytest.approx(40 / 18.39, rel=1e-3)
    assert miscalibration(0, 10) == pytest.approx(10 / 3.689, rel=1e-3)


@pytest.mark.parametrize(("foreseen", "share"), [(True, 1), (False, 1 / 3)])
def test_a_balanced_table_shows_whether_a_busy_year_was_foreseen(foreseen, share):
    """The test year is three times as dangerous, so it has three times the rows."""
    rng = np.random.default_rng(0)
    events = np.arange(40_000) % 2 == 0
    cases = pd.DataFrame(
        {"event": events, "role": np.where(np.arange(40_000) < 10_000, "", "test")}
    )
    cases["stands_for"] = np.where(cases["role"] == "test", 100, 300)
    log_odds = pd.Series(rng.normal(np.where(events, 2, -2), 2))  # the sample's true ones
    scores = expit(log_odds + foreseen * np.log(3))[10_000:]
    assert expected_events(cases, scores, "population") == pytest.approx(share * 15_000, rel=0.05)


def test_nested_rates_by_hand():
    events = np.array([True, True, False, False, True, True, True])
    coarse, fine = pd.Series([0, 0, 1, 1, 0, 2, None]), pd.Series([0, 1, 2, 2, 0, 3, None])
    training = np.arange(7) < 4
    (rates,) = nested_rates(events, [coarse, fine], [(training, ~training)], np.array([[2]]))
    assert rates == pytest.approx([(1 + 2 * 0.75) / 3, 0.5, 0.5])


def test_importance_finds_what_is_used_and_groups_lags():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(600, 3)), columns=["wind", "heat_lag_1", "heat_lag_2"])
    events = (x["heat_lag_2"] > 0).to_numpy()
    found = permutation_importance(lambda rows: rows["heat_lag_2"].to_numpy(), x, events, rng)
    assert found["predictor"].tolist() == ["heat", "wind"]
    assert found["auc_lost"].tolist() == pytest.approx([0.5, 0], abs=0.03)
