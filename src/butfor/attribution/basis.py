"""The terms of the targeted step's regression. They need no outcomes, so they are built once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline

from butfor.arrays import Floats, Integers
from butfor.climate.worlds import OBSERVED
from butfor.learning.crossfit import Sample
from butfor.learning.encoding import encode, fit_encoder

KNOT_QUANTILES = np.linspace(0.05, 0.95, 7)


@dataclass(frozen=True)
class Basis:
    observed: Floats
    """An intercept, then the blocks, the standardised predictors and the splines."""
    moving: Integers
    """The columns that some scenario changes."""
    shifts: Mapping[str, Floats]
    """By scenario, what it adds to those columns."""


def build_basis(sample: Sample, worlds: Sequence[str]) -> Basis:
    """Splines go to the predictors that any of `worlds` changes."""
    encoder = fit_encoder(sample.predictors[OBSERVED])
    observed = encode(sample.predictors[OBSERVED], encoder)
    warmed = np.any(
        [(encode(sample.predictors[w], encoder) != observed).any(axis=0) for w in worlds], axis=0
    )
    curves = Curves(observed, np.flatnonzero(warmed))
    fixed = np.c_[np.ones(len(observed)), pd.get_dummies(sample.blocks, dtype=float)]

    def terms(scenario: str) -> Floats:
        x = encode(sample.predictors[scenario], encoder)
        return np.hstack([fixed, x, curves.at(x)])

    base = terms(OBSERVED)
    scenarios = [s for s in sample.predictors if s != OBSERVED]
    moving = np.flatnonzero(np.any([(terms(s) != base).any(axis=0) for s in scenarios], axis=0))
    return Basis(base, moving, {s: terms(s)[:, moving] - base[:, moving] for s in scenarios})


class Curves:
    """Natural cubic splines of some columns, less their straight part, and whitened.

    Whitening lets one ridge penalty treat every shape alike, however the columns correlate.
    """

    def __init__(self, x: Floats, columns: Integers) -> None:
        knots = {int(c): np.unique(np.quantile(x[:, c], KNOT_QUANTILES)) for c in columns}
        self._knots = {column: found for column, found in knots.items() if len(found) > 2}
        self._straight = np.linalg.lstsq(self._lines(x), self._splines(x))[0]
        bends = self._bends(x)
        variances, directions = np.linalg.eigh(bends.T @ bends / len(x))
        real = variances > 1e-8
        self._whiten = directions[:, real] / np.sqrt(variances[real])

    def at(self, x: Floats) -> Floats:
        whitened: Floats = self._bends(x) @ self._whiten
        return whitened

    def _bends(self, x: Floats) -> Floats:
        bends: Floats = self._splines(x) - self._lines(x) @ self._straight
        return bends

    def _lines(self, x: Floats) -> Floats:
        return np.column_stack([np.ones(len(x)), x[:, list(self._knots)]])

    def _splines(self, x: Floats) -> Floats:
        splines = [natural_splines(x[:, column], knots) for column, knots in self._knots.items()]
        return np.hstack([np.empty((len(x), 0)), *splines])


def natural_splines(x: Floats, knots: Floats) -> Floats:
    """One natural cubic spline per knot, 1 there and 0 at the others, straight beyond the ends."""
    spline = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    inside = x.clip(knots[0], knots[-1])
    values: Floats = spline(inside) + (x - inside)[:, None] * spline(inside, 1)
    return values
