import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import log_loss, roc_auc_score

from butfor.climate.twins import Twins
from butfor.learning import metrics
from butfor.learning.sample import Sample
from butfor.ranking import auc

EVENTS = np.array([True, False, False, False])
P = np.array([0.8, 0.4, 0.2, 0.2])


def test_scores_by_hand():
    assert metrics.brier_score(EVENTS, P) == pytest.approx(0.07)
    assert metrics.brier_skill(EVENTS, P) == pytest.approx(1 - 0.07 / 0.1875)
    assert metrics.calibration_error(EVENTS, P) == pytest.approx(0.15)
    assert metrics.calibration_error(EVENTS, P, weights=np.array([1, 3, 0, 0])) == pytest.approx(
        0.25
    )
    assert metrics.log_losses(EVENTS, P).mean() == pytest.approx(log_loss(EVENTS, P))


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), max_size=30))
def test_auc_within_one_block_is_the_usual_auc(rows):
    events, scores = map(np.array, zip(*rows, (True, 2), (False, 3), strict=True))
    one_block = pd.Categorical(["a"] * len(events))
    assert auc(events, scores / 5, one_block) == pytest.approx(roc_auc_score(events, scores))


def test_a_model_that_is_constant_in_each_block_has_no_discrimination_and_no_skill():
    blocks = pd.Categorical(np.repeat(["a", "b", "no events"], 10))
    events = np.r_[np.arange(10) < 6, np.arange(10) < 2, np.zeros(10, bool)]
    rate_elsewhere = np.repeat([2 / 20, 6 / 20, 8 / 20], 10)
    assert roc_auc_score(events, rate_elsewhere) < 0.3
    assert auc(events, rate_elsewhere, blocks) == 0.5
    sample = Sample(Twins(pd.DataFrame(), {}), events, blocks, np.arange(30))
    assert metrics.skill_over_base_rate(sample, rate_elsewhere) == pytest.approx((0, 0))


def test_a_cluster_counts_as_one_draw():
    influence = np.array([1.0, 1.0, -1.0, -1.0])
    assert metrics.clustered_standard_error(influence, np.arange(4)) == 0.5
    together = metrics.clustered_standard_error(influence, np.array([0, 0, 1, 1]))
    assert together == pytest.approx(np.sqrt(8) / 4)
