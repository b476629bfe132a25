"""The bound on omitted causes."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import generated
from butfor.climate.twins import Twins
from butfor.kinds.impacts.checks import checks_for
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.confounding import bounds_of, robustness_value, scale_of, strength
from butfor.kinds.impacts.estimate import RATIO
from butfor.learning.sample import Sample
from samples import findings_for

ONE_WORLD = {"worlds": {"future": {"warming": 2}}}


def test_the_robustness_value_is_the_strength_whose_bound_equals_the_effect():
    value = robustness_value(0.163, 2.34)
    assert value == pytest.approx(0.067, abs=0.0005)
    assert 2.34 * np.sqrt(value * value / (1 - value)) == pytest.approx(0.163)


def test_a_normal_cause_has_the_strengths_that_theory_gives_and_meets_its_bound():
    """With a rare event, log odds b t + c u, corr(t, u) = r and a small shift d of t alone."""
    rng, rows, (b, c, r, d) = np.random.default_rng(0), 40_000, (0.5, 0.3, 0.5, 0.05)
    t = rng.normal(size=rows)
    u = r * t + np.sqrt(1 - r**2) * rng.normal(size=rows)
    risk = expit(-4 + b * t + c * u)
    worlds = {"observed": pd.DataFrame({"t": t}), "w": pd.DataFrame({"t": t + d})}
    sample = Sample(Twins.of(worlds), risk, pd.Categorical(np.zeros(rows)), np.arange(rows))
    comparison = Comparison(sample, {"w": True}, 0.95, 0)
    short = comparison.recalibrate(None)
    found = strength(comparison, pd.DataFrame({"u": u}), ["w"])["w"]
    size = scale_of(short, short, short.changes["w"])
    assert size == pytest.approx(d / np.sqrt(risk.mean()), rel=0.1)
    assert found.outcome_strength == pytest.approx(c**2 * (1 - r**2) * risk.mean(), rel=0.1)
    assert found.shift_strength == pytest.approx(r**2 / (1 - r**2), rel=0.1)
    assert found.actual_shift == pytest.approx(c * r * d, rel=0.1)
    assert found._replace(actual_shift=0).bound(size) == pytest.approx(c * r * d, rel=0.1)


def test_an_effect_that_a_cause_like_an_observed_one_could_erase_is_not_supported():
    table, rng = generated.fires(4000), np.random.default_rng(1)
    table["drought"] = (0.1 * table["temperature"] + rng.normal(0, 0.8, len(table))).round(2)
    risk = expit(-5.5 + table["drought"] + 0.04 * table["temperature"])
    table["large"] = (rng.random(len(table)) < risk).astype(int)
    study = ONE_WORLD | {"predictors": ["temperature", "wind", "drought"], "categorical": []}
    found = findings_for(table, study, learners=["logistic"])
    bounds = found.confounding.bounds.iloc[0]
    assert found.headline.loc["future", "risk_ratio"] > 1
    assert (bounds["strongest"], bounds["share_of_effect"] > 1) == ("drought", True)
    assert bounds["risk_ratio_lower"] < 1
    assert found.verdicts.checks.set_index("check").loc["confounding", "status"] == "caution"


def test_dropping_every_fixed_predictor_does_not_pass_the_check():
    study = ONE_WORLD | {"predictors": ["temperature"], "categorical": []}
    found = findings_for(generated.fires(), study, learners=["logistic"])
    assert found.confounding.bounds["robustness_value"].item() > 0
    assert found.verdicts.checks.set_index("check").loc["confounding", "status"] == "caution"


def headline(ratio, margin):
    row = dict(zip(RATIO, ratio * np.exp([0, -margin, margin]), strict=True))
    return pd.Series(row | {f"sampling_{name}": row[name] for name in row})


@pytest.mark.parametrize("ratio", [1, 1.05, 3])
def test_a_larger_estimate_does_not_ease_the_check(ratio):
    totals = pd.DataFrame([headline(ratio, 0.04)]).assign(world="w")
    strengths = pd.DataFrame({"world": ["w"], "predictor": "wind", "bound": 0.1})
    assert bounds_of(totals, {"w": 1.0}, strengths)["share_of_interval"].item() == pytest.approx(
        1.25
    )


@pytest.mark.parametrize(
    ("ratio", "margin", "error", "status"),
    [
        (1.004, 0.002, 0.03, "unsupported"),
        (1.004, 0.002, 0.001, "supported"),
        (1, 0.06, 0.02, "supported"),
        (1.4, 0.1, 0.03, "supported"),
        (3, 0.5, 0.06, "caution"),
    ],
)
def test_a_simulated_error_is_judged_against_the_effect_and_its_margin(
    ratio, margin, error, status
):
    assert checks_for(headline(ratio, margin))["simulated_error"].status(error) == status
