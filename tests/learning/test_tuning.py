import numpy as np
import pandas as pd

import generated
import samples
from butfor.learning.tuning import best_candidates, draw_candidates


def test_candidates_are_seeded_and_a_longer_list_extends_a_shorter_one():
    short, long = (draw_candidates("xgboost", count=n, trees=60, seed=0) for n in (3, 6))
    assert long[:3] == short
    assert len({str(candidate) for candidate in long}) == 6
    assert draw_candidates("xgboost", count=3, trees=60, seed=1)[1:] != short[1:]


def test_a_block_is_given_the_candidate_that_is_best_on_the_other_blocks():
    # Rows are candidates. Candidate 1 is far better on block a, and a little worse elsewhere.
    on_a, elsewhere = np.array([9.0, 0.0]), np.array([1.0, 2.0])
    losses = {
        ("a", "b"): {"m": np.c_[on_a, elsewhere]},
        ("a", "c"): {"m": np.c_[on_a, elsewhere]},
        ("b", "c"): {"m": np.c_[elsewhere, elsewhere]},
    }
    assert best_candidates(["a", "b", "c"], {"m": [{}, {}]}, losses) == {
        "m": {"a": 0, "b": 1, "c": 1}
    }


def test_changing_a_blocks_outcomes_does_not_change_its_predictions():
    learners = ["lightgbm", "xgboost", "random_forest", "logistic", "elastic_net"]
    settings = samples.settings_for(candidates=3, learners=learners, study={"complete": True})
    table = generated.fires()
    early = (table["date"].dt.year <= 2012).to_numpy()
    changed = table.assign(large=table["large"].mask(early, 1 - table["large"]))
    before, after = (
        samples.made("impacts", t, settings, "training")[0].predictions for t in (table, changed)
    )
    is_early = early[before.index.get_level_values("row")]
    pd.testing.assert_frame_equal(before[is_early], after[is_early], check_exact=True)
    assert (before[~is_early] - after[~is_early]).abs().mean().min() > 0.05
