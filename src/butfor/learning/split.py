"""A forecast's fold: rows to train on, and rows to score. Its encoder knows only the former."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats
from butfor.learning.encoding import encode, fit_encoder
from butfor.learning.learner import Hyperparameters, refuse_one_outcome
from butfor.learning.registry import learner_named
from butfor.learning.ridge import RidgeRegression, Sized

MOST_DOUBLE_CELLS = 10_000_000
# The candidates' trees are sized for a few hundred events. Many more can fill more leaves.
EVENTS_FOR_SMALL_TREES, MOST_GROWTH = 500, 4


class Split:
    def __init__(
        self, x: pd.DataFrame, events: Flags, training: Flags, scored: Flags, sizes: Any = None
    ) -> None:
        """`sizes` are for the one learner that can use them."""
        refuse_one_outcome(events[training])
        known = x[training]
        # A network would keep its random first weights for a column that never varied.
        known = known.loc[:, varies] if (varies := known.nunique(dropna=False) > 1).any() else known
        self.encoder, self._y = fit_encoder(known), events[training]
        self._sized = Sized(self._y, np.asarray(events if sizes is None else sizes)[training])
        self._x, self._new = encode(known, self.encoder), encode(x[scored], self.encoder)
        if self._x.size <= MOST_DOUBLE_CELLS:  # the regressions are then several times as quick
            self._x = self._x.astype(float)

    def fits(self, name: str, candidates: Iterable[Hyperparameters], seed: int) -> Iterator[Any]:
        learner = learner_named(name)
        prepared = learner.prepare(self._x)
        y: Any = self._sized if isinstance(learner, RidgeRegression) else self._y
        return (learner.fit(prepared, y, grown(each, self._y), seed=seed) for each in candidates)

    def scores(self, name: str, candidates: Iterable[Hyperparameters], seed: int) -> list[Floats]:
        """Each candidate's probabilities for the scored rows."""
        models = self.fits(name, candidates, seed)
        return [learner_named(name).predict(model, self._new) for model in models]

    def by_default(self, name: str = "logistic", *, trees: int = 0, seed: int = 0) -> Floats:
        """Those of the learner's default candidate."""
        return self.scores(name, [learner_named(name).default(trees)], seed)[0]


def grown(candidate: Hyperparameters, events: Flags) -> Hyperparameters:
    """With trees as large as these outcomes can fill."""
    rarer = min(events.sum(), (~events).sum())
    growth = float(np.clip(np.sqrt(rarer / EVENTS_FOR_SMALL_TREES), 1, MOST_GROWTH))
    if "num_leaves" in candidate:
        return candidate | {"num_leaves": round(candidate["num_leaves"] * growth)}
    if "max_depth" in candidate:
        return candidate | {"max_depth": candidate["max_depth"] + round(np.log2(growth))}
    return candidate
