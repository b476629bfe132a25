"""The columns that terms are made of: strata, splines of one number, and a cross-basis."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.interpolate import BSpline
from scipy.sparse import csr_array, eye_array

from butfor.arrays import Flags, Floats, Outcomes


def strata(labels: Outcomes) -> Flags:
    """An indicator of each level, in sorted order."""
    indicators: Flags = labels[:, None] == np.unique(labels)
    return indicators


def natural_spline(x: Floats, knots: Floats) -> Floats:
    """A natural cubic spline for each knot: 1 there, 0 at the others, and straight beyond the ends.

    So a coefficient is the curve's height at its knot. The truncated powers are those of Hastie,
    Tibshirani and Friedman, The Elements of Statistical Learning, equations 5.4 and 5.5.
    """
    u = (np.concatenate([knots, x]) - knots[0]) / (knots[-1] - knots[0])
    at = u[: len(knots), None]
    beyond = np.maximum(u - at, 0)
    cubes = beyond * beyond * beyond
    d = (cubes[:-1] - cubes[-1]) / (1 - at[:-1])
    powers = np.vstack([np.ones_like(u), u, d[:-1] - d[-1]]).T
    columns: Floats = powers[len(knots) :] @ np.linalg.inv(powers[: len(knots)])
    return columns


def b_spline(x: Floats, knots: Floats, degree: int) -> csr_array:
    """B-splines, which add up to 1. Beyond the outer knots, the last polynomials go on."""
    return BSpline.design_matrix(x, _padded(knots, degree), degree, extrapolate=True)


def sparse_natural_spline(x: Floats, knots: Floats) -> csr_array:
    """The curves that `natural_spline` spans between its ends, for hundreds of knots.

    These are cubic B-splines. The first and last are shared out so that no curve bends at an end.
    """
    size = len(knots) + 2
    first, last = BSpline(_padded(knots, 3), np.eye(size), 3)(knots[[0, -1]], nu=2)
    shares = eye_array(size, size - 2, k=-1).toarray()
    shares[0], shares[-1] = -first[1:-1] / first[0], -last[1:-1] / last[-1]
    return b_spline(x, knots, 3) @ csr_array(shares)


def cross_basis(exposure: Floats, lags: Floats) -> Floats:
    """Column (j, k) at time t is the sum over l of exposure[t - l, j] lags[l, k].

    `exposure` is a basis of the exposure at every step of a regular series, and `lags` a basis of
    the lags 0, 1, ... (Gasparrini, Armstrong and Kenward 2010). A row is NaN if a lag is unknown.
    """
    padded = np.vstack([np.full((len(lags) - 1, exposure.shape[1]), np.nan), exposure])
    histories = sliding_window_view(padded, len(lags), axis=0).reshape(-1, len(lags))
    columns: Floats = (histories @ lags[::-1]).reshape(len(exposure), -1)
    return columns


def _padded(knots: Floats, degree: int) -> Floats:
    return np.concatenate([knots[:1].repeat(degree), knots, knots[-1:].repeat(degree)])
