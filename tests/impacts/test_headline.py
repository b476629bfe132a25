"""The interval over sampling, learners, warming and humidity."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from butfor.kinds.impacts.estimate import RATIO
from butfor.kinds.impacts.headline import SOURCES, headline

SHARES = {"central": 0.5, "vapour": 0, "relative": 1}
SIZES = {"central": 1, "low": 0.6, "high": 1.6}
Z = norm.ppf(0.975)


def effect(share, size):
    return size * (0.16 - 0.1 * share)


def totals(shares=SHARES, sizes=SIZES, *, error=0.02, envelope=1.0, confidence=0.95, also=()):
    """A world whose log RR is `effect`, with a standard error that grows with the warming."""
    grid = pd.DataFrame(
        [(h, w, effect(s, k), k) for h, s in shares.items() for w, k in sizes.items()],
        columns=["humidity", "warming", "log", "mean_warming"],
    ).assign(world="w")
    grid.index = pd.Index(["w", *(f"w/{n}" for n in range(1, len(grid)))], name="scenario")

    def learners(logs):
        margin = norm.ppf((1 + confidence) / 2) * error * grid["mean_warming"]
        return pd.concat(
            np.exp(pd.concat([logs, logs - k * margin, logs + k * margin], axis=1, keys=RATIO))
            .assign(observed_risk=0.1)
            .reset_index()
            for k in (1, envelope)
        ).reset_index(drop=True)

    return headline([learners(k * grid["log"]) for k in (1, *also)], grid, confidence).iloc[0]


def log_limits(found, prefix=""):
    return np.log([found[f"{prefix}risk_ratio_lower"], found[f"{prefix}risk_ratio_upper"]])


@pytest.mark.parametrize("confidence", [0.95, 0.8])
def test_it_agrees_with_drawing_every_source_at_random(confidence):
    rng, draws = np.random.default_rng(0), 400_000
    score = rng.normal(size=draws) / norm.ppf(0.95)
    size = np.where(score < 0, 0.6**-score, 1.6**score)
    drawn = effect(rng.random(draws), size) + 0.02 * size * rng.normal(size=draws)
    wanted = np.quantile(drawn, [(1 - confidence) / 2, (1 + confidence) / 2])
    found = totals(confidence=confidence)
    assert log_limits(found) == pytest.approx(wanted, abs=0.001)
    assert found["risk_ratio"] == pytest.approx(np.exp(0.11))


def test_with_nothing_else_in_doubt_it_is_the_sampling_interval():
    found = totals({"vapour": 0, "relative": 1}, {"central": 1})
    assert log_limits(found) == pytest.approx([0.16 - Z * 0.02, 0.16 + Z * 0.02])
    assert log_limits(found) == pytest.approx(log_limits(found, "sampling_"))
    assert found["sampling_share"] == pytest.approx(1)


def test_the_shares_by_hand():
    found = totals(sizes={"central": 1}, envelope=1.5)
    variances = np.array([0.025**2, 0.03**2 - 0.025**2, 0, 0.1**2 / 12, 0])
    shares = [found[f"{source}_share"] for source in SOURCES]
    assert shares == pytest.approx(variances / variances.sum(), abs=0.001)


def test_a_second_specification_moves_the_limits_and_nothing_else():
    certain = {"none": 0}, {"central": 1}
    found = totals(*certain, also=[0.25])
    assert log_limits(found) == pytest.approx([0.04 - Z * 0.02, 0.16 + Z * 0.02])
    assert log_limits(found, "sampling_") == pytest.approx(log_limits(totals(*certain)))
    assert found["risk_ratio"] == pytest.approx(np.exp(0.16))
    assert found["sampling_share"] == pytest.approx((2 * Z * 0.02 / (0.12 + 2 * Z * 0.02)) ** 2)
    assert found["sampling_share"] + found["surrounding_days_share"] == pytest.approx(1)


def test_a_range_that_reaches_zero_reaches_no_effect():
    found = totals({"none": 0}, {"central": 1, "low": 0, "high": 2}, error=1e-6)
    assert found["risk_ratio_lower"] < 1 < np.exp(0.32) < found["risk_ratio_upper"] < 2


def test_a_warming_near_zero_does_not_make_its_range_explode():
    found = totals({"none": 0}, {"central": 0.001, "low": -0.2, "high": 0.2}, error=0)
    reach = 0.16 * 0.2 * Z / norm.ppf(0.95)
    assert log_limits(found) == pytest.approx([-reach, reach], rel=0.02)


def test_an_unbounded_sampling_interval_stays_unbounded():
    found = totals(error=np.inf)
    assert (found["risk_ratio_lower"], found["risk_ratio_upper"]) == (0, np.inf)
