"""An additive spline basis of many predictors at once, for tables too long to copy."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline
from scipy.linalg import block_diag
from scipy.sparse import csr_array

from butfor.arrays import Floats
from butfor.learning.encoding import encode, fit_encoder
from butfor.learning.seeds import rng_for

# Close together in the tails, where events gather and into which a warming moves the rows.
KNOT_QUANTILES = [0.01, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 0.99]
# A fit costs the square of its columns, so a wide table keeps only its principal ones.
MOST_COLUMNS = 60
_SHAPING_CELLS = 1_000_000  # enough to whiten by: up to 50,000 rows
_ROWS_AT_ONCE = 20_000


class SplineBasis:
    """Natural cubic splines of each column, less their straight part, and whitened.

    Whitening lets one ridge penalty treat every shape alike, however the columns correlate.
    The basis of a table is `pieces(table) @ mix`, and a product needs only the sparse factor.
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self._encoder = fit_encoder(table)
        knots = (np.unique(np.quantile(x, KNOT_QUANTILES)) for x in encode(table, self._encoder).T)
        self._knots = {column: found for column, found in enumerate(knots) if len(found) > 2}
        each = [natural_splines(found) for found in self._knots.values()]
        to_lines = [(own @ at)[:, None] for own, at in zip(each, self._knots.values(), strict=True)]
        splines, lines = (block_diag(np.empty((0, 0)), *parts) for parts in (each, to_lines))
        # A column's splines add up to 1, so this is the intercept.
        lines = np.c_[lines, splines.sum(axis=1) / max(1, len(each))]
        # At random: a stride could meet only some of a table's stations.
        drawn = rng_for(0, "curves").permutation(len(table))[: _SHAPING_CELLS // max(20, len(each))]
        pieces = self.pieces(table.iloc[np.sort(drawn)])
        straight, curved = pieces @ lines, pieces @ splines
        fit = np.linalg.lstsq(straight.T @ straight, straight.T @ curved)[0]
        basis = curved - straight @ fit
        variances, directions = np.linalg.eigh(basis.T @ basis / len(basis))
        real = np.flatnonzero(variances > 1e-8)[-MOST_COLUMNS:]
        self.mix: Floats = (splines - lines @ fit) @ (
            directions[:, real] / np.sqrt(variances[real])
        )

    def at(self, table: pd.DataFrame) -> Floats:
        basis = np.empty((len(table), self.mix.shape[1]), np.float32)
        for first in range(0, len(table), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            basis[rows] = self.pieces(table.iloc[rows]) @ self.mix
        return basis

    def pieces(self, table: pd.DataFrame) -> csr_array:
        return cubic_pieces(encode(table, self._encoder), self._knots)


@dataclass(frozen=True)
class SplineChange:
    """The basis of one table less that of another, as a matrix that is never formed."""

    after: csr_array
    before: csr_array
    mix: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return self.after.shape[0], self.mix.shape[1]

    def times(self, coefficients: Floats) -> Floats:
        mixed = self.mix @ coefficients
        product: Floats = self.after @ mixed - self.before @ mixed
        return product

    def sums(self, weights: Floats) -> Floats:
        total: Floats = (self.after.T @ weights.T - self.before.T @ weights.T).T @ self.mix
        return total


def cubic_pieces(x: Floats, knots: dict[int, Floats]) -> csr_array:
    """For each column and each span between its knots: t^3, t^2, t and 1 where x lies in the span.

    The outer spans have no end. t is the distance from the span's knot, its left one if it has two.
    """
    powers, columns = np.empty((len(x), len(knots), 4)), np.empty((len(x), len(knots), 4), np.int32)
    width = 0
    for place, (column, at) in enumerate(knots.items()):
        values = np.ascontiguousarray(x[:, column], float)
        span = np.sum(values >= at[:, None], axis=0, dtype=np.int8)
        t = values - np.r_[at[0], at].take(span)
        powers[:, place, 2], columns[:, place, 0] = t, width + 4 * span.astype(np.int32)
        width += 4 * (len(at) + 1)
    t, first = powers[..., 2], columns[..., 0]
    powers[..., 3], powers[..., 1] = 1, t * t
    powers[..., 0] = powers[..., 1] * t
    columns[..., 1], columns[..., 2], columns[..., 3] = first + 1, first + 2, first + 3
    ends = np.arange(len(x) + 1, dtype=np.int32) * 4 * len(knots)
    return csr_array((powers.ravel(), columns.ravel(), ends), (len(x), width))


def natural_splines(knots: Floats) -> Floats:
    """From `cubic_pieces` to one natural cubic spline per knot, 1 there and 0 at the others."""
    spline = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    flat = np.zeros(len(knots))
    before, after = ([flat, flat, spline(end, 1), spline(end)] for end in knots[[0, -1]])
    return np.concatenate([before, *spline.c.swapaxes(0, 1), after])
