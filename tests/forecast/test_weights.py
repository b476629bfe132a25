import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from butfor.learning.weights import at_population_rate, error_table, population_weights


def test_weights_by_hand():
    weights = population_weights(np.array([True, False, True, False]), population_rate=0.13)
    assert weights == pytest.approx([0.26, 1.74, 0.26, 1.74])


def test_rescaling_and_a_weighted_fit_both_recover_the_population_risk():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40_000, 1))
    risk = expit(x[:, 0] - 3)
    events = rng.random(len(x)) < risk
    kept = events | (rng.random(len(x)) < 0.07)

    def fitted(weights):
        return LogisticRegression().fit(x[kept], events[kept], weights).predict_proba(x)[:, 1]

    plain, rate = fitted(None), {"population_rate": events.mean()}
    rescaled = at_population_rate(plain, sample_rate=events[kept].mean(), **rate)
    assert np.abs(plain - risk).mean() > 0.3
    assert np.abs(rescaled - risk).mean() < 0.01
    assert np.abs(fitted(population_weights(events[kept], **rate)) - risk).mean() < 0.01


def test_error_table_by_hand():
    events = np.array([True, True, False, False, False])
    scores = np.array([0.5, 0.1, 0.7, 0.2, 0.1])
    table = error_table(events, scores, cost_ratios=[1, 4], weights=np.array([1, 1, 2, 2, 2]))
    assert table["threshold"].tolist() == [0.5, 0.2]
    assert table["false_positives"].tolist() == [2, 4]
    assert table["false_negatives"].tolist() == [1, 1]
    assert table["positives_per_negative"].tolist() == [2, 4]
    assert table["error_rate"].tolist() == [3 / 8, 5 / 8]
