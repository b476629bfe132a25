"""Training on every event and a weighted sample of the rest."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.special import expit

import generated
from butfor.climate.twins import Twins
from butfor.learning.crossfit import cross_fit
from butfor.learning.families import QuasiPoisson
from butfor.learning.registry import learner_named
from butfor.learning.sample import Sample
from butfor.learning.thinning import thin
from butfor.study.run import DEFAULT_LEARNERS
from samples import made, settings_for

ROWS = 24_000
rng = np.random.default_rng(0)
X = rng.normal(size=(ROWS, 3))
RISK = expit(-4.8 + 1.2 * X[:, 0] + 0.5 * X[:, 1])
Y = rng.random(ROWS) < RISK
BLOCKS = pd.Categorical(np.arange(ROWS) % 3).rename_categories(list("abc"))


def held_out(name, events):
    table = pd.DataFrame(X, columns=["t", "wind", "noise"])
    twins = Twins.of({"observed": table, "cooler": table.assign(t=table["t"] - 0.3)})
    choices = {name: dict.fromkeys("abc", learner_named(name).default(30))}
    sample = Sample(twins, events, BLOCKS, np.arange(ROWS))
    return cross_fit(sample, events, choices, seed=0)[name].to_numpy()


def test_every_event_is_kept_and_the_weights_restore_the_training_rows():
    training = np.arange(ROWS) >= 4000
    draws = [thin(X, Y, training, np.random.default_rng(seed))[0] for seed in range(40)]
    rows, weights = draws[0]
    assert len(rows) < training.sum() / 4
    assert training[rows].all()
    assert_array_equal(rows[Y[rows]], np.flatnonzero(Y & training))
    assert set(weights[Y[rows]]) == {1}
    for values in (np.ones(ROWS), RISK, X[:, 0] < -1):
        restored = np.mean([weights @ values[rows] for rows, weights in draws])
        assert restored == pytest.approx(values[training].sum(), rel=0.02)


def test_a_short_table_or_a_common_event_keeps_every_row():
    assert thin(X, Y, np.arange(ROWS) < 4000, rng) == []
    assert thin(X, X[:, 0] > 1.2, np.ones(ROWS, bool), rng) == []


@pytest.mark.parametrize("name", [*DEFAULT_LEARNERS, "sklearn.linear_model.LogisticRegression"])
def test_probabilities_stay_calibrated_and_follow_the_warming(name):
    observed, cooler = held_out(name, Y).T
    assert observed.mean() == pytest.approx(Y.mean(), rel=0.04)
    true = RISK.mean() / expit(-4.8 + 1.2 * (X[:, 0] - 0.3) + 0.5 * X[:, 1]).mean()
    assert np.log(observed.mean() / cooler.mean()) == pytest.approx(np.log(true), rel=0.25)


def test_a_blocks_outcomes_do_not_decide_which_rows_predict_it():
    first = BLOCKS == "a"
    before, after = (held_out("lightgbm", y) for y in (Y, np.where(first, Y[::-1], Y)))
    assert_array_equal(before[first], after[first])
    assert (before[~first] != after[~first]).any()


def test_a_forest_of_amounts_is_the_same_beside_another_learner():
    rows, learners = np.arange(3000), ["lightgbm", "random_forest"]
    amounts, twins = 50 * RISK[rows], Twins(pd.DataFrame(X[rows]).rename(columns=str), {})
    family = QuasiPoisson(np.ones(3000), unit=2.0**14)
    sample = Sample(twins, amounts, BLOCKS[rows], rows, family=family)
    choices = {name: dict.fromkeys("abc", learner_named(name).default(5)) for name in learners}
    beside = cross_fit(sample, amounts, choices, seed=0)["random_forest"]
    del choices["lightgbm"]
    assert_array_equal(beside, cross_fit(sample, amounts, choices, seed=0)["random_forest"])


def test_a_final_model_predicts_at_the_level_that_was_stored():
    table = generated.fires(12_000)
    table["large"] *= np.arange(len(table)) % 6 == 0
    settings = settings_for(learners=["random_forest"])
    (model,), stored = made("impacts", table, settings, "final_models", "full_fit_predictions")
    assert model.offset < 0
    assert model.predict(table).mean() == pytest.approx(stored["observed"].mean(), rel=1e-3)
    assert stored["observed"].mean() == pytest.approx(table["large"].mean(), rel=0.06)  # 3 SE
