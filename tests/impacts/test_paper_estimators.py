import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from butfor.climate.twins import Twins
from butfor.kinds.impacts.audit.estimators import PaperEstimators
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.estimate import RATIO
from butfor.learning.sample import Sample


def estimates(events, observed, there, weights=None, *, is_warmer=False):
    predictions, rows = pd.DataFrame({"observed": observed, "w": there}), np.arange(len(events))
    sample = Sample(Twins(predictions, {}), np.array(events, bool), pd.Categorical(rows % 3), rows)
    weights = {"w": np.ones(len(events)) if weights is None else np.array(weights, float)}
    paper = PaperEstimators(Comparison(sample, {"w": is_warmer}, 0.9, 0), weights)
    return paper.estimates({"": predictions}).set_index("estimator")


def test_risks_by_hand():
    found = estimates([1, 0, 0, 0], [0.6, 0.2, 0.2, 0.2], [0.8, 0.4, 0.4, 0.4], [6, 2, 1, 1])
    assert list(found["observed_risk"]) == pytest.approx([0.3, 0.25, 0.25, 0.25])
    assert found["counterfactual_risk"].to_dict() == pytest.approx(
        {"model": 0.5, "paper": 0.5, "ppi": 0.45, "ppi_weighted": 0.5 + (6 * 0.4 - 4 * 0.2) / 10}
    )


@pytest.mark.parametrize(
    ("there", "is_warmer", "effects"), [(0.5, True, [2, 0.5, 0.25]), (0.1, False, [2.5, 0.6, 0.15])]
)
def test_the_ratio_is_always_warmer_over_cooler(there, is_warmer, effects):
    found = estimates([1, 0, 0, 0], [0.25] * 4, [there] * 4, is_warmer=is_warmer)
    assert_allclose(found[["risk_ratio", "far", "ate"]], [effects] * 4)


def test_ppi_agrees_with_ppi_python():
    from ppi_py import ppi_mean_pointestimate

    rng = np.random.default_rng(1)
    observed, weights = rng.beta(1, 8, 500), rng.gamma(3, 1, 500)
    events, there = rng.random(500) < 1.3 * observed, observed**0.8
    risks, y = estimates(events, observed, there, weights)["counterfactual_risk"], events * 1.0
    assert_allclose(risks["ppi"], ppi_mean_pointestimate(y, observed, there, lam=1))
    weighted = ppi_mean_pointestimate(y, observed, there, lam=1, w=weights)
    assert_allclose(risks["ppi_weighted"], weighted)


def test_the_interval_is_that_of_a_plain_paired_bootstrap():
    rng = np.random.default_rng(2)
    observed = rng.beta(1, 5, 400)
    events = rng.random(400) < observed
    limits = estimates(events, observed, observed / 2).loc["paper", RATIO[1:]].astype(float)
    rows = rng.integers(400, size=(10_000, 400))
    ratios = events[rows].mean(axis=1) / (observed / 2)[rows].mean(axis=1)
    assert_allclose(limits, np.quantile(ratios, [0.05, 0.95]), rtol=0.015)


def test_a_correction_that_overshoots_gives_an_unbounded_ratio_not_a_negative_one():
    found = estimates([1] + [0] * 9, [0.5] * 10, [0.1] * 10)
    assert list(found.loc["ppi", RATIO]) == [np.inf, 0, np.inf]
