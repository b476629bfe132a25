"""The two regressions, both on glum's solver: scikit-learn's `saga` takes seconds a fit."""

import json
import warnings
from typing import Any

import numpy as np
from glum import GeneralizedLinearRegressor
from optuna import Trial
from scipy.sparse import csc_matrix
from tabmat import DenseMatrix, SparseMatrix, SplitMatrix

from butfor.arrays import Flags, Floats
from butfor.learning.learner import Hyperparameters, RateLearner, Rates, listed, unlisted

# We keep probabilities off 0 and 1 ourselves.
warnings.filterwarnings("ignore", "Sigmoid function too close to 0 or 1")


class _Regression(RateLearner):
    def prepare(self, x: Floats) -> SplitMatrix:
        """One-hot columns are kept sparse, which nearly halves the time of a fit."""
        is_sparse = np.count_nonzero(x, axis=0) < len(x) / 2
        parts = [DenseMatrix(x[:, ~is_sparse]), SparseMatrix(csc_matrix(x[:, is_sparse]))]
        return SplitMatrix(parts, [np.flatnonzero(~is_sparse), np.flatnonzero(is_sparse)])

    def fit(self, prepared: Any, y: Flags, hyperparameters: Hyperparameters, *, seed: int) -> Any:
        model = self._unfitted("binomial", prepared, hyperparameters, len(y))
        return model.fit(prepared, y.astype(prepared.dtype))

    def fit_rate(
        self, prepared: Any, y: Rates, hyperparameters: Hyperparameters, *, seed: int
    ) -> Any:
        model = self._unfitted("poisson", prepared, hyperparameters, y.weights.sum())
        return model.fit(prepared, *(each.astype(prepared.dtype) for each in y))

    def _unfitted(
        self, family: str, prepared: Any, hyperparameters: Hyperparameters, weight: float
    ) -> Any:
        """`penalty` weighs against the summed log loss, so it is scikit-learn's 1 / C."""
        return GeneralizedLinearRegressor(
            family=family,
            # Single precision is too coarse for the default solver to factorise collinear columns.
            solver="irls-cd" if prepared.dtype == np.float32 else "auto",
            alpha=hyperparameters["penalty"] / weight,
            l1_ratio=hyperparameters.get("l1_ratio", 0),
        )

    def _predict(self, model: Any, x: Floats) -> Floats:
        probabilities: Floats = model.predict(x)
        return probabilities

    def dump(self, model: Any) -> bytes:
        terms = {"intercept": listed(model.intercept_), "coefficients": listed(model.coef_)}
        return json.dumps(terms | {"family": model.family}).encode()

    def load(self, content: bytes) -> Any:
        terms = json.loads(content)
        model = GeneralizedLinearRegressor(family=terms.get("family", "binomial"))
        model.intercept_ = unlisted(terms["intercept"])[()]
        model.coef_ = unlisted(terms["coefficients"])
        model.n_features_in_ = len(model.coef_)
        return model


class Logistic(_Regression):
    """Logistic regression, with only enough ridge to keep a level without events finite."""

    def default(self, trees: int) -> Hyperparameters:
        return {"penalty": 0.1}

    def suggest(self, trial: Trial, trees: int) -> Hyperparameters:
        return {"penalty": trial.suggest_float("penalty", 0.01, 1, log=True)}


class ElasticNet(_Regression):
    """Logistic regression with lasso and ridge penalties (Zou and Hastie 2005)."""

    def default(self, trees: int) -> Hyperparameters:
        return {"penalty": 3.0, "l1_ratio": 0.5}

    def suggest(self, trial: Trial, trees: int) -> Hyperparameters:
        return {
            "penalty": trial.suggest_float("penalty", 0.5, 50, log=True),
            "l1_ratio": trial.suggest_float("l1_ratio", 0.1, 0.9),
        }
