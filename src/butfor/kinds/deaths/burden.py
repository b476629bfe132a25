"""The deaths that heat and cold caused, and how many of those a warming did.

On a day of temperature x, let RR(x) be the risk over all lags against the minimum. Of its deaths,

    deaths (RR(x) - 1) / RR(x)

are due to heat or to cold. The field puts a world's temperature x' in both places, and takes the
difference. That keeps the day's deaths as observed, and so understates the difference. What would
have happened but for the warming is `deaths (RR(x') - 1) / RR(x)`. The other specifications count
that, and so does every one for cold, so that the lives which warming saved are not understated.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.interpolate import make_interp_spline

from butfor.answers.interval import DRAWS, Interval
from butfor.arrays import Floats, Integers
from butfor.climate.lags import Window
from butfor.kinds.deaths.curves import Curve, Response
from butfor.kinds.deaths.series import Series
from butfor.kinds.deaths.specifications import Specification

SIDES = ("heat", "cold")
SOURCES = ("curve", "years", "specification", "warming")

Weights = Callable[[Series], Floats]
"""For each part that is asked about, how much each of a place's rows counts."""


@dataclass(frozen=True)
class Warming:
    """A world's change of temperature in several sizes, and draws of its size."""

    shifts: Floats
    """In K, by size and row of the observations."""
    sizes: Floats
    """On any scale, rising. The middle one is the estimate."""
    draws: Floats
    """On that scale."""
    is_warmer: bool

    @classmethod
    def uniform(cls, shift: float, rows: int) -> Self:
        """A change that is certain."""
        return cls(np.full((1, rows), shift), np.zeros(1), np.zeros(DRAWS), shift > 0)

    @property
    def central(self) -> Floats:
        return np.asarray(self.shifts[len(self.sizes) // 2])

    @property
    def mixing(self) -> Floats:
        """By size and draw, the weights that interpolate a result between the sizes."""
        if len(self.sizes) == 1:
            return np.ones((1, DRAWS))
        return np.asarray(make_interp_spline(self.sizes, np.eye(len(self.sizes)), 1)(self.draws).T)


@dataclass(frozen=True)
class Burden:
    """Numbers of deaths, as `values[term, ..., draw]`. The terms add up to the draws.

    The first term is the estimate, and the others are what each of the `SOURCES` of doubt adds.
    """

    values: Floats

    def __getitem__(self, part: int | tuple[int, ...]) -> Self:
        return type(self)(self.values[:, *np.atleast_1d(part)])

    @property
    def estimate(self) -> float:
        return float(self.values[0, 0])

    @property
    def draws(self) -> Floats:
        return np.asarray(self.values.sum(axis=0))

    @property
    def shares(self) -> dict[str, float]:
        """Of the mean squared distance of the draws from the estimate."""
        squares = (self.values[1:] ** 2).mean(axis=1)
        return dict(zip(SOURCES, squares / (squares.sum() or np.nan), strict=True))


def interval_of(estimate: float, draws: Floats, confidence: float) -> Interval:
    """At a low level, the field's own estimate may lie outside all specifications' draws."""
    _, lower, upper = Interval.of_draws(estimate, draws, confidence)
    return Interval(float(estimate), min(lower, estimate), max(upper, estimate))


def burden(response: Response, weights: Weights, warming: Warming | None = None) -> Burden:
    """By part, and by heat, cold and both: the deaths or, with a `warming`, those due to it."""
    by_specification, first = [], 0
    for specification, curves in response.curves.items():
        yearly = response.yearly[:, first : (first := first + curves[0].errors.shape[1])]
        total: Floats = np.zeros(1)
        for series, curve in zip(response.places, curves, strict=True):
            counted = weights(series) * ~np.isnan(series.deaths)
            if counted.any():
                total = total + _of_place(
                    series, curve, specification, counted, warming, response.side, yearly
                )
        by_specification.append(total)
    # As (term, size, part, side, draw), where the terms are the value, the curve and the years.
    values = np.concatenate(by_specification, axis=-1)
    values = np.concatenate([values, values.sum(axis=3, keepdims=True)], axis=3)
    value, of_curve, of_years = central = values[:, values.shape[1] // 2]
    estimate = np.broadcast_to(value[..., :1], value.shape)
    mixing = warming.mixing if warming else np.ones((1, DRAWS))
    of_warming = np.einsum("tzpsd,zd->psd", values, mixing) - central.sum(axis=0)
    return Burden(np.array([estimate, of_curve, of_years, value - estimate, of_warming]))


def _of_place(
    series: Series,
    curve: Curve,
    specification: Specification,
    weights: Floats,
    warming: Warming | None,
    side: str,
    yearly: Floats,
) -> Floats:
    """A draw is the value plus its gradient times that draw's error, which costs no exponential."""
    rows = np.flatnonzero(weights.any(axis=0))
    x = series.temperature[rows][None]
    if warming:
        x = np.vstack([x, x + warming.shifts[:, series.cases[rows]]])
    basis = curve.centred(x.ravel()).reshape(*x.shape, -1)
    risk = np.exp(basis @ curve.coefficients)[..., None]
    is_heat = x > curve.minimum
    is_own = is_heat[..., None] & (specification.deaths != "but for")
    under = np.where(is_own, basis, basis[0]) * (specification.deaths != "expected")
    risk_under = np.exp(under @ curve.coefficients)[..., None]
    fraction = (risk - 1) / risk_under
    gradient = risk / risk_under * basis - fraction * under
    counted = weights[:, rows] * _deaths(series, specification, rows)
    by_side = counted[:, None] * np.stack([is_heat, ~is_heat], axis=1)[:, None]
    in_year = series.years[rows, None] == np.arange(len(yearly))
    found = np.zeros((3, *by_side.shape[:-1], yearly.shape[1]))
    found[0], found[1] = by_side @ fraction[:, None], by_side @ gradient[:, None] @ curve.errors
    own, per_strength = SIDES.index(side), (gradient @ curve.coefficients)[:, None]
    found[2, :, :, own] = (by_side[:, :, own] * per_strength) @ in_year @ yearly
    if not warming:
        return found
    return (found[:, 1:] - found[:, :1]) * (1 if warming.is_warmer else -1)


def _deaths(series: Series, specification: Specification, rows: Integers) -> Floats:
    """`following` is the mean of a row's own deaths and those of its lags, as far as known."""
    if specification.deaths != "following":
        return series.deaths[rows]
    lags = Window(series.steps, series.steps[rows], range(specification.lags + 1))
    return lags.means(series.deaths)
