"""The targeted estimator: undo a learner's shrinkage of the warming effect, then average.

The step is a logistic regression of the outcome on the basis and the held-out logit, with that
logit as offset (after van der Laan and Rubin 2006). Its influence function gives the interval.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from butfor.arrays import Flags, Floats, Integers
from butfor.errors import ButforError
from butfor.kinds.impacts.basis import RIDGE, Basis
from butfor.kinds.impacts.dependence import spreads_of, widest
from butfor.kinds.impacts.estimate import Estimate, point_estimate
from butfor.kinds.impacts.population import Population
from butfor.learning.learner import MARGIN


@dataclass(frozen=True)
class Update:
    """The fitted step."""

    basis: Basis
    terms: Floats
    """The basis in the observed world, with the held-out logit as its last column."""
    coefficients: Floats
    hessian: Floats
    log_odds: Floats
    """Updated, in the observed world."""

    @cached_property
    def fitted(self) -> Floats:
        fitted: Floats = expit(self.log_odds)
        return fitted

    def log_odds_in(self, scenario: str, logit_shift: Floats) -> Floats:
        """Written as a change from the observed world, so that no warming gives exactly none."""
        columns, values = self.basis.shifts[scenario]
        change: Floats = (
            logit_shift * (1 + self.coefficients[-1]) + values @ self.coefficients[columns]
        )
        return self.log_odds + change

    def pull(self, scenario: str, logit_shift: Floats, on_q0: Floats, on_q1: Floats) -> Floats:
        """How far each row's outcome moves a sum that has these slopes in the two log odds.

        That is b0' inv(H) (sum(b1 on_q1) + sum(b0 on_q0)).
        """
        columns, values = self.basis.shifts[scenario]
        gradient = (on_q0 + on_q1) @ self.terms
        gradient[columns] += on_q1 @ values
        gradient[-1] += on_q1 @ logit_shift
        pull: Floats = self.terms @ np.linalg.solve(self.hessian, gradient)
        return pull


def fit_update(basis: Basis, events: Flags | Floats, predictions: Floats | None = None) -> Update:
    """Newton's method with step halving. Without predictions, a regression on the basis alone."""
    offset = np.zeros(len(events)) if predictions is None else _logit(predictions)
    terms = np.column_stack([basis.observed, offset])
    penalty = np.append(basis.penalty, RIDGE)

    def objective(beta: Floats) -> float:
        log_odds = offset + terms @ beta
        return float(np.logaddexp(0, log_odds).sum() - events @ log_odds + penalty @ beta**2 / 2)

    beta = np.zeros(terms.shape[1])
    if predictions is None:
        beta[0] = _logit(np.array(events.mean()))
    current = objective(beta)
    for _ in range(100):
        log_odds = offset + terms @ beta
        q = expit(log_odds)
        hessian = information(terms, q, penalty)
        gradient = (events - q) @ terms - penalty * beta
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < 1e-9:
            return Update(basis, terms, beta, hessian, log_odds)
        while (reached := objective(beta + step)) > current:
            step /= 2
        beta, current = beta + step, reached
    raise ButforError("The targeted step did not converge.")


def information(terms: Floats, probabilities: Floats, penalty: Floats) -> Floats:
    """The penalised Hessian of a logistic regression."""
    scaled = terms * np.sqrt(probabilities * (1 - probabilities))[:, None]
    hessian: Floats = scaled.T @ scaled + np.diag(penalty)
    return hessian


def targeted_estimate(
    update: Update,
    scenario: str,
    predictions: Floats,
    *,
    events: Flags,
    population: Population,
    groupings: Sequence[Integers],
    is_warmer: bool,
    confidence: float | None,
) -> Estimate:
    """mean(q1) against mean(q0), within the widest margin that any grouping of the rows gives."""
    logit_shift = _logit(predictions) - update.terms[:, -1]
    q0 = expit(update.log_odds + population.offset)
    q1 = expit(update.log_odds_in(scenario, logit_shift) + population.offset)
    m0, m1, weights = population.mean(q0), population.mean(q1), population.weights
    point = point_estimate(m0, m1, is_warmer=is_warmer)
    if confidence is None:
        return point
    slope0, slope1 = weights * q0 * (1 - q0), weights * q1 * (1 - q1)
    pull = update.pull(scenario, logit_shift, -slope0 / m0, slope1 / m1)

    def influence(of_outcome: Floats, of_row: Floats) -> Floats:
        whole = of_outcome * (events - update.fitted) + weights * of_row
        if population.offset:  # the sampling, not chance, set how many rows are events
            whole -= np.where(events, whole[events].mean(), whole[~events].mean())
        return whole

    on_log_ratio = influence(pull, q1 / m1 - q0 / m0)
    on_difference = influence(
        update.pull(scenario, logit_shift, -slope0, slope1), (q1 - m1) - (q0 - m0)
    )
    variances = pull**2 * update.fitted * (1 - update.fitted)
    spreads = spreads_of(variances, groupings, events, confidence)
    margin, error = widest(spreads, on_log_ratio)
    difference_margin, _ = widest(spreads, on_difference)
    with np.errstate(over="ignore"):
        return replace(
            point,
            risk_ratio_lower=point.risk_ratio * np.exp(-margin),
            risk_ratio_upper=point.risk_ratio * np.exp(margin),
            ate_lower=max(point.ate - difference_margin, -1),
            ate_upper=min(point.ate + difference_margin, 1),
            log_standard_error=error,
        )


def _logit(probabilities: Floats) -> Floats:
    logits: Floats = logit(probabilities.astype(float).clip(MARGIN, 1 - MARGIN))
    return logits
