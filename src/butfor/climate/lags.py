"""Lagged weather, and any other sum over a window of days.

A window's sum is the difference of two running totals, however long it is and however sparse the
days are. In an array, the days run along the first axis.
"""

import math

import numpy as np
import pandas as pd

from butfor.arrays import Floats, Outcomes


class Window:
    def __init__(self, days: Outcomes, around: Outcomes, after: range) -> None:
        """For each day of `around`, those of the sorted `days` that lie so many `after` it."""
        self._first, self._end = days.searchsorted(np.add.outer([after.start, after.stop], around))

    @classmethod
    def on_every_day(cls, count: int, after: range) -> "Window":
        """In a series that has a row for each."""
        return cls(np.arange(count), np.arange(count), after)

    def sums(self, values: Outcomes) -> Floats:
        running = np.zeros((len(values) + 1, *values.shape[1:]))
        np.cumsum(values, axis=0, dtype=float, out=running[1:])
        return np.asarray(running[self._end] - running[self._first])

    def known(self, values: Floats, fewest: float = 1) -> tuple[Floats, Floats]:
        """The sum of those that are known, and their number: NaN if that is under `fewest`."""
        counts: Outcomes = (self._end - self._first).reshape(-1, *[1] * (values.ndim - 1))
        if (gaps := np.isnan(values)).any():  # a grid has none, and is large
            values, counts = np.where(gaps, 0, values), self.sums(~gaps)
        return self.sums(values), np.where(counts >= fewest, counts, np.nan)

    def means(self, values: Floats, fewest: float = 1) -> Floats:
        return np.asarray(np.divide(*self.known(values, fewest)))


def lagged_mean(daily: pd.DataFrame, lags: range, *, covered: float = 0.8) -> pd.DataFrame:
    """For each calendar day, the mean of the days `lags` before it, if so many are `covered`."""
    means = daily.astype(float)
    if len(lags) > 1:
        window = Window.on_every_day(len(daily), range(1 - len(lags), 1))
        means[:] = window.means(means.to_numpy(), max(1, math.floor(covered * len(lags) + 0.5)))
    return means.shift(lags.start)
