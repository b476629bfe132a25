"""Learners by name: ours, and any scikit-learn classifier by its import path."""

import pkgutil
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from butfor.arrays import Flags, Floats
from butfor.errors import ButforError
from butfor.learning import archives
from butfor.learning.learner import Hyperparameters, Learner

# By path, since their libraries take seconds to load.
LEARNERS = {
    "lightgbm": "trees:LightGBM",
    "xgboost": "trees:XGBoost",
    "random_forest": "trees:RandomForest",
    "logistic": "linear:Logistic",
    "elastic_net": "linear:ElasticNet",
    "ridge": "ridge:RidgeRegression",
    "neural_network": "neural:NeuralNetwork",
}
_CHOICES = f"Choose from {', '.join(LEARNERS)}, or give a scikit-learn classifier's import path."


@dataclass(frozen=True)
class Imported(Learner):
    """A user's classifier, as its class or function makes it when called with no arguments.

    Only `make`, and so only a fit, imports the user's module.
    """

    path: str

    def make(self) -> Any:
        try:
            classifier = pkgutil.resolve_name(self.path)()
        except (ImportError, AttributeError, TypeError, ValueError) as error:
            raise ButforError(f"Unknown learner '{self.path}' ({error}).\n{_CHOICES}") from error
        if not hasattr(classifier, "predict_proba"):
            raise ButforError(
                f"The learner '{self.path}' has no predict_proba, so it gives no risks."
            )
        return classifier

    def default(self, trees: int) -> Hyperparameters:
        return {}

    def fit(self, prepared: Any, y: Flags, hyperparameters: Hyperparameters, *, seed: int) -> Any:
        classifier = self.make()
        seeds = {name: seed for name in classifier.get_params() if name.endswith("random_state")}
        return classifier.set_params(**seeds).fit(prepared, y)

    def _predict(self, model: Any, x: Floats) -> Floats:
        probabilities: Floats = model.predict_proba(x)[:, 1]
        return probabilities

    def dump(self, model: Any) -> bytes:
        return archives.from_estimator(model)

    def load(self, content: bytes) -> Any:
        """This imports what the content names, so ask `runs_code` first."""
        return archives.to_estimator(content)

    def runs_code(self, content: bytes) -> bool:
        """Whether loading could run more than the parts of scikit-learn that skops vouches for."""
        return not self.path.startswith("sklearn.") or bool(archives.untrusted_types(content))


@cache
def learner_named(name: str) -> Learner:
    """This imports no user's code, so it refuses only a name that is not even an import path."""
    if name in LEARNERS:
        ours: Learner = pkgutil.resolve_name(f"butfor.learning.{LEARNERS[name]}")()
        return ours
    if not re.fullmatch(r"\w+(\.\w+)*[.:]\w+(\.\w+)*", name):
        raise ButforError(f"Unknown learner '{name}'.\n{_CHOICES}")
    return Imported(name)


def check_fittable(name: str) -> None:
    """Refuse now what a fit would refuse later. This runs the module of a user's learner."""
    if name not in LEARNERS and isinstance(learner := learner_named(name), Imported):
        learner.make()
