"""The terms of the targeted step's regression. They need no outcomes, so they are built once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline

from butfor.arrays import Flags, Floats, Integers
from butfor.climate.worlds import OBSERVED
from butfor.learning.crossfit import Sample
from butfor.learning.encoding import encode, fit_encoder, numeric_columns
from butfor.learning.families import Family

# Close together in the tails, where events gather and into which a warming moves the rows.
KNOT_QUANTILES = [0.01, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 0.99]
# The step's cost grows with the square of its terms, so a wide table keeps only its main bends.
MOST_BENDS = 60
RIDGE = 1.0
# Next to nothing: it only keeps the intercept of a block without events finite.
BLOCK_RIDGE = 0.01


class Displacement(NamedTuple):
    """What a scenario adds to the few columns that it changes."""

    columns: Integers
    values: Floats


@dataclass(frozen=True)
class Basis:
    observed: Floats
    """An intercept, then the blocks, the standardised predictors, and the splines of those that a
    world changes and of the rest."""
    penalty: Floats
    """The ridge on each column."""
    shifts: Mapping[str, Displacement]
    """By scenario."""
    family: Family
    slopes: Integers
    """The columns of the standardised predictors that any scenario changes."""
    levels: Flags | None = None
    """The members of each level whose own slopes are the last columns."""

    @property
    def ridges(self) -> Floats:
        """On each column and on the learner's, in the outcome's units."""
        ridges: Floats = self.family.unit * np.append(self.penalty, RIDGE)
        return ridges

    def shift(self, scenario: str) -> Displacement:
        """The levels' part is made on demand: for all scenarios, it would outgrow the table."""
        columns, values = self.shifts[scenario]
        if self.levels is None:
            return Displacement(columns, values)
        of_slopes = values @ (columns[:, None] == self.slopes)
        own = _within(self.levels, of_slopes)
        width = self.observed.shape[1]
        return Displacement(np.r_[columns, width - own.shape[1] : width], np.c_[values, own])

    def with_levels(self, members: Flags) -> "Basis":
        """With an intercept for each level, and its own slope in each predictor that warms."""
        terms = np.c_[members.T, _within(members, self.observed[:, self.slopes])]
        return replace(self._with(terms), levels=members)

    def with_fixed(self, causes: pd.DataFrame) -> "Basis":
        """With further predictors, and their splines, that no scenario changes."""
        numbers = causes[numeric_columns(causes)]
        return self._with(np.c_[encode(causes, fit_encoder(causes)), Curves(numbers).at(numbers)])

    def _with(self, terms: Floats) -> "Basis":
        penalty = np.append(self.penalty, np.full(terms.shape[1], RIDGE))
        return replace(self, observed=np.c_[self.observed, terms], penalty=penalty)


def _within(members: Flags, values: Floats) -> Floats:
    """A copy of the columns for each level, which is zero outside it."""
    copies: Floats = (members.T[:, :, None] * values[:, None, :]).reshape(len(values), -1)
    return copies


def build_basis(sample: Sample, warmed: Sequence[str]) -> Basis:
    """`warmed` names the numeric predictors that any scenario changes.

    The other numbers get splines too: a bend in the effect of position, say, that a learner only
    partly caught would otherwise be credited to the temperature that goes with it.
    """
    observed = sample.predictors[OBSERVED]
    encoder, curves = fit_encoder(observed), Curves(observed[warmed])
    blocks = pd.get_dummies(sample.blocks, dtype=float)
    straight = encode(observed, encoder)
    moving = np.c_[straight, curves.at(observed)]
    others = [name for name in numeric_columns(observed) if name not in warmed]
    fixed = Curves(observed[others]).at(observed)
    # However many the fixed bends are, together they get the prior variance of one term.
    ridges = [0, BLOCK_RIDGE, RIDGE, RIDGE * fixed.shape[1]]
    parts = [np.ones((len(blocks), 1)), blocks, moving, fixed]

    def shift(table: pd.DataFrame) -> Displacement:
        change = np.c_[encode(table, encoder), curves.at(table)] - moving
        moved = np.flatnonzero(change.any(axis=0))
        return Displacement(1 + blocks.shape[1] + moved, change[:, moved])

    shifts = {s: shift(table) for s, table in sample.predictors.items() if s != OBSERVED}
    moved = np.unique([column for each in shifts.values() for column in each.columns]).astype(int)
    return Basis(
        observed=np.hstack(parts),
        penalty=np.repeat(ridges, [part.shape[1] for part in parts]),
        shifts=shifts,
        family=sample.family,
        slopes=moved[moved < 1 + blocks.shape[1] + straight.shape[1]],
    )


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
        real = np.flatnonzero(variances > 1e-8)[-MOST_BENDS:]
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
