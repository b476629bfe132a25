"""The terms of the targeted step's regression. They need no outcomes, so they are built once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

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


class Shift(NamedTuple):
    """What a scenario adds to the few columns that it changes."""

    columns: Integers
    values: Floats


@dataclass(frozen=True)
class Basis:
    observed: Floats
    """An intercept, then the blocks, the standardised predictors and the splines."""
    penalty: Floats
    """The ridge on each column."""
    shifts: Mapping[str, Shift]
    """By scenario."""


def build_basis(sample: Sample, warmed: Sequence[str]) -> Basis:
    """`warmed` names the numeric predictors that get splines."""
    observed = sample.predictors[OBSERVED]
    encoder, curves = fit_encoder(observed), Curves(observed[warmed])
    blocks = pd.get_dummies(sample.blocks, dtype=float)
    base = np.c_[np.ones(len(blocks)), blocks, encode(observed, encoder), curves.at(observed)]
    first = 1 + blocks.shape[1]
    penalty = np.full(base.shape[1], RIDGE)
    penalty[0], penalty[1:first] = 0, BLOCK_RIDGE

    def shift(table: pd.DataFrame) -> Shift:
        change = np.c_[encode(table, encoder), curves.at(table)] - base[:, first:]
        moved = np.flatnonzero(change.any(axis=0))
        return Shift(first + moved, change[:, moved])

    twins = {s: table for s, table in sample.predictors.items() if s != OBSERVED}
    return Basis(base, penalty, {scenario: shift(table) for scenario, table in twins.items()})


class Curves:
    """Natural cubic splines of each column, less their straight part, and whitened.

    Whitening lets one ridge penalty treat every shape alike, however the columns correlate.
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self._encoder = fit_encoder(table)
        x = encode(table, self._encoder)
        knots = {c: np.unique(np.quantile(x[:, c], KNOT_QUANTILES)) for c in range(x.shape[1])}
        self._knots = {column: found for column, found in knots.items() if len(found) > 2}
        self._straight = np.linalg.lstsq(self._lines(x), self._splines(x))[0]
        bends = self._bends(x)
        variances, directions = np.linalg.eigh(bends.T @ bends / len(x))
        real = variances > 1e-8
        self._whiten = directions[:, real] / np.sqrt(variances[real])

    def at(self, table: pd.DataFrame) -> Floats:
        whitened: Floats = self._bends(encode(table, self._encoder)) @ self._whiten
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
