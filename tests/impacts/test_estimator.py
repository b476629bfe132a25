from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats
from scipy.special import expit, logit

from butfor.climate.twins import Twins
from butfor.kinds.impacts.audit.estimators import PaperEstimators
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.headline import over_learners
from butfor.learning.sample import Sample
from butfor.response.additive import SplineBasis


def world(rows=2000, *, warming=1.0, level=-2.5, seed=0):
    """A comparison, predictions that shrink the true slope of 0.8 by half, and the true ratio."""
    rng = np.random.default_rng(seed)
    t = rng.normal(size=rows)
    worlds = {"observed": pd.DataFrame({"t": t}), "w": pd.DataFrame({"t": t + warming})}
    events = rng.random(rows) < expit(level + 0.8 * t)
    sample = Sample(
        Twins.of(worlds), events, pd.Categorical(np.arange(rows) % 3), np.arange(rows) // 4
    )
    comparison = Comparison(sample, {"w": warming >= 0}, 0.95, 0)
    noise = rng.normal(0, 0.1, rows)
    shrunk = {name: expit(level + 0.4 * table["t"] + noise) for name, table in worlds.items()}
    ratio = expit(level + 0.8 * (t + warming)).mean() / expit(level + 0.8 * t).mean()
    return comparison, pd.DataFrame(shrunk), ratio


def estimates(comparison, predictions, events=None, resamples=0):
    paper = PaperEstimators(comparison, {"w": np.ones(len(predictions))}, resamples)
    both = comparison.targeted(predictions, events), paper.estimates({"": predictions}, events)
    return pd.concat(both).set_index("estimator")


def width(estimate):
    return np.log(estimate["risk_ratio_upper"] / estimate["risk_ratio_lower"])


def test_it_agrees_with_a_plain_implementation_of_the_formula():
    comparison, p, _ = world()
    sample, y = comparison.sample, comparison.sample.events.astype(float)
    x, change = comparison.model.design.x, comparison.model.changes["w"]
    observed = x.times(np.eye(x.width))
    shifted = observed + change.values.times(np.eye(x.width)[change.columns])
    b0, b1 = np.c_[observed, logit(p["observed"])], np.c_[shifted, logit(p["w"])]
    penalty = np.diag([0, 0.01, 0.01, 0.01] + [1] * (b0.shape[1] - 4))

    def score(beta):
        return b0.T @ (y - expit(b0[:, -1] + b0 @ beta)) - penalty @ beta

    beta = optimize.root(score, np.zeros(b0.shape[1]), tol=1e-12).x
    q0, q1 = expit(b0[:, -1] + b0 @ beta), expit(b1[:, -1] + b1 @ beta)
    hessian = b0.T @ (b0 * (q0 * (1 - q0))[:, None]) + penalty
    a = b0 @ np.linalg.inv(hessian) @ (b1.T @ (q1 * (1 - q1)))
    influence = (a * (y - q0) + q1 - q1.mean()) / q1.mean() - (y - y.mean()) / y.mean()
    expected_variance = pd.Series((a - q1.mean() / q0.mean()) ** 2 * q0 * (1 - q0))
    share = expected_variance.groupby(sample.clusters).sum() / expected_variance.sum()
    sums = pd.Series(influence).groupby(sample.clusters).sum() / (1 - share)
    freedom = min(1 / (share**2).sum(), len(set(sample.clusters[sample.events]))) - 1
    biased = stats.nct(freedom, 1)
    critical = optimize.brentq(lambda c: biased.cdf(c) - biased.cdf(-c) - 0.95, 1, 4)
    margin = critical * np.sqrt((sums**2).sum()) / len(y)

    ours = estimates(comparison, p).loc["targeted"]
    expected = q1.mean() / q0.mean() * np.exp([-margin, 0, margin])
    found = ours[["risk_ratio_lower", "risk_ratio", "risk_ratio_upper"]].astype(float)
    assert_allclose(found, expected, rtol=1e-5)


def test_it_undoes_shrinkage_and_its_intervals_cover():
    errors, covered = {"targeted": [], "model": []}, []
    for seed in range(60):
        comparison, predictions, true = world(seed=seed)
        found = estimates(comparison, predictions)
        for name, listed in errors.items():
            listed.append(np.log(found.loc[name, "risk_ratio"] / true))
        targeted = found.loc["targeted"]
        covered.append(targeted["risk_ratio_lower"] <= true <= targeted["risk_ratio_upper"])
    assert abs(np.mean(errors["targeted"])) < 0.03
    assert np.mean(errors["model"]) < -0.25
    assert np.mean(covered) >= 0.88


def test_a_curved_effect_that_the_learner_missed_is_not_credited_to_temperature():
    rng = np.random.default_rng(0)
    position = rng.uniform(-2, 2, 20_000)
    t = position**2 + rng.normal(size=20_000)  # has no effect of its own
    events = rng.random(20_000) < expit(-3 + 0.6 * position**2)
    worlds = {n: pd.DataFrame({"t": t + k, "x": position}) for n, k in [("observed", 0), ("w", 1)]}
    sample = Sample(
        Twins.of(worlds), events, pd.Categorical(np.arange(20_000) % 3), np.arange(20_000)
    )
    comparison = Comparison(sample, {"w": True}, 0.95, 0)
    blind = pd.DataFrame(events.mean(), index=range(20_000), columns=list(worlds))
    found = comparison.targeted(blind).iloc[0]
    assert 0.9 < found["risk_ratio_lower"] < 1 < found["risk_ratio_upper"] < 1.1


def test_zero_warming_gives_exactly_one():
    comparison, predictions, _ = world(warming=0)
    found = estimates(comparison, predictions)
    assert found.loc["model", "risk_ratio"] == 1
    combined = comparison.with_effects(over_learners(found.loc[["targeted"]])).iloc[0]
    assert set(combined[["risk_ratio_lower", "risk_ratio", "risk_ratio_upper"]]) == {1}
    assert set(combined[["ate_lower", "ate", "ate_upper", "far"]]) == {0}


def test_copies_of_rows_in_one_cluster_add_no_precision():
    comparison, predictions, _ = world()
    sample, rows = comparison.sample, np.tile(np.arange(2000), 4)
    tables = {name: table.iloc[rows] for name, table in sample.predictors.items()}

    def width_with(clusters):
        copies = Sample(Twins.of(tables), sample.events[rows], sample.blocks[rows], clusters)
        copied = replace(comparison, sample=copies)
        return width(estimates(copied, predictions.iloc[rows]).loc["targeted"])

    original = width(estimates(comparison, predictions).loc["targeted"])
    assert width_with(sample.clusters[rows]) == pytest.approx(original, rel=0.05)
    assert width_with(np.arange(len(rows))) == pytest.approx(original / 2, rel=0.15)


def test_intervals_cover_when_a_few_huge_clusters_dominate():
    covered = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        clusters = np.r_[np.repeat(np.arange(6), 200), 6 + np.arange(800)]
        t, effect = rng.normal(size=(2, 806))[:, clusters]
        worlds = {"observed": pd.DataFrame({"t": t}), "w": pd.DataFrame({"t": t + 0.3})}
        risk = pd.DataFrame({name: expit(-2 + 0.6 * x["t"]) for name, x in worlds.items()})
        events = rng.random(2000) < expit(logit(risk["observed"].to_numpy()) + 0.7 * effect)
        sample = Sample(Twins.of(worlds), events, pd.Categorical(clusters % 3), clusters)
        comparison = Comparison(sample, {"w": True}, 0.95, 0)
        true = expit(logit(risk).add(0.7 * effect, axis=0)).mean()
        found = comparison.targeted(risk).iloc[0]
        covered.append(
            found["risk_ratio_lower"] <= true["w"] / true["observed"] <= found["risk_ratio_upper"]
        )
    assert np.mean(covered) >= 0.88


def test_the_width_follows_the_confidence_level():
    comparison, predictions, _ = world()
    at_95, at_50 = (
        estimates(replace(comparison, confidence=c), predictions, None, 1000) for c in (0.95, 0.5)
    )
    for name, factor in [("targeted", 2.65 / 1.05), ("paper", 1.96 / 0.674)]:
        assert width(at_95.loc[name]) / width(at_50.loc[name]) == pytest.approx(factor, rel=0.15)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(1, 6), st.floats(-6, 6), st.integers(0, 99))
def test_intervals_stay_ordered_and_non_negative_with_a_handful_of_events(count, warming, seed):
    comparison, predictions, _ = world(200, warming=warming, seed=seed)
    events = np.isin(np.arange(200), np.random.default_rng(seed).choice(200, count))
    found = estimates(comparison, predictions, events, 200).drop("model")
    assert (found["risk_ratio_lower"] >= 0).all()
    assert found["risk_ratio"].between(found["risk_ratio_lower"], found["risk_ratio_upper"]).all()
    assert found["ate"].between(found["ate_lower"], found["ate_upper"]).all()


def test_the_headline_is_the_geometric_mean_within_the_envelope():
    learners = pd.DataFrame(
        {
            "scenario": "w",
            "estimator": "targeted",
            "observed_risk": 0.08,
            "risk_ratio": [2, 8],
            "risk_ratio_lower": [1.5, 4],
            "risk_ratio_upper": [3, 10],
        }
    )
    found = world(warming=-1)[0].with_effects(over_learners(learners)).iloc[0]
    columns = ["risk_ratio", "risk_ratio_lower", "risk_ratio_upper", "far", "ate", "ate_upper"]
    assert list(found[columns]) == pytest.approx([4, 1.5, 10, 0.75, 0.06, 0.072])


def test_the_splines_are_white_and_hold_no_line_and_are_straight_beyond_their_knots():
    x = np.random.default_rng(0).lognormal(0, [0.2, 3], (2000, 2))
    splines = SplineBasis(x)
    basis = np.c_[np.ones(2000), x / x.std(axis=0), splines.at(x)]
    assert_allclose((basis.T @ basis / 2000)[3:], np.eye(15)[3:], atol=1e-4)
    for beyond in (x.max(axis=0), -x.max(axis=0)):
        far = splines.at(np.outer([1, 2, 3], beyond))
        assert_allclose(far[0] + far[2], 2 * far[1], rtol=1e-4)
    assert_allclose(splines.change(x, 0.1), splines.at(x + 0.1) - splines.at(x), atol=1e-4)
