"""The second stage: a multivariate random-effects regression of the places' curves.

    estimate_i ~ N(Gamma' x_i, Psi + S_i)

Psi is found by restricted maximum likelihood, and each place gets its best linear unbiased
prediction, as in R's mixmeta (Sera et al. 2019).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize

from butfor.arrays import Flags, Floats

FEWEST_FOR_CLIMATE = 10  # places, for the curves to be regressed on their climates


@dataclass(frozen=True)
class Pooling:
    x: Floats
    """By place: an intercept, and perhaps the mean and the spread of its temperature."""
    between: Floats
    """Psi."""
    weights: Floats
    """By place, inv(Psi + S_i); or zero where it has no estimate, and so only borrows."""

    @classmethod
    def of(cls, estimates: Floats, within: Floats, has_own: Flags, climates: Floats) -> Self:
        x = np.ones((len(estimates), 1))
        if has_own.sum() >= FEWEST_FOR_CLIMATE:
            centred = climates - climates.mean(axis=0)
            x = np.linalg.svd(np.c_[x, centred], full_matrices=False)[0][
                :, : 1 + np.linalg.matrix_rank(centred)
            ]
        between = _between(estimates[has_own], within[has_own], x[has_own])
        weights = np.zeros_like(within)
        weights[has_own] = np.linalg.inv(between + within[has_own])
        return cls(x, between, weights)

    def predictions(self, estimates: Floats) -> Floats:
        """Linear in the estimates, which have several columns: (place, coefficient, column)."""
        residuals, _ = _residuals(estimates, self.weights, self.x)
        shrunken: Floats = estimates - residuals + self.between @ self.weights @ residuals
        return shrunken

    def errors(self, of_estimates: Floats, rng: np.random.Generator) -> Floats:
        """Draws of the predictions' errors, from those of the estimates. Shrinking adds its own."""
        variances, directions = np.linalg.eigh(self.between)
        apart = (directions * np.sqrt(variances.clip(0))) @ directions.T
        apart = apart @ rng.standard_normal(of_estimates.shape)
        errors: Floats = self.predictions(apart + of_estimates) - apart
        return errors


def _residuals(estimates: Floats, weights: Floats, x: Floats) -> tuple[Floats, Floats]:
    """Of the generalised least squares, and its information on Gamma."""
    (places, terms), size = x.shape, weights.shape[1]
    products = (x[:, :, None] * x[:, None, :]).reshape(places, -1).T @ weights.reshape(places, -1)
    information = (
        products.reshape(terms, terms, size, size).swapaxes(1, 2).reshape(terms * size, -1)
    )
    scores = (x.T @ (weights @ estimates).reshape(places, -1)).reshape(terms * size, -1)
    gamma = np.linalg.solve(information, scores).reshape(terms, -1)
    return estimates - (x @ gamma).reshape(estimates.shape), information


def _between(estimates: Floats, within: Floats, x: Floats) -> Floats:
    """Psi = L L'. It is sought on a scale where a usual S is the identity.

    A few places cannot show that their curves are alike, but would often give Psi = 0. The factor
    sqrt(det Psi) keeps it from there (Chung et al. 2015), and is given less weight the more places
    there are.
    """
    (places, size), terms = estimates.shape, x.shape[1]
    scale = np.linalg.cholesky(np.linalg.inv(np.linalg.inv(within).mean(axis=0)))
    unscale, lower = np.linalg.inv(scale), np.tril_indices(size)
    y, within = unscale @ estimates[..., None], unscale @ within @ unscale.T
    pairs, prior = (x[:, :, None] * x[:, None, :]).reshape(places, -1), min(1, 4 / places)

    def root_of(entries: Floats) -> Floats:
        root = np.zeros((size, size))
        root[lower] = entries
        return root

    def deviance(entries: Floats) -> tuple[float, Floats]:
        root = root_of(entries)
        weights = np.linalg.inv(root @ root.T + within)
        residuals, information = _residuals(y, weights, x)
        weighted = weights @ residuals
        value = np.linalg.slogdet(information)[1] - np.linalg.slogdet(weights)[1].sum()
        value += (weighted * residuals).sum() - prior * np.log(np.diag(root) ** 2).sum()
        of_gamma = np.linalg.inv(information).reshape(terms, size, terms, size).swapaxes(1, 2)
        of_means = (pairs @ of_gamma.reshape(terms**2, -1)).reshape(weights.shape)
        slope = (weights - weights @ of_means @ weights - weighted @ weighted.mT).sum(axis=0)
        return value, (2 * slope @ root - 2 * prior * np.diag(1 / np.diag(root)))[lower]

    if places <= terms + 1:  # too few to learn from: each keeps its own curve, near enough
        return np.asarray(100 * scale @ scale.T)
    found = minimize(deviance, np.eye(size)[lower], jac=True, method="L-BFGS-B", tol=1e-7)
    root = scale @ root_of(found.x)
    return np.asarray(root @ root.T)
