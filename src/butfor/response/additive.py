"""An additive spline basis of many predictors at once."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.linalg import block_diag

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
        every = [np.unique(np.quantile(column.astype(float), KNOT_QUANTILES)) for column in x.T]
        self._columns = [n for n, knots in enumerate(every) if len(knots) > 2]
        self._knots, lines = [every[n] for n in self._columns], 1 + len(self._columns)
        natural = block_diag(np.eye(lines), *map(_cardinal, self._knots))
        # At random: a stride could meet only some of a table's stations.
        count = _SHAPING_CELLS // max(20, len(self._knots))
        drawn = x[np.sort(rng_for(0, "curves").permutation(len(x))[:count])]
        splines = self._raw(drawn) @ natural
        straight = splines[:, :lines]
        fit = np.linalg.lstsq(straight.T @ straight, straight.T @ splines[:, lines:])[0]
        basis = splines @ (curved := np.r_[-fit, np.eye(fit.shape[1])])
        variances, directions = np.linalg.eigh(basis.T @ basis / len(basis))
        real = np.flatnonzero(variances > 1e-8)[-MOST_COLUMNS:]
        self._mix = natural @ curved @ directions[:, real] / np.sqrt(variances[real])
        self.width = len(real)

    def at(self, x: Floats) -> Floats:
        basis = np.empty((len(x), self.width), np.float32)
        for rows in spans(*basis.shape):
            basis[rows] = self._raw(x[rows]) @ self._mix
        return basis

    def change(self, x: Floats, by: Floats) -> Floats:
        """The basis at x + by less that at x, in double precision, since that may be tiny."""
        change: Floats = (self._raw(x + by) - self._raw(x)) @ self._mix
        return change

    def _raw(self, x: Floats) -> Floats:
        """1, the columns that have knots, and the pieces that their splines are sums of.

        Those are t, t^2 and t^3, where t climbs from 0 at one knot to 1 at the next, and the
        distances beyond the outer knots.
        """
        own = x.T[self._columns].astype(float)
        rows = [np.ones((1, len(x))), own]
        for values, knots in zip(own, self._knots, strict=True):
            past = values - knots[:, None]
            t = (past[:-1] / np.diff(knots)[:, None]).clip(0, 1)
            rows += [t, square := t * t, square * t, past[:1].clip(max=0), past[-1:].clip(min=0)]
        return np.concatenate(rows).T


def _cardinal(knots: Floats) -> Floats:
    """Those pieces' weights in the natural splines that rise by 1 at one knot alone."""
    spline = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    within = [spline.c[3 - power] * np.diff(knots)[:, None] ** power for power in (1, 2, 3)]
    return np.concatenate([*within, spline(knots[[0, -1]], 1)])
