import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal

from butfor.learning.encoding import encode, fit_encoder
from butfor.tables.values import labels


def test_a_gap_takes_the_training_median_and_raises_a_flag():
    encoder = fit_encoder(pd.DataFrame({"wind": [1.0, 2.0, 3.0, np.nan]}))
    x = encode(pd.DataFrame({"wind": [np.nan, 2.0, 3.0]}), encoder)
    assert_allclose(x, [[0, 1], [0, 0], [np.sqrt(2), 0]])


def test_rare_and_unseen_levels_share_a_column_and_a_common_gap_has_its_own():
    encoder = fit_encoder(pd.DataFrame({"fuel": ["pine"] * 10 + [None] * 10 + ["moss"]}))
    x = encode(pd.DataFrame({"fuel": [None, "pine", "moss", "peat"]}), encoder)
    assert_array_equal(x, [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 1]])


def test_columns_are_matched_by_name():
    table = pd.DataFrame({"a": [1.0, 2.0, 4.0], "b": [5.0, 1.0, 0.0], "constant": 0.1})
    encoder = fit_encoder(table)
    assert_array_equal(encode(table[["constant", "b", "a"]], encoder), encode(table, encoder))
    assert_allclose(encode(table, encoder)[:, 2], 0, atol=1e-12)


def test_many_equal_places_each_keep_a_column():
    places = pd.DataFrame({"place": np.repeat([f"p{n}" for n in range(201)], 300)})
    assert len(fit_encoder(places)["categories"]["place"]["common"]) == 201


def test_a_level_is_one_whatever_its_width_or_full_stop():
    written = pd.Series(["human", "Human.", "\uff28\uff55\uff4d\uff41\uff4e", "C-1", "C+1"])
    assert labels(written).tolist() == ["human"] * 3 + ["c-1", "c+1"]
    stored = fit_encoder(pd.DataFrame({"cause": ["human."] * 10 + ["lightning"] * 10}))
    assert_array_equal(encode(labels(written[:1]).to_frame("cause"), stored), [[1, 0]])
