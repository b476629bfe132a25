"""The response model: a penalised regression with a canonical link.

    g(E y) = offset + X b,    b minimises  -log likelihood + sum(ridge b^2) / 2

X is made of named terms. The family is logistic or quasi-Poisson, and the offset may be a
learner's held-out prediction. Below, mu is the fitted mean, W = dmu / dg, and H = X' W X + ridge.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from butfor.arrays import Floats, Integers, Outcomes
from butfor.errors import ButforError
from butfor.learning.families import Family
from butfor.response.storage import Matrix, stored

# On a table this long, the first steps read only the events and one other row in so many.
_LONG, _EVERY = 50_000, 12


class Term(NamedTuple):
    values: Any
    """Its columns of X: an array or, for the last term, a sparse one."""
    ridge: float = 0.0
    """The precision of a normal prior on each of its coefficients."""


@dataclass(frozen=True)
class Design:
    """X and its penalty. They need no outcome, so one design serves many fits."""

    x: Matrix
    ridges: Floats
    columns: dict[str, slice]
    """Of each term."""

    @classmethod
    def of(cls, **terms: Term) -> "Design":
        return cls(stored([term.values for term in terms.values()]), *_laid_out(terms, first=0))

    def plus(self, **terms: Term) -> "Design":
        """With further terms. The first ones are shared, not copied."""
        ridges, columns = _laid_out(terms, first=self.x.width)
        x = self.x.beside(*(term.values for term in terms.values()))
        return Design(x, np.r_[self.ridges, ridges], self.columns | columns)


@dataclass(frozen=True)
class Fit:
    design: Design
    family: Family
    outcome: Outcomes
    coefficients: Floats
    hessian: Floats
    linear: Floats
    """The linear predictor, offset + X b."""

    @cached_property
    def fitted(self) -> Floats:
        return self.family.mean(self.linear)

    @property
    def residuals(self) -> Floats:
        return self.outcome - self.fitted

    @cached_property
    def dispersion(self) -> float:
        return self.family.dispersion(self.outcome, self.fitted)

    @cached_property
    def variances(self) -> Floats:
        """Of each row's outcome, as the model expects it."""
        return self.dispersion * self.family.slope(self.fitted)

    def influence_weights(self, gradient: Floats) -> Floats:
        """X inv(H) d: how far each row's outcome moves a quantity whose gradient in b is d.

        Times the residuals, that is its influence function. Gradients can be stacked as rows.
        """
        return self.design.x.times(np.linalg.solve(self.hessian, gradient.T)).T

    def inverse_hessian(self, term: str) -> Floats:
        """A term's block of inv(H). Times the dispersion, its covariance for independent rows."""
        return self._inverse(term)[self.design.columns[term]]

    def cluster_influences(self, term: str, clusters: Integers) -> Floats:
        """How far each cluster moves a term's coefficients.

            d_g = inv(Z' W Z - Z_g' W Z_g / 2) Z_g' (y - mu)

        Z is the term's columns less their regression on the others. The sum of d_g d_g' is a
        cluster-robust covariance. The half makes it unbiased to first order in a cluster's
        leverage, as Bell and McCaffrey's CR2 is; the whole would give the jackknife.
        """
        inverse = self._inverse(term)
        information = np.linalg.inv(inverse[self.design.columns[term]])
        z = self.design.x.times(inverse @ information)
        weighted, residuals = z * self.family.slope(self.fitted)[:, None], self.residuals
        members = [np.flatnonzero(clusters == each) for each in range(clusters.max() + 1)]
        own = np.array([z[rows].T @ weighted[rows] for rows in members])
        scores = np.array([residuals[rows] @ z[rows] for rows in members])
        return np.linalg.solve(information - own / 2, scores[..., None])[..., 0]

    def _inverse(self, term: str) -> Floats:
        unit = np.eye(len(self.hessian))[:, self.design.columns[term]]
        return np.linalg.solve(self.hessian, unit)


def fit(design: Design, outcome: Outcomes, family: Family, offset: Floats | None = None) -> Fit:
    x, ridges = design.x, family.unit * design.ridges
    start: Floats = np.zeros(x.width)
    if offset is None:
        offset = np.zeros(len(outcome))
        if "intercept" in design.columns:
            start[design.columns["intercept"]] = family.link(offset + outcome.mean()).mean()
    if len(outcome) > _LONG:
        is_event = outcome if outcome.dtype == bool else np.zeros(len(outcome), bool)
        rows = np.flatnonzero(is_event | (np.arange(len(outcome)) % _EVERY == 0))
        few = x.subset(rows), offset[rows], outcome[rows], np.where(is_event[rows], 1.0, _EVERY)
        start, _, _ = _newton(*few, family.subset(rows), ridges, start, close=0.1)
    return Fit(design, family, outcome, *_newton(x, offset, outcome, 1.0, family, ridges, start))


def _newton(
    x: Matrix,
    offset: Floats,
    y: Outcomes,
    weights: Floats | float,
    family: Family,
    ridges: Floats,
    b: Floats,
    close: float = 0.02,
) -> tuple[Floats, Floats, Floats]:
    """b, H and the linear predictor, by Newton's method with step halving.

    A step of under `close` standard errors is the last, since the next would be its square.
    """

    def objective(b: Floats, linear: Floats) -> float:
        return float((weights * (family.cumulant(linear) - y * linear)).sum() + ridges @ b**2 / 2)

    linear = offset + x.times(b)
    current = objective(b, linear)
    for _ in range(100):
        mu = family.mean(linear)
        hessian = x.information(weights * family.slope(mu), ridges)
        score = x.sums(weights * (y - mu)) - ridges * b
        step = np.linalg.solve(hessian, score)
        change = x.times(step)
        # A large objective cannot show a gain that is below its own rounding.
        if score @ step < max(close**2 * family.unit, 1e-14 * abs(current)):
            return b + step, hessian, linear + change
        while (reached := objective(b + step, linear + change)) > current:
            step, change = step / 2, change / 2
        b, linear, current = b + step, linear + change, reached
    raise ButforError("The response model did not converge.")


def _laid_out(terms: dict[str, Term], first: int) -> tuple[Floats, dict[str, slice]]:
    widths = [term.values.shape[1] for term in terms.values()]
    ends = first + np.cumsum(widths)
    columns = {
        name: slice(end - width, end) for name, width, end in zip(terms, widths, ends, strict=True)
    }
    return np.repeat([float(term.ridge) for term in terms.values()], widths), columns
