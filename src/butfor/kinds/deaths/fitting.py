"""The first stage: one quasi-Poisson regression for each place and specification.

log E deaths(t) = log exposure(t) + sum over lags l of f(temperature(t - l), l)
                  + weekday(t) + spline(t) + what the study holds fixed
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from butfor.arrays import Floats, Integers
from butfor.errors import ButforError
from butfor.kinds.deaths.series import Series
from butfor.kinds.deaths.specifications import Specification, percentiles
from butfor.learning.families import QuasiPoisson
from butfor.learning.parallel import Compute
from butfor.messages import shown
from butfor.response.clusters import kish
from butfor.response.model import Design, Fit, Term, fit
from butfor.response.terms import cross_basis, strata

RIDGE = 1e-3  # next to nothing: it keeps a month without deaths finite
FEWEST_YEARS = 3
DEATHS_PER_TERM = 5
LONGEST_BRIDGE = 3  # a gap of so many days' temperature is bridged, for the lags alone
_ROWS_PER_TASK = 200_000


class TooLittleError(ButforError):
    """A place that cannot have a curve of its own."""


def lagged_basis(series: Series, specification: Specification, knots: Floats) -> Floats:
    """The cross-basis. A row is NaN if one of its lags is not known."""
    temperature = _bridged(series.on_grid(series.temperature), LONGEST_BRIDGE // series.step)
    is_known = ~np.isnan(temperature)
    basis = specification.of_temperature(np.where(is_known, temperature, knots[0]), knots)
    lagged = cross_basis(np.where(is_known[:, None], basis, np.nan), specification.of_lags)
    return lagged[series.steps]


def regression(series: Series, specification: Specification, knots: Floats) -> tuple[Fit, Integers]:
    """With the rows that it used: those of the fitting period whose lags are all known."""
    lagged = lagged_basis(series, specification, knots)
    has_lags = ~np.isnan(lagged[series.is_fitted, 0])
    rows = np.flatnonzero(series.is_fitted)[has_lags]
    if kish(np.bincount(series.years[rows])) < FEWEST_YEARS - 0.5:
        raise TooLittleError(
            f"under {FEWEST_YEARS} years of deaths, each with the temperatures before it"
        )
    days, deaths, exposure = series.days[rows], series.deaths[rows], series.exposure[rows]
    held = {
        name: values[rows, None] if values.dtype == float else strata(values[rows])[:, 1:]
        for name, values in series.held.items()
    }
    design = Design.of(
        temperature=Term(lagged[rows] - lagged[rows].mean(axis=0), RIDGE),
        weekday=Term(strata(days % 7 * (series.step == 1))[:, 1:], RIDGE),
        **{name: Term(values, RIDGE) for name, values in held.items()},
        time=Term(
            _time_spline(specification, series.days[series.is_fitted].tobytes())[has_lags], RIDGE
        ),
    )
    family = QuasiPoisson(exposure * deaths.sum() / exposure.sum())
    unit = family.dispersion(deaths, family.baseline) if deaths.any() else 0
    if not unit or deaths.sum() < DEATHS_PER_TERM * design.x.width * unit:
        raise TooLittleError(f"too few deaths ({deaths.sum():,.0f}) for {design.x.width} terms")
    if len(rows) < 1.5 * design.x.width:
        raise TooLittleError(f"too few rows ({len(rows):,}) for {design.x.width} terms")
    return fit(design, deaths, replace(family, unit=unit)), rows


def fit_place(series: Series, specification: Specification) -> dict[str, Any]:
    """The curve summed over its lags, and what each year adds to it. Arrays are flattened."""
    usual = series.temperature[series.is_fitted if series.is_fitted.any() else slice(None)]
    knots = specification.knots(usual)
    if not np.diff(knots).all():
        raise ButforError(
            f"{_named(series)} has too few different temperatures to draw a curve through: "
            f"{len(np.unique(usual))}, from {usual.min():g} to {usual.max():g} °C."
        )
    cold, mild, hot, low, high, *quartiles = percentiles(
        usual, [1, 70, 99, *specification.search, 25, 75]
    )
    found = {"place": series.place, "knots": knots, "search": np.array([low, high]), "hot": hot}
    found["climate"] = np.array([usual.mean(), quartiles[1] - quartiles[0]])
    try:
        model, rows = regression(series, specification, knots)
    except TooLittleError as reason:
        return found | {"lacks": str(reason)}
    of_lags, years = specification.of_lags, series.years[rows]
    coefficients = model.coefficients[model.design.columns["temperature"]]
    influences = model.cluster_influences("temperature", years)
    summing = np.kron(np.eye(len(coefficients) // of_lags.shape[1]), of_lags.sum(axis=0))
    at = specification.of_temperature(np.array([hot, cold, mild]), knots)
    by_lag = np.kron(at[:2] - at[2], of_lags.cumsum(axis=0))
    pearson = (model.residuals**2 / model.fitted).sum() / (len(rows) - model.design.x.width)
    expected = np.full(len(series.days), np.nan)
    expected[rows] = model.fitted
    return found | {
        "lacks": "",
        "coefficients": summing @ coefficients,
        "covariance": (
            pearson * summing @ model.inverse_hessian("temperature") @ summing.T
        ).ravel(),
        "influences": (influences @ summing.T).ravel(),
        "by_lag": (np.vstack([coefficients, influences]) @ by_lag.T).ravel(),
        "dispersion": pearson,
        "expected": expected,
    }


def fit_places(
    places: Sequence[Series],
    specifications: Sequence[Specification],
    compute: Compute | None = None,
) -> pd.DataFrame:
    """A row for each specification, by its number, and place."""
    size = max(1, _ROWS_PER_TASK // max(len(each.days) for each in places))
    tasks, shared = (
        [range(len(places))[n : n + size] for n in range(0, len(places), size)],
        (places, specifications),
    )
    if compute:
        found = list(compute.map(_fit_some, shared, tasks, label="Fitting the places").values())
    else:
        found = [_fit_some(shared, task) for task in tasks]
    fits = pd.DataFrame([row for rows in found for row in rows])
    own = fits[fits["specification"] == 0]
    if own["lacks"].all():
        raise TooLittleError(
            f"{_named(places[0])} has {own['lacks'].iloc[0]}, and no other place has a curve to "
            "lend.\nAdd years, join places or groups, or give published `curves`."
        )
    return fits.sort_values("specification", kind="stable", ignore_index=True)


def _fit_some(
    shared: tuple[Sequence[Series], Sequence[Specification]], numbers: range
) -> list[dict[str, Any]]:
    places, specifications = shared
    return [
        fit_place(places[n], each) | {"specification": number}
        for n in numbers
        for number, each in enumerate(specifications)
    ]


@lru_cache(maxsize=4)
def _time_spline(specification: Specification, days: bytes) -> csr_array | Floats:
    """Places mostly share their days. A short series is quicker in full."""
    spline = specification.of_time(np.frombuffer(days, int))
    return spline if np.prod(spline.shape) > 50_000 else spline.toarray()


def _bridged(values: Floats, longest: int) -> Floats:
    if not len(gaps := np.flatnonzero(np.isnan(values))):
        return values
    known = np.flatnonzero(~np.isnan(values))
    after = np.searchsorted(known, gaps)
    short = gaps[known[after] - known[after - 1] <= longest + 1]
    values[short] = np.interp(short, known, values[known])
    return values


def _named(series: Series) -> str:
    return f"The place {shown(series.place)}" if series.place else "The series"
