"""What every learner can do."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from butfor.arrays import Flags, Floats

if TYPE_CHECKING:
    from optuna import Trial

Hyperparameters = dict[str, Any]

# Probabilities stay this far from 0 and 1, so that logits, log losses and ratios are finite.
MARGIN = 1e-6
# And a rate stays within this factor of the average one.
FARTHEST_RATE = 1e4


class Rates(NamedTuple):
    """A Poisson loss on these is one on the counts, with the log of the weights as offset."""

    values: Floats
    weights: Floats
    """The events that each row would have at the average rate."""


class Sized(NamedTuple):
    events: Flags
    sizes: Floats
    """The amount that makes an event, such as a heat wave's temperature."""


class Learner(ABC):
    """A way to fit event probabilities. It holds no state: `fit` returns the library's model."""

    @abstractmethod
    def default(self, trees: int) -> Hyperparameters:
        """The first tuning candidate, and the only one when there is no tuning."""

    def suggest(self, trial: "Trial", trees: int) -> Hyperparameters:
        """Another candidate."""
        return self.default(trees)

    def prepare(self, x: Floats) -> Any:
        """The work that needs no outcomes, done once for any number of fits."""
        return x

    @abstractmethod
    def fit(self, prepared: Any, y: Any, hyperparameters: Hyperparameters, *, seed: int) -> Any:
        """To flags, or for a `RateLearner` also to `Rates`. On one thread, as fits run at once."""

    @abstractmethod
    def _predict(self, model: Any, x: Floats) -> Floats: ...

    def predict(self, model: Any, x: Floats) -> Floats:
        return self._predict(model, x).astype(float).clip(MARGIN, 1 - MARGIN)

    @abstractmethod
    def dump(self, model: Any) -> bytes:
        """The fitted model as data. The same model gives the same bytes."""

    @abstractmethod
    def load(self, content: bytes) -> Any:
        """A model that predicts exactly what the dumped one did."""


class RateLearner(Learner):
    """One that takes weights, and so also fits counts and amounts, as rates that average 1."""

    @abstractmethod
    def prepare(self, x: Floats, weights: Floats | None = None) -> Any:
        """In a fit to events, each row then counts by its weight."""

    def predict_rate(self, model: Any, x: Floats) -> Floats:
        return self._predict(model, x).astype(float).clip(1 / FARTHEST_RATE, FARTHEST_RATE)


def listed(values: Any) -> dict[str, Any]:
    """An array as plain values. JSON writes a float with all its digits, so nothing is lost."""
    array = np.asarray(values)
    return {"dtype": array.dtype.name, "values": array.tolist()}


def unlisted(plain: dict[str, Any]) -> Any:
    return np.array(plain["values"], plain["dtype"])
