"""The targeted estimator: undo a learner's shrinkage of the warming effect, then average.

The step is a logistic regression of the outcome on the basis and the held-out logit, with that
logit as offset (after van der Laan and Rubin 2006). Its influence function gives the interval.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit
from scipy.stats import ncf

from butfor.arrays import Flags, Floats, Integers
from butfor.errors import ButforError
from butfor.kinds.impacts.basis import RIDGE, Basis
from butfor.kinds.impacts.estimate import Estimate, point_estimate
from butfor.learning.learner import MARGIN
from butfor.learning.metrics import clustered_standard_error

# In standard errors. The step is smooth and additive, so a rough truth leaves about this much.
ALLOWED_BIAS = 0.5


@dataclass(frozen=True)
class Update:
    """The fitted step."""

    basis: Basis
    events: Flags
    terms: Floats
    """The basis in the observed world, with the held-out logit as its last column."""
    coefficients: Floats
    hessian: Floats
    log_odds: Floats
    """Updated, in the observed world."""

    def in_scenario(self, scenario: str, predictions: Floats) -> tuple[Floats, Floats]:
        """Updated probabilities q1, and how far each row's outcome moves sum(q1) - sum(q0).

        That weight is b0' inv(H) (sum(b1 q1 (1 - q1)) - sum(b0 q0 (1 - q0))). Everything is
        written as a change from the observed world, so that no warming gives exactly no change.
        """
        columns, values = self.basis.shifts[scenario]
        logit_shift = _logit(predictions) - self.terms[:, -1]
        moving, shift = np.append(columns, -1), np.column_stack([values, logit_shift])
        q0 = expit(self.log_odds)
        q1 = expit(self.log_odds + logit_shift + shift @ self.coefficients[moving])
        gradient = (q1 * (1 - q1) - q0 * (1 - q0)) @ self.terms
        gradient[moving] += (q1 * (1 - q1)) @ shift
        return q1, self.terms @ np.linalg.solve(self.hessian, gradient)


def fit_update(basis: Basis, events: Flags, predictions: Floats) -> Update:
    """Newton's method with step halving."""
    offset = _logit(predictions)
    terms = np.column_stack([basis.observed, offset])
    penalty = np.append(basis.penalty, RIDGE)

    def objective(beta: Floats) -> float:
        log_odds = offset + terms @ beta
        return float(
            np.logaddexp(0, log_odds).sum() - log_odds[events].sum() + penalty @ beta**2 / 2
        )

    beta = np.zeros(terms.shape[1])
    current = objective(beta)
    for _ in range(100):
        log_odds = offset + terms @ beta
        q = expit(log_odds)
        scaled = terms * np.sqrt(q * (1 - q))[:, None]
        hessian = scaled.T @ scaled + np.diag(penalty)
        gradient = (events - q) @ terms - penalty * beta
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < 1e-9:
            return Update(basis, events, terms, beta, hessian, log_odds)
        while (reached := objective(beta + step)) > current:
            step /= 2
        beta, current = beta + step, reached
    raise ButforError("The targeted step did not converge.")


def targeted_estimate(
    update: Update,
    scenario: str,
    predictions: Floats,
    *,
    clusters: Integers,
    is_warmer: bool,
    confidence: float,
) -> Estimate:
    """mean(q1) against mean(q0), with intervals from influence functions summed by cluster."""
    q0 = expit(update.log_odds)
    q1, weight = update.in_scenario(scenario, predictions)
    m0, m1 = q0.mean(), q1.mean()
    residual = update.events - q0
    pull = weight / m1 + (1 / m1 - 1 / m0)  # of a row's outcome on the log ratio
    on_log_ratio = pull * residual + (q1 / m1 - q0 / m0)
    on_difference = weight * residual + (q1 - m1) - (q0 - m0)

    spread = _Spread.of(pull**2 * q0 * (1 - q0), clusters, update.events, confidence)
    point = point_estimate(m0, m1, is_warmer=is_warmer)
    with np.errstate(over="ignore"):
        return replace(
            point,
            risk_ratio_lower=point.risk_ratio * np.exp(-spread.margin(on_log_ratio)),
            risk_ratio_upper=point.risk_ratio * np.exp(spread.margin(on_log_ratio)),
            ate_lower=max(point.ate - spread.margin(on_difference), -1),
            ate_upper=min(point.ate + spread.margin(on_difference), 1),
            log_standard_error=spread.standard_error(on_log_ratio),
        )


@dataclass(frozen=True)
class _Spread:
    """From influence to a margin, allowing for clusters that are few or that dominate.

    Let h be a cluster's share of the variance that the model expects. The fit has absorbed that
    share of the cluster's own residual, so its influence is divided by 1 - h, as a jackknife
    would. The degrees of freedom are the effective number of clusters, 1 / sum(h^2), or the
    number that hold an event if that is fewer, less one.
    """

    clusters: Integers
    inflation: Floats
    quantile: float

    @classmethod
    def of(cls, variances: Floats, clusters: Integers, events: Flags, level: float) -> "_Spread":
        if not variances.any():
            return cls(clusters, np.ones(len(clusters)), np.inf)
        shares = np.bincount(clusters, variances) / variances.sum()
        freedom = min(1 / (shares @ shares), len(np.unique(clusters[events]))) - 1
        quantile = _critical_value(level, freedom) if freedom >= 1 else np.inf
        return cls(clusters, 1 / (1 - shares[clusters]).clip(MARGIN), quantile)

    def standard_error(self, influence: Floats) -> float:
        return clustered_standard_error(influence * self.inflation, self.clusters)

    def margin(self, influence: Floats) -> float:
        error = self.standard_error(influence)
        return self.quantile * error if error else 0


def _critical_value(level: float, freedom: float) -> float:
    """The quantile of |t| when the estimate is off by `ALLOWED_BIAS`. Its square is a shifted F."""
    return float(np.sqrt(ncf.ppf(level, 1, freedom, ALLOWED_BIAS**2)))


def _logit(probabilities: Floats) -> Floats:
    logits: Floats = logit(probabilities.astype(float).clip(MARGIN, 1 - MARGIN))
    return logits
