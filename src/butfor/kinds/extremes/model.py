"""A distribution that shifts or scales with covariates, and its likelihood.

A value x whose covariates are c has the standard score

    z = (x - b.c - location) / (scale exp(w.c))          under a shift,
    z = (x exp(-b.c) - location) / (scale exp(w.c))      under a scale,

and all scores share one distribution. Parameters are arrays with a row for each record or draw:
location, log scale, shape, the trends b, and the widenings w of as many covariates as have one.
A log-normal is a Gaussian of logarithms, which shift.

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

Distribution = Literal["gev", "gaussian", "gpd", "lognormal"]
Link = Literal["shift", "scale", "shift_and_scale"]

LOCATION, LOG_SCALE, SHAPE, TREND = range(4)
# The standard deviations of the normal penalties. The widening's is for each K.
SHAPE_SPREAD, WIDENING_SPREAD = 0.2, 0.3
_NEAR_ZERO = 1e-7
_CACHED = 15_000  # values: arrays of so many stay in the processor's cache


@dataclass(frozen=True)
class Model:
    distribution: Distribution = "gev"
    link: Link = "shift"
    penalised: bool = True
    """Whether the shape is."""
    guarded: bool = True
    """Whether it allows for a real record's faults: a step, a widening, and the event's pull."""

    @property
    def has_shape(self) -> bool:
        return self.distribution in ("gev", "gpd")

    @property
    def scales(self) -> bool:
        return self.link == "scale" and self.distribution != "lognormal"

    def moved(self, values: Floats, effect: Floats) -> Floats:
        """What values become when b.c grows by `effect`."""
        return values * np.exp(effect) if self.scales else values + effect

    def effect(self, before: Floats, after: Floats) -> Floats:
        """The inverse of `moved`."""
        return np.log(after / before) if self.scales else after - before

    def scores(self, theta: Floats, values: Floats, covariates: Floats) -> Floats:
        """`values` are (row, point), and `covariates` (row, point, covariate), or broadcast so."""
        effect, log_scale = _terms(theta, covariates)
        return np.asarray((self.moved(values, -effect) - theta[:, [LOCATION]]) / np.exp(log_scale))

    def values(self, theta: Floats, scores: Floats, covariates: Floats) -> Floats:
        """The inverse of `scores`."""
        effect, log_scale = _terms(theta, covariates)
        return self.moved(theta[:, [LOCATION]] + np.exp(log_scale) * scores, effect)

    @np.errstate(all="ignore")
    def log_chance(self, theta: Floats, scores: Floats) -> Floats:
        """Of exceeding them in a year."""
        if not self.has_shape:
            return np.asarray(log_ndtr(-scores))
        reduced = np.log1p(np.maximum(_shape(theta) * scores, -1)) / _shape(theta)
        return np.asarray(np.log(-np.expm1(-np.exp(-reduced))))

    @np.errstate(all="ignore")
    def level(self, theta: Floats, chances: Floats, covariates: Floats) -> Floats:
        """The values that are exceeded with these chances."""
        if self.has_shape:
            scores = np.expm1(-_shape(theta) * np.log(-np.log1p(-chances))) / _shape(theta)
        else:
            scores = -ndtri(chances)
        return self.values(theta, scores, covariates)

    @np.errstate(all="ignore")
    def loss(self, theta: Floats, record: Records) -> Floats:
        """Minus the log likelihood of one record."""
        rows = _CACHED // record.values.shape[1] + 1
        blocks = np.split(theta, range(rows, len(theta), rows))
        return np.concatenate([self._evaluated(each, record)[0] for each in blocks])

    def penalty(self, theta: Floats) -> Floats:
        return np.asarray(theta**2 @ self._precisions(theta) / 2)

    def objective(self, records: Records) -> Objective:
        """The loss with its penalty, and their gradient."""

        @np.errstate(all="ignore")
        def evaluate(theta: Floats, rows: Integers) -> tuple[Floats, Floats]:
            own, shape = records[rows], _shape(theta)
            loss, z, reduced, scale = self._evaluated(theta, own)
            by_z, by_shape = own.seen * z, np.zeros(len(z))
            if self.has_shape:
                by_reduced = own.seen * (1 + shape) - own.ceiling * np.exp(-reduced)
                by_z = by_reduced / (1 + shape * z)
                by_shape = (own.seen * reduced + (by_z * z - by_reduced * reduced) / shape).sum(1)
            by_location, by_scale = -by_z / scale, own.seen - by_z * z
            by_effect = by_location
            if self.scales:
                by_effect = by_location * (theta[:, [LOCATION]] + scale * z) + own.seen
            by_slopes = [(each[:, None] @ own.covariates)[:, 0] for each in (by_effect, by_scale)]
            gradient = np.column_stack([by_location.sum(1), by_scale.sum(1), by_shape, *by_slopes])
            gradient = gradient[:, : theta.shape[1]] + theta * self._precisions(theta)
            is_possible = np.isfinite(gradient.sum(axis=1))
            return np.where(is_possible, loss + self.penalty(theta), np.inf), gradient

        return evaluate

    def _evaluated(self, theta: Floats, records: Records) -> tuple[Floats, Floats, Floats, Floats]:
        """The loss, and each point's score, Gumbel's reduced variate and scale."""
        effect, log_scale = _terms(theta, records.covariates)
        seen, shape, scale = records.seen, _shape(theta), np.exp(log_scale)
        z = (self.moved(records.values, -effect) - theta[:, [LOCATION]]) / scale
        if not (is_used := seen + records.ceiling > 0).all():
            z *= is_used
        loss = (seen * log_scale).sum(axis=1) + (np.vecdot(seen, effect) if self.scales else 0)
        if self.has_shape:
            reduced = np.log1p(shape * z) / shape
            loss += (1 + shape[:, 0]) * np.vecdot(seen, reduced)
            loss += np.vecdot(records.ceiling, np.exp(-reduced))
        else:
            reduced = z
            loss += np.vecdot(seen, z**2 + np.log(2 * np.pi)) / 2
        # Below -1 the likelihood has no maximum: it grows as the bound nears a value.
        return np.where(np.isfinite(loss) & (theta[:, SHAPE] > -1), loss, np.inf), z, reduced, scale

    def _precisions(self, theta: Floats) -> Floats:
        precisions = np.zeros(theta.shape[1])
        precisions[SHAPE] = SHAPE_SPREAD**-2 if self.penalised else 0
        if self.guarded and self.link != "shift_and_scale":
            precisions[-1] = WIDENING_SPREAD**-2
        return precisions

    def fit(self, records: Records, starts: Floats | None = None) -> Minima:
        """The most likely parameters of each record. Those of a failed fit are NaN."""
        starts = self._moments(records) if starts is None else starts
        found = minimise(self.objective(records), starts, self._curvature(starts, records))
        points = np.where(found.converged[:, None], found.points, np.nan)
        return Minima(points, found.losses, found.converged)

    def _moments(self, records: Records) -> Floats:
        """No trend and a shape of zero, under which every value is possible."""
        covariates = records.covariates.shape[2]
        widenings = covariates if self.link == "shift_and_scale" else int(self.guarded)
        starts = np.zeros((len(records), TREND + covariates + widenings))
        mean = np.average(records.values, weights=records.seen, axis=1, keepdims=True)
        variance = np.average((records.values - mean) ** 2, weights=records.seen, axis=1)
        starts[:, LOCATION], starts[:, LOG_SCALE] = mean[:, 0], np.log(variance + 1e-12) / 2
        return starts

    def _curvature(self, theta: Floats, records: Records) -> Floats:
        """Roughly the objective's Hessian: that of a Gaussian, with a guess for the shape."""
        covariates, size = records.covariates, theta.shape[1]
        ends = TREND + covariates.shape[2]
        of_mean, of_scale = np.zeros((2, *records.values.shape, size))
        of_mean[..., LOCATION], of_scale[..., LOG_SCALE] = 1, 1
        of_mean[..., TREND:ends] = covariates * (records.values[..., None] if self.scales else 1)
        of_scale[..., ends:] = covariates[..., : size - ends]
        of_mean /= np.exp(theta[:, LOG_SCALE, None, None])
        seen = records.seen[..., None]
        curvature: Floats = (of_mean * seen).mT @ of_mean + 2 * (of_scale * seen).mT @ of_scale
        curvature[:, SHAPE, SHAPE] = 2 * records.seen.sum(axis=1)
        curvature += np.diag(self._precisions(theta) + 1e-6)
        return curvature


def _terms(theta: Floats, covariates: Floats) -> tuple[Floats, Floats]:
    """b.c and the logarithm of the scale, for each point."""
    ends = TREND + covariates.shape[-1]
    trends, widenings, log_scale = theta[:, TREND:ends], theta[:, ends:], theta[:, [LOG_SCALE]]
    if widenings.size:
        log_scale = log_scale + _products(widenings, covariates[..., : widenings.shape[1]])
    return _products(trends, covariates), log_scale


def _products(slopes: Floats, covariates: Floats) -> Floats:
    is_shared = len(covariates) == 1  # one product of matrices is far faster than a stack
    products = slopes @ covariates[0].T if is_shared else (covariates @ slopes[..., None])[..., 0]
    return np.asarray(products)


def _shape(theta: Floats) -> Floats:
    """Never zero, where the GEV's formulas hold only as a limit."""
    shape = theta[:, [SHAPE]]
    return np.where(np.abs(shape) < _NEAR_ZERO, _NEAR_ZERO, shape)
