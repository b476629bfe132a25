"""The two regressions, both on glum's solver: scikit-learn's `saga` takes seconds a fit."""

import json
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from glum import GeneralizedLinearRegressor
from scipy.sparse import csc_matrix
from scipy.special import expit
from tabmat import DenseMatrix, SparseMatrix, SplitMatrix
from threadpoolctl import ThreadpoolController

from butfor.arrays import Floats
from butfor.learning.learner import Hyperparameters, RateLearner, Rates, listed, unlisted

if TYPE_CHECKING:
    from optuna import Trial

# We keep probabilities off 0 and 1 ourselves.
warnings.filterwarnings("ignore", "Sigmoid function too close to 0 or 1")
# glum brings its own, which a limit that was set before this import does not reach.
_OPENMP = ThreadpoolController().select(user_api="openmp")


class _Regression(RateLearner):
    def prepare(self, x: Floats, weights: Floats | None = None) -> tuple[SplitMatrix, Floats]:
        """One-hot columns are kept sparse, which nearly halves the time of a fit."""
        is_sparse = np.count_nonzero(x, axis=0) < len(x) / 2
        parts = [DenseMatrix(x[:, ~is_sparse]), SparseMatrix(csc_matrix(x[:, is_sparse]))]
        matrix = SplitMatrix(parts, [np.flatnonzero(~is_sparse), np.flatnonzero(is_sparse)])
        return matrix, np.ones(len(x)) if weights is None else weights

    def fit(self, prepared: Any, y: Any, hyperparameters: Hyperparameters, *, seed: int) -> Any:
        """`penalty` weighs against the summed log loss, so it is scikit-learn's 1 / C."""
        x, thinning = prepared
        values, weights = y if isinstance(y, Rates) else (y, thinning)
        model = GeneralizedLinearRegressor(
            family="poisson" if isinstance(y, Rates) else "binomial",
            # Single precision is too coarse for the default solver to factorise collinear columns.
            solver="irls-cd" if x.dtype == np.float32 else "auto",
            alpha=hyperparameters["penalty"] / float(weights.sum()),
            l1_ratio=hyperparameters.get("l1_ratio", 0),
        )
        with _OPENMP.limit(limits=1):
            return model.fit(x, values.astype(x.dtype), weights.astype(x.dtype))

    def _predict(self, model: Any, x: Floats) -> Floats:
        """glum's own `predict` spends most of its time on checking x."""
        linear = x @ model.coef_ + model.intercept_
        means: Floats = expit(linear) if model.family == "binomial" else np.exp(linear)
        return means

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

    def suggest(self, trial: "Trial", trees: int) -> Hyperparameters:
        return {"penalty": trial.suggest_float("penalty", 0.01, 1, log=True)}


class ElasticNet(_Regression):
    """Logistic regression with lasso and ridge penalties (Zou and Hastie 2005)."""

    def default(self, trees: int) -> Hyperparameters:
        return {"penalty": 3.0, "l1_ratio": 0.5}

    def suggest(self, trial: "Trial", trees: int) -> Hyperparameters:
        return {
            "penalty": trial.suggest_float("penalty", 0.5, 50, log=True),
            "l1_ratio": trial.suggest_float("l1_ratio", 0.1, 0.9),
        }
