from itertools import product

import numpy as np
import pandas as pd
import pytest

from butfor.kinds.impacts.audit.claims import good_candidates, spread_by_source
from butfor.kinds.impacts.audit.multiplicity import disagreement, row_effects


def test_disagreement_by_hand():
    index = pd.MultiIndex.from_product([["a", "b"], range(4)], names=["learner", "row"])
    past = [0.1, 0.1, 0.2, 0.1, 0.4, 0.05, 0.1, 0.1]  # ratios 2, 2, 1, 2 and 0.5, 4, 2, 2
    predictions = pd.DataFrame({"observed": 0.2, "past": past}, index)
    effects = row_effects(predictions, {"past": False})
    assert list(effects.loc["past", "a", 0]) == pytest.approx([2, 0.5, 0.1])
    found = disagreement(predictions, {"past": False}, np.arange(4) < 2).set_index("among")
    assert found["sign_disagreement"].to_dict() == {"events": 0.5, "all rows": 0.25}
    assert found["range_factor"].to_dict() == pytest.approx({"events": 3, "all rows": 2})


def test_a_clearly_worse_candidate_cannot_be_claimed():
    table = pd.DataFrame({"learner": "m", "candidate": range(3), "log_loss": [0.104, 0.1, 0.11]})
    assert list(good_candidates(table)["candidate"]) == [0, 1]


def test_the_spread_goes_to_the_choices_that_cause_it():
    sources = ["learner", "candidate", "estimator", "humidity", "warming"]
    table = pd.DataFrame(product([-1, 1], repeat=5), columns=sources)
    log_ratio = 0.3 * table["humidity"] + 0.1 * table["learner"] * table["candidate"]
    log_ratio += 0.05 * table["humidity"] * table["warming"]
    found = spread_by_source(table.assign(risk_ratio=np.exp(log_ratio)))
    expected = dict.fromkeys(sources, 0) | {"humidity": 0.3, "candidate": 0.1, "interactions": 0.05}
    assert found == pytest.approx(expected)
