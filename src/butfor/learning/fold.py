"""The fold: rows that a learner is trained on, and others that it has never seen."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq

from butfor.arrays import Flags, Floats, Integers, Outcomes
from butfor.errors import ButforError
from butfor.learning.families import EVENTS, Family
from butfor.learning.learner import Hyperparameters, RateLearner, Sized
from butfor.learning.registry import learner_named
from butfor.learning.thinning import Draw, thin
from butfor.learning.weights import with_odds_raised


def folds_of(blocks: Outcomes, *, forward: bool = False) -> Iterator[tuple[Flags, Flags]]:
    """For each block, the rows to train on and its own. Going `forward`, the earlier rows."""
    for block in np.unique(blocks)[int(forward) :]:
        yield blocks < block if forward else blocks != block, blocks == block


class Model(NamedTuple):
    learner: str
    fitted: Any
    offset: float = 0.0
    """To add to its log odds."""

    def predict(self, x: Floats, family: Family = EVENTS) -> Floats:
        return np.asarray(
            with_odds_raised(family.predict(self.learner, self.fitted, x), self.offset)
        )


@dataclass
class Fold:
    """The training rows, prepared once for any learner's fits. No other row's outcome is read."""

    x: Floats
    outcomes: Outcomes
    training: Flags
    family: Family = EVENTS
    thinning: np.random.Generator | None = None
    """With this, a learner that takes weights sees only some of the non-events."""
    sizes: Floats | None = None
    """Of the events, for the one learner that can use them."""
    precision: type = float

    def __post_init__(self) -> None:
        self._prepared: dict[Any, tuple[Any, Integers]] = {}
        if np.ptp(self.outcomes[self.training].astype(float)) == 0:
            raise ButforError("The training rows hold only events or only non-events.")

    def fit(self, learner: str, shape: Hyperparameters, seed: int) -> Model:
        prepared, rows = self._prepare(learner)
        y: Any = self.outcomes[rows]
        if self.sizes is not None and learner == "ridge":
            y = Sized(y, self.sizes[rows])
        fitted = self.family.subset(rows).fit(learner, prepared, y, shape, seed=seed)
        model = Model(learner, fitted)
        return self._levelled(model) if len(rows) < self.training.sum() else model

    def _levelled(self, model: Model) -> Model:
        """With the training rows' total risk, by a second draw of them.

        A tree learns that the non-events which it saw are safe, and so overrates the others.
        """
        rows, weights = self._thinned[1]
        linear = EVENTS.link(model.predict(self.x[rows].astype(self.precision)))
        events = self.outcomes[rows].sum()
        offset = brentq(lambda by: weights @ EVENTS.mean(linear + by) - events, -30, 30, xtol=1e-9)
        return model._replace(offset=float(offset))

    def _prepare(self, name: str) -> tuple[Any, Integers]:
        learner: Any = learner_named(name)
        # Learners on one library share what it prepares, unless each would set its own weights.
        kernel = type(learner).prepare if self.outcomes.dtype == bool else name
        if kernel not in self._prepared:
            is_thinned = isinstance(learner, RateLearner) and self._thinned
            rows, *weights = self._thinned[0] if is_thinned else (np.flatnonzero(self.training),)
            own = slice(None) if len(rows) == len(self.x) else rows  # a slice makes no copy
            x: Floats = self.x[own].astype(self.precision, copy=False)
            self._prepared[kernel] = learner.prepare(x, *weights), rows
        return self._prepared[kernel]

    @cached_property
    def _thinned(self) -> list[Draw]:
        if not self.thinning or self.outcomes.dtype != bool:
            return []
        return thin(self.x, self.outcomes, self.training, self.thinning)
