"""Windows of days, against sums that are written out."""

import numpy as np
import pandas as pd
import pytest

from butfor.climate.lags import Window, lagged_mean


def test_a_window_on_sparse_days_holds_only_the_days_within_it():
    days, values = np.array([1, 2, 5, 9]), np.array([1.0, np.nan, 4, 8])
    window = Window(days, np.array([0, 4, 20]), range(1, 6))
    np.testing.assert_array_equal(window.means(values), [2.5, 6, np.nan])
    assert window.sums(np.ones(4)).tolist() == [3, 2, 0]
    assert np.isnan(window.means(values, fewest=3)).all()


@pytest.mark.parametrize("lags", [range(1), range(7), range(3, 10), range(-3, 1)])
def test_a_lagged_mean_is_pandas_rolling_one(lags):
    rng = np.random.default_rng(0)
    daily = pd.DataFrame(rng.normal(size=(200, 3))).mask(rng.random((200, 3)) < 0.2)
    rolled = daily.rolling(len(lags), min_periods=round(0.8 * len(lags))).mean()
    pd.testing.assert_frame_equal(lagged_mean(daily, lags), rolled.shift(lags.start))
