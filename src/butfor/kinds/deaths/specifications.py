"""The choices that the data cannot settle. The first gives the estimate, and all the interval."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np
from scipy.sparse import block_diag, csr_array

from butfor.arrays import Floats, Integers
from butfor.response.terms import b_spline, natural_spline, sparse_natural_spline

LONGEST_GAP = 60  # days. After a longer one, the spline of time starts afresh


@dataclass(frozen=True)
class Specification:
    title: str
    percentiles: tuple[float, ...]
    """Of the place's temperatures: the inner knots of the curve."""
    lags: int
    """In steps of the series."""
    lag_knots: int
    time_df: float
    """Degrees of freedom a year, for the season and the trend."""
    search: tuple[float, float]
    """The percentiles between which the temperature of minimum mortality is sought."""
    deaths: Literal["own", "following", "but for", "expected"]
    """What a day's attributable fraction is a fraction of. `burden` has the formulas."""
    is_quadratic: bool = False

    def knots(self, temperatures: Floats) -> Floats:
        return percentiles(temperatures, [0, *self.percentiles, 100])

    def of_temperature(self, x: Floats, knots: Floats) -> Floats:
        """The curve's basis, less one column for the intercept. It is straight beyond the ends."""
        if not self.is_quadratic:
            return natural_spline(x, knots)[:, 1:]
        within = x.clip(knots[0], knots[-1])
        basis, beyond = b_spline(within, knots, 2).toarray(), x - within
        # At an end, only its two outermost splines have a slope.
        basis[:, :2] += np.outer(beyond.clip(max=0) * 2 / (knots[1] - knots[0]), [-1, 1])
        basis[:, -2:] += np.outer(beyond.clip(min=0) * 2 / (knots[-1] - knots[-2]), [-1, 1])
        return np.asarray(basis[:, 1:])

    @property
    def of_lags(self) -> Floats:
        return _lag_basis(self.lags, self.lag_knots)

    def of_time(self, days: Integers) -> csr_array:
        """A natural spline over each unbroken stretch of these days, with evenly filled spans."""
        stretches = np.split(1.0 * days, np.flatnonzero(np.diff(days) > LONGEST_GAP) + 1)
        splines = []
        for own in stretches:
            spans = min(round(self.time_df * (own[-1] - own[0] + 1) / 365.25), len(own) // 3)
            knots = np.quantile(own, np.linspace(0, 1, spans + 1))
            splines.append(sparse_natural_spline(own, knots) if spans else np.ones((len(own), 1)))
        return csr_array(block_diag(splines) if len(splines) > 1 else splines[0])


# Gasparrini et al. (2015), Vicedo-Cabrera et al. (2021) and Ballester et al. (2023).
ALL_YEAR = Specification("The field's own", (10, 75, 90), 21, 3, 8, (25, 98), "own")
SUMMERS = Specification("The field's own", (50, 90), 10, 2, 12, (25, 98), "own")
WEEKLY = Specification("The field's own", (10, 50, 90), 3, 3, 8, (5, 100), "following")
WINTERS = replace(ALL_YEAR, percentiles=(10, 50), search=(50, 100))
PUBLISHED = Specification("Published", (), 0, 0, 0, (0, 100), "own")


def specifications_for(
    step: int, *, is_all_year: bool, lags: int | None, side: str = "heat"
) -> list[Specification]:
    """`step` and `lags` are in days."""
    own = ALL_YEAR if step == 1 else WEEKLY
    if not is_all_year:
        own = SUMMERS if side == "heat" else WINTERS
    if step > 1:  # where `lags: 0` only says that the rows are not days
        own = replace(own, lags=round((lags or (7 if own is SUMMERS else 21)) / step), lag_knots=3)
    elif lags is not None:
        own = replace(own, lags=lags)
    other = replace(own, deaths="but for")
    warmer = replace(other, search=(50, 98))  # noise drags the minimum along a flat-bottomed curve
    tail = (*own.percentiles, 97) if side == "heat" else (3, *own.percentiles)
    return [
        own,
        replace(other, title="A quadratic spline", is_quadratic=True),
        replace(warmer, title="A knot in the tail", percentiles=tail),
        replace(warmer, title="A looser season", time_df=own.time_df * 1.5),
    ]


def percentiles(values: Floats, wanted: list[float]) -> Floats:
    """As numpy's, which takes ten times as long on one place's weeks."""
    return np.asarray(np.interp(wanted, np.linspace(0, 100, len(values)), np.sort(values)))


@cache
def _lag_basis(lags: int, knots: int) -> Floats:
    """Knots evenly spaced in the logarithm, as by dlnm's `logknots`; or a term for each lag."""
    if lags <= knots + 1:
        return np.eye(lags + 1)
    inner = np.exp((1 + np.log(lags)) * np.arange(1, knots + 1) / (knots + 1) - 1)
    return natural_spline(np.arange(lags + 1.0), np.r_[0, inner, lags])
