"""Ridge regression, as Weirich-Benet et al. (2023) forecast heat waves with."""

import json
from typing import Any

import numpy as np
from scipy.special import expit, ndtri
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression, Ridge

from butfor.arrays import Floats
from butfor.learning.learner import Hyperparameters, Learner, Sized


class RidgeRegression(Learner):
    """Of the events' sizes, which tell more than a yes or a no. A logistic link gives the risk."""

    def default(self, trees: int) -> Hyperparameters:
        return {"penalty": 1.0}

    def fit(self, prepared: Any, y: Any, hyperparameters: Hyperparameters, *, seed: int) -> Any:
        events, sizes = y if isinstance(y, Sized) else (y, y)
        x, normal_scores = prepared.astype(float), ndtri(rankdata(sizes) / (len(sizes) + 1))
        slopes = Ridge(hyperparameters["penalty"]).fit(x, normal_scores).coef_
        link = LogisticRegression().fit((x @ slopes)[:, None], events)
        return np.r_[link.intercept_, link.coef_.item() * slopes]

    def _predict(self, model: Any, x: Floats) -> Floats:
        probabilities: Floats = expit(model[0] + x @ model[1:])
        return probabilities

    def dump(self, model: Any) -> bytes:
        return json.dumps(model.tolist()).encode()

    def load(self, content: bytes) -> Any:
        return np.array(json.loads(content))
