"""Lagged weather, for frames that have a row for every calendar day."""

import math

import pandas as pd


def lagged_mean(daily: pd.DataFrame, lags: range, *, covered: float = 0.8) -> pd.DataFrame:
    """For each day, the mean of the days that lie `lags` before it, if so many are `covered`."""
    window = daily.rolling(len(lags), min_periods=max(1, math.floor(covered * len(lags) + 0.5)))
    return (window.mean() if len(lags) > 1 else daily).shift(lags.start)
