"""A small neural network, which the Morocco benchmark covers beside the trees and regressions."""

import json
import math
import warnings
from typing import TYPE_CHECKING, Any

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from butfor.arrays import Flags, Floats
from butfor.learning.learner import Hyperparameters, Learner, listed, unlisted

if TYPE_CHECKING:
    from optuna import Trial

STEPS_PER_TREE = 20
MOST_EPOCHS = 30


class NeuralNetwork(Learner):
    """Two layers of rectified units, trained by Adam (Kingma and Ba 2015).

    It stops after a set number of steps, since early stopping would split the rows at random.
    """

    def default(self, trees: int) -> Hyperparameters:
        return {"steps": STEPS_PER_TREE * trees, "units": 32, "rate": 0.002, "penalty": 0.3}

    def suggest(self, trial: "Trial", trees: int) -> Hyperparameters:
        return self.default(trees) | {
            "units": trial.suggest_int("units", 16, 64, log=True),
            "rate": trial.suggest_float("rate", 0.0005, 0.005, log=True),
            "penalty": trial.suggest_float("penalty", 0.03, 3, log=True),
        }

    def fit(self, prepared: Any, y: Flags, hyperparameters: Hyperparameters, *, seed: int) -> Any:
        batch, units = min(256, math.ceil(len(y) / 16)), hyperparameters["units"]
        network = MLPClassifier(
            (units, units // 2),
            alpha=hyperparameters["penalty"] * batch / 256,  # scikit-learn divides it by the batch
            learning_rate_init=hyperparameters["rate"],
            batch_size=batch,
            max_iter=min(MOST_EPOCHS, math.ceil(hyperparameters["steps"] * batch / len(y))),
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return network.fit(prepared, y)

    def _predict(self, model: Any, x: Floats) -> Floats:
        probabilities: Floats = model.predict_proba(x)[:, 1]
        return probabilities

    def dump(self, model: Any) -> bytes:
        layers = [
            {"weights": listed(weights), "biases": listed(biases)}
            for weights, biases in zip(model.coefs_, model.intercepts_, strict=True)
        ]
        return json.dumps(layers).encode()

    def load(self, content: bytes) -> Any:
        layers, network = json.loads(content), MLPClassifier()
        network.coefs_ = [unlisted(layer["weights"]) for layer in layers]
        network.intercepts_ = [unlisted(layer["biases"]) for layer in layers]
        network.n_layers_, network.n_features_in_ = len(layers) + 1, len(network.coefs_[0])
        network.n_outputs_, network.out_activation_ = 1, "logistic"
        return network
