"""No learner sees a row that its fold holds out."""

import numpy as np
import pytest

from butfor.learning.fold import Fold, folds_of
from butfor.learning.registry import LEARNERS, learner_named


def test_each_block_is_held_out_once_and_going_forward_follows_its_training():
    blocks = np.array([2001, 2003, 2002, 2001])
    crossed, forward = (
        [[np.flatnonzero(rows).tolist() for rows in fold] for fold in folds_of(blocks, forward=way)]
        for way in (False, True)
    )
    assert crossed == [[[1, 2], [0, 3]], [[0, 1, 3], [2]], [[0, 2, 3], [1]]]
    assert forward == [[[0, 3], [2]], [[0, 2, 3], [1]]]


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_outcomes_of_other_rows_change_no_fit(learner):
    rng = np.random.default_rng(0)
    x, training = rng.normal(size=(400, 3)), np.arange(400) < 300
    events, shape = x[:, 0] + rng.normal(size=400) > 0, learner_named(learner).default(20)
    ours, flipped = (
        Fold(x, each, training).fit(learner, shape, seed=0).predict(x[~training])
        for each in (events, events ^ ~training)
    )
    np.testing.assert_array_equal(ours, flipped)
    assert ours[events[~training]].mean() > ours[~events[~training]].mean()
