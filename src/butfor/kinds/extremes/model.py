"""A distribution that shifts or scales with covariates, and its likelihood.

A value x whose covariates are c has the equivalent x - b.c (shift) or x exp(-b.c) (scale) in the
event's year, and these equivalents share one distribution. Parameters are arrays with a row for
each record: location, log scale, shape, and the trends b.

The generalised Pareto distribution (GPD) is fitted as a Poisson process of peaks above a
threshold (Coles 2001, chapter 7). Its parameters are then those of the yearly maximum's
generalised extreme value distribution (GEV), so the two share every formula.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import log_ndtr, ndtri

from butfor.arrays import Floats, Integers
from butfor.kinds.extremes.minimise import Minima, Objective, minimise
from butfor.kinds.extremes.records import Records

Distribution = Literal["gev", "gaussian", "gpd"]
Link = Literal["shift", "scale"]

LOCATION, LOG_SCALE, SHAPE, TREND = range(4)
SHAPE_SPREAD = 0.2  # the standard deviation of the normal penalty on the shape
_NEAR_ZERO = 1e-7


@dataclass(frozen=True)
class Model:
    distribution: Distribution = "gev"
    link: Link = "shift"
    penalised: bool = True

    @property
    def has_shape(self) -> bool:
        return self.distribution != "gaussian"

    def size(self, records: Records) -> int:
        """The number of parameters."""
        return int(2 + self.has_shape + records.covariates.shape[2])

    def moved(self, values: Floats, effect: Floats) -> Floats:
        """What values become when b.c grows by `effect`."""
        return values + effect if self.link == "shift" else values * np.exp(effect)

    def effect(self, before: Floats, after: Floats) -> Floats:
        """The inverse of `moved`."""
        return after - before if self.link == "shift" else np.log(after / before)

    @np.errstate(all="ignore")
    def log_chance(self, theta: Floats, values: Floats) -> Floats:
        """Of exceeding `values`, an array of (record, any), in the event's year."""
        z = (values - theta[:, [LOCATION]]) / np.exp(theta[:, [LOG_SCALE]])
        if not self.has_shape:
            return np.asarray(log_ndtr(-z))
        shape = _shape(theta)
        reduced = np.log1p(np.maximum(shape * z, -1)) / shape
        return np.asarray(np.log(-np.expm1(-np.exp(-reduced))))

    @np.errstate(all="ignore")
    def level(self, theta: Floats, chances: Floats) -> Floats:
        """What is exceeded with `chances`, an array of (record, any), in the event's year."""
        if self.has_shape:
            z = np.expm1(-_shape(theta) * np.log(-np.log1p(-chances))) / _shape(theta)
        else:
            z = -ndtri(chances)
        return np.asarray(theta[:, [LOCATION]] + np.exp(theta[:, [LOG_SCALE]]) * z)

    def equivalents(self, theta: Floats, records: Records) -> Floats:
        return self.moved(records.values, -effects(theta, records.covariates))

    def objective(self, records: Records) -> Objective:
        """Minus the log likelihood, with the penalty if there is one, and its gradient."""

        @np.errstate(all="ignore")
        def evaluate(theta: Floats, rows: Integers) -> tuple[Floats, Floats]:
            covariates, seen = records.covariates[rows], records.seen[rows]
            ceiling, scale = records.ceiling[rows], np.exp(theta[:, [LOG_SCALE]])
            effect = effects(theta, covariates)
            equivalents = self.moved(records.values[rows], -effect)
            z = np.where(seen + ceiling > 0, (equivalents - theta[:, [LOCATION]]) / scale, 0)
            loss, by_z, by_shape = self._standard_loss(z, _shape(theta), seen, ceiling)
            loss += seen.sum(axis=1) * theta[:, LOG_SCALE]
            by_effect = -by_z / scale
            by_location = by_effect.sum(axis=1)
            if self.link == "scale":
                loss += (seen * effect).sum(axis=1)
                by_effect = by_effect * equivalents + seen
            by_trends = (by_effect[:, None] @ covariates)[:, 0]
            by_scale = (seen - by_z * z).sum(axis=1)
            gradient = np.column_stack([by_location, by_scale, by_shape, by_trends])
            # Below -1 the likelihood has no maximum: it grows as the bound nears a value.
            possible = np.isfinite(loss + gradient.sum(axis=1)) & (theta[:, SHAPE] > -1)
            return np.where(possible, loss, np.inf), gradient

        return evaluate

    def _standard_loss(
        self, z: Floats, shape: Floats, seen: Floats, ceiling: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The loss of standardised values, and its derivatives by each and by the shape."""
        if not self.has_shape:
            return (seen * (z**2 + np.log(2 * np.pi))).sum(axis=1) / 2, seen * z, np.zeros(len(z))
        stretch = 1 + shape * z
        reduced = np.log1p(shape * z) / shape
        above = ceiling * np.exp(-reduced)
        by_reduced = seen * (1 + shape) - above
        loss = (seen * (1 + shape) * reduced + above).sum(axis=1)
        by_shape = (seen * reduced + by_reduced * (z / stretch - reduced) / shape).sum(axis=1)
        if self.penalised:
            loss += (shape[:, 0] / SHAPE_SPREAD) ** 2 / 2
            by_shape += shape[:, 0] / SHAPE_SPREAD**2
        return loss, by_reduced / stretch, by_shape

    def curvature(self, theta: Floats, records: Records) -> Floats:
        """Roughly the loss's Hessian: that of a Gaussian, with a guess for the shape."""
        by_effect = 1 if self.link == "shift" else self.equivalents(theta, records)[..., None]
        slopes = np.zeros((*records.values.shape, theta.shape[1]))
        slopes[..., LOCATION], slopes[..., TREND:] = 1, records.covariates * by_effect
        slopes /= np.exp(theta[:, LOG_SCALE, None, None])
        curvature: Floats = (slopes * records.seen[..., None]).mT @ slopes
        for parameter in (LOG_SCALE, SHAPE):
            curvature[:, parameter, parameter] = 2 * records.seen.sum(axis=1)
        return curvature + 1e-6 * np.eye(theta.shape[1])

    def fit(self, records: Records, starts: Floats | None = None) -> Minima:
        """The most likely parameters of each record. Those of a failed fit are NaN."""
        plain = _moments(records)
        starts = plain if starts is None else np.where(np.isnan(starts), plain, starts)
        found = minimise(self.objective(records), starts, self.curvature(starts, records))
        points = np.where(found.converged[:, None], found.points, np.nan)
        return Minima(points, found.losses, found.converged)


def effects(theta: Floats, covariates: Floats) -> Floats:
    """b.c for each point."""
    products: Floats = (covariates @ theta[:, TREND:, None])[..., 0]
    return products


def _shape(theta: Floats) -> Floats:
    """Never zero, where the GEV's formulas hold only as a limit."""
    shape = theta[:, [SHAPE]]
    return np.where(np.abs(shape) < _NEAR_ZERO, _NEAR_ZERO, shape)


def _moments(records: Records) -> Floats:
    """No trend and a shape of zero, under which every value is possible."""
    starts = np.zeros((len(records), TREND + records.covariates.shape[2]))
    mean = np.average(records.values, weights=records.seen, axis=1, keepdims=True)
    variance = np.average((records.values - mean) ** 2, weights=records.seen, axis=1)
    starts[:, LOCATION], starts[:, LOG_SCALE] = mean[:, 0], np.log(variance + 1e-12) / 2
    return starts
