"""Each place's curve of risk against temperature, with draws of its error.

A draw is the sum over years of g_y d_y, where d_y is how far year y moves the estimate, and g
is Student's t. All places and groups share each g, so they err together as far as their years do.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from butfor.answers.interval import DRAWS
from butfor.arrays import Floats
from butfor.kinds.deaths.pooling import Pooling
from butfor.kinds.deaths.series import Series
from butfor.kinds.deaths.specifications import Specification
from butfor.kinds.deaths.years import draw_strengths, signal, yearly_strengths
from butfor.response.clusters import kish
from butfor.seeds import rng_for


@dataclass(frozen=True)
class Curve:
    basis: Callable[[Floats], Floats]
    coefficients: Floats
    errors: Floats
    """By coefficient and draw."""
    candidates: Floats
    """The temperatures among which the minimum is sought."""
    known: tuple[float, float]
    """The lowest and the highest temperature that it was learnt from."""
    hot: float
    """The 99th percentile of those."""

    @cached_property
    def _lowest(self) -> tuple[float, Floats]:
        basis = self.basis(self.candidates)
        best = np.argmin(basis @ self.coefficients)
        return float(self.candidates[best]), basis[best]

    @property
    def minimum(self) -> float:
        """The temperature of minimum mortality, which parts heat from cold."""
        return self._lowest[0]

    def centred(self, temperature: Floats) -> Floats:
        return self.basis(temperature) - self._lowest[1]

    def log_risk(self, temperature: Floats, side: str = "") -> Floats:
        """log RR against the minimum, over all lags. It is zero off the `side`."""
        return self.centred(temperature) @ self.coefficients * self.is_on(temperature, side)

    def is_on(self, temperature: Floats, side: str) -> Floats:
        is_heat = temperature > self.minimum
        return 1.0 * {"heat": is_heat, "cold": ~is_heat, "": is_heat | ~is_heat}[side]


@dataclass(frozen=True)
class Response:
    """All that is known of how one group's deaths follow the temperature."""

    places: Sequence[Series]
    curves: dict[Specification, list[Curve]]
    """By place. The specifications have equal shares of the draws, in their order."""
    side: str
    strengths: pd.DataFrame
    """Of that side, in each year."""
    yearly: Floats
    """Draws of those."""
    expected: Sequence[Floats] = ()
    """By place, the deaths that the first specification fits, where it does."""

    @property
    def own(self) -> list[Curve]:
        return next(iter(self.curves.values()))


def response_of(
    places: Sequence[Series],
    specifications: Sequence[Specification],
    fits: pd.DataFrame,
    *,
    side: str = "heat",
    minimum: float | None = None,
    seed: int = 0,
) -> Response:
    """From `fit_places`. `minimum` fixes the temperature that parts heat from cold."""
    by_number = [own for _, own in fits.groupby("specification") if not own["lacks"].all()]
    multipliers = np.array_split(year_multipliers(places, seed), len(by_number), axis=1)
    curves, strengths, yearly = {}, [], []
    for own, shared in zip(by_number, multipliers, strict=True):
        specification = specifications[number := own["specification"].iloc[0]]
        pooled = _pooled(own, shared, rng_for(seed, "pooling", number))
        curves[specification] = [
            Curve(
                partial(specification.of_temperature, knots=each.knots),
                coefficients,
                errors,
                np.interp(np.arange(201), [0, 200], each.search)
                if minimum is None
                else np.array([minimum]),
                (each.knots[0], each.knots[-1]),
                each.hot,
            )
            for each, coefficients, errors in zip(own.itertuples(), *pooled, strict=True)
        ]
        both = zip(places, curves[specification], strict=True)
        signals = [signal(s, curve.log_risk(s.temperature, side), side) for s, curve in both]
        strengths.append(yearly_strengths(places, signals, expected_deaths(places, own)))
        # The field takes all years alike, and its draws stay centred on its estimate.
        drawn_from = strengths[-1] if number else strengths[-1].assign(mean=0.0)
        yearly.append(draw_strengths(drawn_from, shared.shape[1], rng_for(seed, "a", number)))
    return Response(
        places, curves, side, strengths[0], np.hstack(yearly), expected_deaths(places, fits)
    )


def expected_deaths(places: Sequence[Series], fits: pd.DataFrame) -> list[Floats]:
    """By the first specification among the fits. They are NaN in a row that it did not fit."""
    own = fits[: len(places)]
    return [
        np.full(len(series.days), np.nan) if lacks else np.asarray(expected, float)
        for series, lacks, expected in zip(places, own["lacks"], own["expected"], strict=True)
    ]


def year_multipliers(places: Sequence[Series], seed: int) -> Floats:
    """By year and draw. Their degrees of freedom are the effective number of years, less one."""
    count = max(each.years[-1] for each in places) + 1
    years = kish(sum(np.bincount(each.years[each.is_fitted], minlength=count) for each in places))  # type: ignore[arg-type]
    normal = rng_for(seed, "years").standard_normal((count, DRAWS))
    chi_square = rng_for(seed, "spread").chisquare(years - 1, DRAWS)
    return np.asarray(normal * np.sqrt((years - 1) / chi_square))


def _pooled(
    fits: pd.DataFrame, multipliers: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each place's coefficients, and draws of their errors."""
    has_own = (fits["lacks"] == "").to_numpy()
    size = len(fits["coefficients"][has_own].iloc[0])
    estimates, within = np.zeros((len(fits), size)), np.zeros((len(fits), size, size))
    errors = np.zeros((len(fits), size, multipliers.shape[1]))
    for place, each in zip(np.flatnonzero(has_own), fits[has_own].itertuples(), strict=True):
        estimates[place], within[place] = each.coefficients, each.covariance.reshape(size, size)
        by_year = each.influences.reshape(-1, size)
        errors[place] = by_year.T @ multipliers[: len(by_year)]
    if len(fits) == 1:
        return estimates, errors
    pooling = Pooling.of(estimates, within, has_own, np.stack(fits["climate"]))
    return pooling.predictions(estimates[..., None])[..., 0], pooling.errors(errors, rng)
