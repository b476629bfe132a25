import lightgbm
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from butfor.errors import ButforError
from butfor.learning.learner import Rates
from butfor.learning.registry import check_fittable, learner_named
from butfor.learning.trees import LIGHTGBM_FIXED
from butfor.learning.tuning import draw_candidates

OURS = ["lightgbm", "xgboost", "random_forest", "logistic", "elastic_net"]

rng = np.random.default_rng(0)
X = np.c_[rng.normal(size=(1500, 3)), rng.random(1500) < 0.1]
RISK = expit(-2 + 1.5 * X[:, 0])
Y, OTHER_Y = rng.random((2, 1500)) < RISK


def predictions(name, prepared, y):
    learner = learner_named(name)
    return learner.predict(learner.fit(prepared, y, learner.default(30), seed=1), X)


@pytest.mark.parametrize("name", OURS)
def test_probabilities_follow_the_true_risk_without_rebalancing(name):
    p = predictions(name, learner_named(name).prepare(X), Y)
    assert p.mean() == pytest.approx(Y.mean(), abs=0.015)
    assert np.corrcoef(p, RISK)[0, 1] > 0.85


@pytest.mark.parametrize("name", OURS)
def test_reused_bins_keep_nothing_of_an_earlier_fit(name):
    learner = learner_named(name)
    reused = learner.prepare(X)
    predictions(name, reused, OTHER_Y)
    assert_array_equal(predictions(name, reused, Y), predictions(name, learner.prepare(X), Y))


def test_logistic_agrees_with_scikit_learn():
    theirs = LogisticRegression(C=10, tol=1e-8).fit(X, Y).predict_proba(X)[:, 1]
    assert_allclose(
        predictions("logistic", learner_named("logistic").prepare(X), Y), theirs, atol=1e-3
    )


def test_any_scikit_learn_classifier_is_a_seeded_learner():
    name = "sklearn.tree.ExtraTreeClassifier"
    learner = learner_named(name)
    first, again = (learner.predict(learner.fit(X, Y, {}, seed=3), X + 0.3) for _ in range(2))
    assert_array_equal(first, again)
    assert draw_candidates(name, count=8, trees=10, seed=0) == [{}]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lightbgm", "Unknown learner"),
        ("no such", "Unknown"),
        ("no.such.Thing", "Unknown"),
        ("sklearn.svm.LinearSVC", "no risks"),
    ],
)
def test_other_names_are_refused(name, message):
    with pytest.raises(ButforError, match=message):
        check_fittable(name)


@pytest.mark.parametrize("name", ["lightgbm", "xgboost", "random_forest"])
@pytest.mark.parametrize("warming", [-0.3, 0.3])
def test_a_fraction_of_a_degree_does_not_count_as_a_whole_one(name, warming):
    degrees, learner = (3 * X[:, :1]).round() + 20, learner_named(name)
    model = learner.fit(learner.prepare(degrees), Y, learner.default(30), seed=1)
    before, after = (learner.predict(model, degrees + change).mean() for change in (0, warming))
    assert after == pytest.approx(before, rel=0.01)


@pytest.mark.parametrize("name", ["lightgbm", "xgboost", "random_forest"])
@pytest.mark.parametrize(("flags", "gaps"), [(1, 3), (3, 3)])
def test_columns_that_cannot_be_split_leave_probabilities_calibrated(name, flags, gaps):
    """A flag of a few gaps is too rare for a leaf, and a tree may draw nothing else."""
    x = np.c_[X[:, 0], np.arange(len(X))[:, None] // gaps == np.arange(flags)]
    learner = learner_named(name)
    for shape in draw_candidates(name, count=4, trees=60, seed=0):
        p = learner.predict(learner.fit(learner.prepare(x), Y, shape, seed=1), x)
        assert p.mean() == pytest.approx(Y.mean(), rel=0.05)
        assert p[RISK > 0.4].mean() > 0.85 * Y[RISK > 0.4].mean()


@pytest.mark.parametrize("name", ["lightgbm", "xgboost", "random_forest"])
def test_trees_that_never_split_give_the_event_rate(name):
    x, learner = (np.arange(len(X)) < 3)[:, None].astype(float), learner_named(name)
    model = learner.fit(learner.prepare(x), Y, learner.default(30), seed=1)
    assert_allclose(learner.predict(model, x), Y.mean(), rtol=0.01)


def test_a_forest_whose_trees_all_split_is_lightgbms_own():
    forest, x = learner_named("random_forest"), X[:, :3]
    bagged = {"objective": "l2", "boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.632}
    settings = LIGHTGBM_FIXED | forest.default(30) | bagged | {"seed": 1}
    theirs = lightgbm.train(settings, lightgbm.Dataset(x, Y), settings.pop("n_estimators"))
    ours = forest.fit(forest.prepare(x), Y, forest.default(30), seed=1)
    assert_array_equal(ours.predict(x), theirs.predict(x))


@pytest.mark.parametrize("gaps", [3, 15])
def test_a_flag_that_stops_roots_does_not_stunt_a_forest(gaps):
    forest, flagged = learner_named("random_forest"), np.c_[X[:, 0], np.arange(len(X)) < gaps]
    alone, beside = (
        forest.predict(forest.fit(forest.prepare(x), Y, forest.default(30), seed=1), x)
        for x in (X[:, :1], flagged)
    )
    assert np.abs(beside - alone).mean() < 0.005


@pytest.mark.parametrize("name", ["lightgbm", "random_forest"])
@pytest.mark.parametrize("leaves", [2, 8, 9, 33, 64, 90])
def test_ruling_out_leaves_predicts_what_lightgbm_does(name, leaves):
    learner, rng = learner_named(name), np.random.default_rng(leaves)
    x = np.c_[X.round(1), rng.random((len(X), 12)) < 0.2]
    shape = learner.default(12) | {"num_leaves": leaves, "min_child_samples": 2}
    new = np.r_[x, x + 0.05, 3 * rng.normal(size=x.shape)]  # some lie on a threshold
    model = learner.fit(learner.prepare(x), Y, shape, seed=1)
    assert_allclose(learner.predict(model, new), model.predict(new).clip(1e-6, 1 - 1e-6), 1e-12)
    rates = Rates(rng.poisson(3 * RISK) / 0.6, np.full(len(x), 0.6))
    model = learner.fit(learner.prepare(x), rates, shape, seed=1)
    assert_allclose(learner.predict_rate(model, new), model.predict(new).clip(1e-4, 1e4), 1e-12)


@pytest.mark.parametrize("gaps", [25, 60])
def test_a_flag_does_not_flatten_a_forest_whose_trees_all_split(gaps):
    """Such a flag can split a root, but nothing below it."""
    forest, flagged = learner_named("random_forest"), np.c_[X[:, 0], np.arange(len(X)) < gaps]
    model = forest.fit(forest.prepare(flagged), Y, forest.default(30), seed=1)
    assert forest.predict(model, flagged)[RISK > 0.4].mean() > 0.95 * Y[RISK > 0.4].mean()


@pytest.mark.parametrize("name", ["lightgbm", "xgboost"])
def test_boosting_reaches_a_large_rate_ratio(name):
    learner, flag = learner_named(name), X[:, 3:]
    rates = 1 + 8 * flag[:, 0]
    y = Rates(rates / rates.mean(), np.ones(len(X)))
    model = learner.fit(learner.prepare(flag), y, learner.default(100), seed=1)
    low, high = learner.predict_rate(model, np.array([[0.0], [1.0]]))
    assert high / low == pytest.approx(9, rel=0.02)
