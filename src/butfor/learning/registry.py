"""Learners by name: ours, and any scikit-learn classifier by its import path."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from butfor.arrays import Flags, Floats
from butfor.errors import ButforError
from butfor.learning.learner import Hyperparameters, Learner
from butfor.learning.linear import ElasticNet, Logistic
from butfor.learning.neural import NeuralNetwork
from butfor.learning.trees import LightGBM, RandomForest, XGBoost

LEARNERS: dict[str, Learner] = {
    "lightgbm": LightGBM(),
    "xgboost": XGBoost(),
    "random_forest": RandomForest(),
    "logistic": Logistic(),
    "elastic_net": ElasticNet(),
    "neural_network": NeuralNetwork(),
}


@dataclass(frozen=True)
class Imported(Learner):
    """A user's classifier, as its class or function makes it when called with no arguments."""

    make: Callable[[], Any]

    def default(self, trees: int) -> Hyperparameters:
        return {}

    def fit(self, prepared: Any, y: Flags, hyperparameters: Hyperparameters, *, seed: int) -> Any:
        classifier = self.make()
        seeds = {name: seed for name in classifier.get_params() if name.endswith("random_state")}
        return classifier.set_params(**seeds).fit(prepared, y)

    def _predict(self, model: Any, x: Floats) -> Floats:
        probabilities: Floats = model.predict_proba(x)[:, 1]
        return probabilities


def learner_named(name: str) -> Learner:
    if name in LEARNERS:
        return LEARNERS[name]
    try:
        make = pkgutil.resolve_name(name)
        gives_probabilities = hasattr(make(), "predict_proba")
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise ButforError(
            f"Unknown learner '{name}' ({error}).\n"
            f"Choose from {', '.join(LEARNERS)}, or give a scikit-learn classifier's import path."
        ) from error
    if not gives_probabilities:
        raise ButforError(f"The learner '{name}' has no predict_proba, so it gives no risks.")
    return Imported(make)
