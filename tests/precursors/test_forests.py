import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

from butfor.kinds.precursors.classifier import classify, errors_of, lowess, partial_dependence
from butfor.kinds.precursors.forest import REGRESSION, grow
from butfor.kinds.precursors.ideal_types import IdealTypes, differences, evolve
from butfor.kinds.precursors.panel import first_panel
from panels import ONE_EVENT, settings, summer


@pytest.fixture(scope="module")
def peaked():
    """A gain that peaks at a = 0.7 and rises with b. It ignores c."""
    x = pd.DataFrame(np.random.default_rng(0).random((300, 3)), columns=["a", "b", "c"])
    y = (-8 * (x["a"] - 0.7) ** 2 + x["b"]).to_numpy()
    return x, y, grow(x, y, trees=60, seed=1)


def test_the_forest_agrees_with_scikit_learn(peaked):
    x, y, forest = peaked
    theirs = RandomForestRegressor(60, random_state=1, oob_score=True, **REGRESSION).fit(x, y)
    np.testing.assert_allclose(forest.predict(x), theirs.predict(x))
    np.testing.assert_allclose(forest.out_of_bag(), theirs.oob_prediction_)
    assert forest.variance_explained() == pytest.approx(theirs.oob_score_)


def test_shuffling_a_perfect_separator_costs_half_the_rows():
    x = pd.DataFrame({"constant": 0.0, "separator": np.arange(200) % 2})
    forest = grow(x, x["separator"].to_numpy() == 1, trees=50, seed=0)
    assert forest.importance(np.random.default_rng(0)) == pytest.approx([0, 0.5], abs=0.03)


def test_importance_follows_the_truth(peaked):
    a, b, c = peaked[2].importance(np.random.default_rng(0))
    assert a > b > abs(c)
    assert abs(c) < a / 20


def test_evolution_finds_the_peak_and_beats_every_observed_row(peaked):
    x, _, forest = peaked
    best = evolve(forest, population=50, generations=40, seed=0)
    assert best[0] == pytest.approx(0.7, abs=0.15)
    assert 0.8 < best[1] <= x["b"].max()
    assert forest.predict(best[None])[0] >= forest.predict(x).max()


def test_a_difference_that_drifts_over_seeds_has_no_gap():
    values = {"steady": ([8, 8], [2, 2]), "drifting": ([10, 7], [0, 7])}
    solutions = pd.DataFrame(
        {"predictor": name, "condition": condition, "seed": seed, "value": side[seed]}
        for name, sides in values.items()
        for condition, side in zip(["real", "faux"], sides, strict=True)
        for seed in (0, 1)
    )
    observed = pd.DataFrame({"steady": [10, 0], "drifting": [10, 0]}, index=["real", "faux"])
    gaps = differences(solutions, observed, faux="faux")["gap"]
    assert list(gaps) == pytest.approx([0.6, (5 - np.sqrt(50)) / 10])


def test_dependence_holds_the_other_predictors_at_their_means(peaked):
    x, _, forest = peaked
    first = partial_dependence(forest, x).query("predictor == 'b'").iloc[0]
    at = np.array([[x["a"].mean(), x["b"].min(), x["c"].mean()]])
    assert first["probability"] == pytest.approx(forest.predict(at)[0])


def test_lowess_agrees_with_statsmodels():
    oracle = pytest.importorskip("statsmodels.nonparametric.smoothers_lowess")
    x, y = np.arange(50.0), np.random.default_rng(0).random(50)
    np.testing.assert_allclose(lowess(x, y, share=0.4), oracle.lowess(y, x, 0.4, it=0)[:, 1])


def test_error_rates_by_hand():
    real = np.array([True] * 4 + [False] * 6)
    found = errors_of(real, np.array([0.9, 0.8, 0.1, 0.2, 0.7, 0, 0, 0, 0, 0]), fit="x")
    assert found["error_rate"] == pytest.approx(0.3)
    assert (found["false_positive_rate"], found["false_negative_rate"]) == (1 / 6, 0.5)
    assert found["cost_ratio"] == 2


def test_weights_trade_false_alarms_for_misses_and_sets_cover():
    table = summer(places=100)
    table.loc[table["date"] == "2020-07-03", "a"] += 3
    chosen = settings(ONE_EVENT | {"trees": 60})
    both = IdealTypes(pd.DataFrame({"predictor": ["a", "b"], "selected": True}), pd.DataFrame())
    found = classify(first_panel(table, chosen), both, chosen)
    stacked, weighted = found.errors.to_dict("records")
    assert weighted["false_positives"] < stacked["false_positives"]
    assert weighted["cost_ratio"] > 2 * stacked["cost_ratio"]
    coverage = found.coverage[found.coverage["outcome"] != "all"]
    assert set(coverage["coverage"]) == {0.75, 0.9}
    assert (coverage["achieved"] >= coverage["coverage"]).all()
    assert (coverage["mean_size"] < 1.8).all()
