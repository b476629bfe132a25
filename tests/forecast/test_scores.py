import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from butfor.kinds.forecast.alarms import best_cost_ratio
from butfor.kinds.forecast.baselines import nested_rates
from butfor.kinds.forecast.holdout import Fold
from butfor.kinds.forecast.importance import permutation_importance
from butfor.kinds.forecast.scores import Scorer, gains, resampled_scores, with_interval
from butfor.kinds.forecast.verdict import miscalibration


@pytest.mark.parametrize("largest", [1.0, 0.4])
def test_scores_equal_scikit_learns_with_ties_and_weights(largest):
    rng = np.random.default_rng(0)
    p = (largest * rng.uniform(0.06, 0.94, 300)).round(1).clip(0.1)
    y, times = rng.random(300) < p, rng.integers(0, 3, 300)
    found = Scorer(y, p, 0.3)(times.astype(float))
    y, p = y.repeat(times), p.repeat(times)
    assert found == pytest.approx(
        [
            metrics.accuracy_score(y, p >= 0.3),
            metrics.roc_auc_score(y, p),
            metrics.precision_score(y, p >= 0.3, zero_division=0),
            metrics.recall_score(y, p >= 0.3),
            metrics.average_precision_score(y, p),
            metrics.log_loss(y, p),
        ]
    )


def resampled(*, rows, copies):
    rng = np.random.default_rng(0)
    p = rng.random(rows)
    y, blocks = (rng.random(rows) < p).repeat(copies), np.arange(rows).repeat(copies)
    models = {"good": p, "blurred": (p + rng.random(rows)) / 2, "flat": np.full(rows, 0.5)}
    models = {name: values.repeat(copies) for name, values in models.items()}
    return resampled_scores(y, models, blocks, rng, alarm=0.5)


def test_copies_within_a_block_do_not_narrow_an_interval():
    once, many = (resampled(rows=80, copies=n)["good"]["auc"] for n in (1, 10))
    interval = with_interval(once, 0.95)
    assert interval["lower"] < interval["estimate"] < interval["upper"]
    assert with_interval(many, 0.95) == pytest.approx(interval)


def test_too_few_blocks_give_no_interval():
    interval = with_interval(resampled(rows=9, copies=20)["good"]["auc"], 0.95)
    assert np.isnan([interval["lower"], interval["upper"]]).all()


@pytest.mark.parametrize(("weeks", "has_interval"), [(1, False), (9, False), (10, True)])
def test_an_interval_needs_events_in_ten_blocks_however_many_others_there_are(weeks, has_interval):
    rng, blocks = np.random.default_rng(0), np.arange(2000) // 20
    events = (blocks < weeks) & (np.arange(2000) % 4 == 0)
    found = resampled_scores(events, {"any": rng.random(2000)}, blocks, rng, alarm=0.5)
    assert np.isfinite(with_interval(found["any"]["auc"], 0.95)["lower"]) == has_interval


def test_the_alarm_level_is_the_one_that_best_parts_the_classes():
    scores = np.repeat([0.001, 0.015, 0.022, 0.3], [900, 60, 20, 20])
    events = scores > 0.02
    assert best_cost_ratio(events, scores, event_rate=0.2) == 50  # from 1 / 51 up
    assert best_cost_ratio(events[:965], scores[:965], event_rate=0.25) == 3  # of five events


def test_miscalibration_is_measured_from_the_exact_poisson_interval():
    """Ten events have the interval 4.795 to 18.39, and none 0 to 3.689."""
    assert miscalibration(10, 5) == miscalibration(10, 18) == 1
    assert miscalibration(10, 2) == pytest.approx(4.795 / 2, rel=1e-3)
    assert miscalibration(10, 40) == pytest.approx(40 / 18.39, rel=1e-3)
    assert miscalibration(0, 10) == pytest.approx(10 / 3.689, rel=1e-3)


def test_the_gain_is_paired_and_over_the_best_baseline():
    found = resampled(rows=200, copies=1)
    over_rest = gains(found["good"], {n: found[n] for n in ("flat", "blurred")}, 0.95).iloc[0]
    assert over_rest["baseline"] == "blurred"
    assert over_rest["estimate"] == found["good"]["auc"][0] - found["blurred"]["auc"][0]
    over_itself = gains(found["good"], {"same": found["good"]}, 0.95)
    assert not over_itself[["lower", "upper"]].to_numpy().any()


def test_nested_rates_by_hand():
    events = np.array([True, True, False, False, True, True, True])
    coarse, fine = np.array([0, 0, 1, 1, 0, 2, -1]), np.array([0, 1, 2, 2, 0, 3, -1])
    training = np.arange(7) < 4
    rates = nested_rates(events, [coarse, fine], Fold(training, ~training), prior_rows=2)
    assert rates == pytest.approx([(1 + 2 * 0.75) / 3, 0.5, 0.5])


def test_importance_finds_what_is_used_and_groups_lags():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(600, 3)), columns=["wind", "heat_lag_1", "heat_lag_2"])
    events = (x["heat_lag_2"] > 0).to_numpy()
    found = permutation_importance(lambda rows: rows["heat_lag_2"].to_numpy(), x, events, rng)
    assert found["predictor"].tolist() == ["heat_lag_*", "wind"]
    assert found["auc_lost"].tolist() == pytest.approx([0.5, 0], abs=0.03)
