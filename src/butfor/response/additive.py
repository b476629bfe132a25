"""An additive spline basis of many predictors at once."""

import numpy as np
from scipy.interpolate import CubicSpline, PPoly

from butfor.arrays import Floats
from butfor.response.storage import spans
from butfor.seeds import rng_for

# Close together in the tails, where events gather and into which a warming moves the rows.
KNOT_QUANTILES = [0.01, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 0.99]
# A fit costs the square of its columns, so a wide table keeps only its principal ones.
MOST_COLUMNS = 60
_SHAPING_CELLS = 1_000_000  # enough to whiten by: up to 50,000 rows


class SplineBasis:
    """Natural cubic splines of each column, less their straight part, and whitened.

    Whitening lets one ridge penalty treat every shape alike, however the columns correlate.
    """

    def __init__(self, x: Floats) -> None:
        knots = (np.unique(np.quantile(column.astype(float), KNOT_QUANTILES)) for column in x.T)
        self._splines = {n: _natural(found) for n, found in enumerate(knots) if len(found) > 2}
        # At random: a stride could meet only some of a table's stations.
        count = _SHAPING_CELLS // max(20, len(self._splines))
        drawn = x[np.sort(rng_for(0, "curves").permutation(len(x))[:count])]
        raw = self._raw(drawn)
        gram, lines = raw.T @ raw / len(raw), 1 + len(self._splines)
        fit = np.linalg.lstsq(gram[:lines, :lines], gram[:lines, lines:])[0]
        curved = np.r_[-fit, np.eye(fit.shape[1])]
        variances, directions = np.linalg.eigh(curved.T @ gram @ curved)
        real = np.flatnonzero(variances > 1e-8)[-MOST_COLUMNS:]
        self._mix = curved @ directions[:, real] / np.sqrt(variances[real])
        self.width = len(real)

    def at(self, x: Floats) -> Floats:
        basis = np.empty((len(x), self.width), np.float32)
        for rows in spans(*basis.shape):
            basis[rows] = self._raw(x[rows]) @ self._mix
        return basis

    def change(self, x: Floats, by: Floats) -> Floats:
        """The basis at x + by less that at x, to full precision however small that is."""
        change: Floats = (self._raw(x + by) - self._raw(x)) @ self._mix
        return change

    def _raw(self, x: Floats) -> Floats:
        """The intercept, the columns themselves, and then their splines."""
        splines = (spline(x[:, n]) for n, spline in self._splines.items())
        return np.column_stack([np.ones(len(x)), x[:, list(self._splines)], *splines])


def _natural(knots: Floats) -> PPoly:
    """For each knot, a spline that is 1 there, 0 at the others, and straight beyond the ends."""
    spline = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    (first, last), flat = knots[[0, -1]], np.zeros(len(knots))
    before = [flat, flat, spline(first, 1), spline(first) - spline(first, 1)]
    after = [flat, flat, spline(last, 1), spline(last)]
    pieces = np.stack([before, *spline.c.swapaxes(0, 1), after], axis=1)
    return PPoly(pieces, np.r_[first - 1, knots, last + 1])
