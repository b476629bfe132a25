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
RIDGE = 1.0
# Next to nothing: it only keeps the intercept of a block without events finite.
BLOCK_RIDGE = 0.01


@dataclass(frozen=True)
class Basis:
    observed: Floats
    """An intercept, then the blocks, the standardised predictors and the splines."""
    penalty: Floats
    """The ridge on each column."""
    moving: Integers
    """The columns that some scenario changes."""
    shifts: Mapping[str, Floats]
    """By scenario, what it adds to those columns."""


def build_basis(sample: Sample, warmed: Sequence[str]) -> Basis:
    """`warmed` names the numeric predictors that get splines."""
    observed = sample.predictors[OBSERVED]
    encoder, warmed_encoder = fit_encoder(observed), fit_encoder(observed[warmed])
    curves = Curves(encode(observed, warmed_encoder))
    fixed = np.c_[np.ones(len(observed)), pd.get_dummies(sample.blocks, dtype=float)]

    def terms(scenario: str) -> Floats:
        table = sample.predictors[scenario]
        return np.hstack([fixed, encode(table, encoder), curves.at(encode(table, warmed_encoder))])

    base = terms(OBSERVED)
    scenarios = [s for s in sample.predictors if s != OBSERVED]
    moving = np.flatnonzero(np.any([(terms(s) != base).any(axis=0) for s in scenarios], axis=0))
    shifts = {s: terms(s)[:, moving] - base[:, moving] for s in scenarios}
    penalty = np.full(base.shape[1], RIDGE)
    penalty[0], penalty[1 : fixed.shape[1]] = 0, BLOCK_RIDGE
    return Basis(base, penalty, moving, shifts)


class Curves:
    """Natural cubic splines of each column, less their straight part, and whitened.

    Whitening lets one ridge penalty treat every shape alike, however the columns correlate.
    """

    def __init__(self, x: Floats) -> None:
        knots = {c: np.unique(np.quantile(x[:, c], KNOT_QUANTILES)) for c in range(x.shape[1])}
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
