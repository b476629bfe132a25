import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from butfor.kinds.impacts.estimate import point_estimate, with_attributable_fraction
from butfor.kinds.impacts.resampled import Bootstrap, percentile_estimate, resampled_risks


def risks_of(events, observed, there, weights=None):
    predictions = pd.DataFrame({"observed": observed, "w": there})
    weights = {"w": np.ones(len(events)) if weights is None else np.array(weights, float)}
    bootstrap = Bootstrap(len(events), np.random.default_rng(0))
    return resampled_risks(np.array(events, bool), predictions, weights, bootstrap)


def test_risks_by_hand():
    rate, risks = risks_of([1, 0, 0, 0], [0.6, 0.2, 0.2, 0.2], [0.8, 0.4, 0.4, 0.4], [6, 2, 1, 1])
    assert rate[0] == 0.25
    assert risks["w", "paper"][0] == pytest.approx(0.5)
    assert risks["w", "ppi"][0] == pytest.approx(0.5 - 0.05)
    assert risks["w", "ppi_weighted"][0] == pytest.approx(0.5 + (6 * 0.4 - 4 * 0.2) / 10)


def test_the_ratio_is_always_warmer_over_cooler():
    future, past = (
        point_estimate(0.02, 0.05, is_warmer=True),
        point_estimate(0.02, 0.01, is_warmer=False),
    )
    table = with_attributable_fraction(pd.DataFrame([vars(future), vars(past)]))
    assert_allclose(table[["risk_ratio", "far", "ate"]], [[2.5, 0.6, 0.03], [2, 0.5, 0.01]])


def test_ppi_agrees_with_ppi_python():
    from ppi_py import ppi_mean_pointestimate

    rng = np.random.default_rng(1)
    observed, weights = rng.beta(1, 8, 500), rng.gamma(3, 1, 500)
    events, there = rng.random(500) < 1.3 * observed, observed**0.8
    _, risks = risks_of(events, observed, there, weights)
    y = events.astype(float)
    assert_allclose(risks["w", "ppi"][0], ppi_mean_pointestimate(y, observed, there, lam=1))
    weighted = ppi_mean_pointestimate(y, observed, there, lam=1, w=weights)
    assert_allclose(risks["w", "ppi_weighted"][0], weighted)


def test_the_interval_is_that_of_a_plain_paired_bootstrap():
    rng = np.random.default_rng(2)
    observed = rng.beta(1, 5, 400)
    events = rng.random(400) < observed
    rate, risks = risks_of(events, observed, observed / 2)
    ours = percentile_estimate(rate, risks["w", "paper"], is_warmer=False, confidence=0.9)
    same = np.random.default_rng(0)
    resamples = [same.integers(400, size=400) for _ in range(1000)]
    ratios = [events[rows].mean() / (observed / 2)[rows].mean() for rows in resamples]
    limits = [ours.risk_ratio_lower, ours.risk_ratio_upper]
    assert_allclose(limits, np.quantile(ratios, [0.05, 0.95]), rtol=2e-3)


def test_a_correction_that_overshoots_gives_an_unbounded_ratio_not_a_negative_one():
    rate, risks = risks_of([1] + [0] * 9, [0.5] * 10, [0.1] * 10)
    estimate = percentile_estimate(rate, risks["w", "ppi"], is_warmer=False, confidence=0.95)
    assert (estimate.risk_ratio_lower, estimate.risk_ratio) == (0, np.inf)
    assert estimate.risk_ratio_upper == np.inf
