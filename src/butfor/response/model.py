"""The response model: a penalised regression with a canonical link.

    g(E y) = offset + X b,    b minimises  -log likelihood + sum(ridge b^2) / 2

X is made of named terms. The family is logistic or quasi-Poisson, and the offset may be a
learner's held-out prediction. Below, mu is the fitted mean, W = dmu / dg, and H = X' W X + ridge.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from butfor.arrays import Flags, Floats, Integers, Outcomes
from butfor.errors import ButforError
from butfor.learning.families import Family
from butfor.response.storage import Dense, Matrix, stored

# On a table this long, or a fifth as long if it is of events, the first steps read only the
# events and one other row in so many.
_LONG, _EVERY = 50_000, 12
_SHRINKING = 4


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

    def information(self, weights: Floats, family: Family) -> Floats:
        """H, for these W."""
        hessian: Floats = self.x.information(weights) + np.diag(family.unit * self.ridges)
        return hessian

    def plus(self, **terms: Term) -> "Design":
        """With further terms. The first ones are shared, not copied."""
        ridges, columns = _laid_out(terms, first=self.x.width)
        assert isinstance(self.x, Dense)
        x = Dense((*self.x.parts, *(term.values for term in terms.values())))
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
    kept: Flags | bool = True
    """The rows that it was fitted to."""

    @cached_property
    def fitted(self) -> Floats:
        return self.family.mean(self.linear)

    @property
    def residuals(self) -> Floats:
        return self.kept * (self.outcome - self.fitted)

    @cached_property
    def dispersion(self) -> float:
        return self.family.dispersion(self.kept * self.outcome, self.kept * self.fitted)

    @property
    def variances(self) -> Floats:
        """Of each row's outcome, as the model expects it."""
        return self.kept * self.dispersion * self.family.slope(self.fitted)

    def on(self, kept: Flags) -> "Fit":
        """The fit to these rows alone, which is a step or two from this one."""
        given, gone = (self.design, self.family, self.outcome), np.flatnonzero(~kept)
        theirs = self.design.x.subset(gone).information(self.family.slope(self.fitted)[gone])
        start = self.coefficients, self.linear, self._exact_hessian - theirs
        return Fit(*given, *_newton(*given, kept, *start), kept)

    @cached_property
    def _exact_hessian(self) -> Floats:
        """What is left of it without some rows may be far less than `hessian`'s own error."""
        return self.design.information(self.family.slope(self.fitted), self.family)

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
    b: Floats = np.zeros(design.x.width)
    if offset is None:
        offset = np.zeros(len(outcome))
        if "intercept" in design.columns:
            b[design.columns["intercept"]] = family.link(offset + outcome.mean()).mean()
    if len(outcome) > (_LONG / 5 if outcome.dtype == bool else _LONG):
        is_event = outcome if outcome.dtype == bool else np.zeros(len(outcome), bool)
        rows = np.flatnonzero(is_event | (np.arange(len(outcome)) % _EVERY == 0))
        few, weights = replace(design, x=design.x.subset(rows)), np.where(is_event, 1.0, _EVERY)
        start = b, offset[rows] + few.x.times(b)
        b, _, _ = _newton(few, family.subset(rows), outcome[rows], weights[rows], *start, close=1)
    given = design, family, outcome
    return Fit(*given, *_newton(*given, 1.0, b, offset + design.x.times(b)))


def _newton(
    design: Design,
    family: Family,
    y: Outcomes,
    weights: Outcomes | float,
    b: Floats,
    linear: Floats,
    hessian: Floats | None = None,
    close: float = 0.02,
) -> tuple[Floats, Floats, Floats]:
    """b, H and the linear predictor, by Newton's method with step halving.

    A step of under `close` standard errors is the last, since the next would be its square.
    H takes most of the time, so an earlier one serves for as long as the steps shrink fast.
    The last step gets a fresh one, since the interval rests on it.
    """
    x, ridges = design.x, family.unit * design.ridges

    def objective(b: Floats, linear: Floats) -> float:
        return float((weights * (family.cumulant(linear) - y * linear)).sum() + ridges @ b**2 / 2)

    if hessian is None:
        hessian = design.information(weights * family.slope(family.mean(linear)), family)
    current, gain = objective(b, linear), np.inf
    for taken in range(200):
        mu = family.mean(linear)
        score = x.sums(weights * (y - mu)) - ridges * b
        # A large objective cannot show a gain that is below its own rounding.
        least = max(close**2 * family.unit, 1e-14 * abs(current))
        step = np.linalg.solve(hessian, score)
        if taken and not least < score @ step <= gain / _SHRINKING:
            hessian = design.information(weights * family.slope(mu), family)
            step = np.linalg.solve(hessian, score)
        change, gain = x.times(step), float(score @ step)
        if gain <= least:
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
