"""A forecast's fold, from a table of predictors. Its encoder knows only the training rows."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats
from butfor.learning.encoding import encode, fit_encoder
from butfor.learning.fold import Fold, Model
from butfor.learning.learner import Hyperparameters
from butfor.learning.registry import learner_named

MOST_DOUBLE_CELLS = 10_000_000
# The candidates' trees are sized for a few hundred events. Many more can fill more leaves.
EVENTS_FOR_SMALL_TREES, MOST_GROWTH = 500, 4


class Split:
    def __init__(
        self, x: pd.DataFrame, events: Flags, training: Flags, scored: Flags, sizes: Any = None
    ) -> None:
        known = x[training]
        # A network would keep its random first weights for a column that never varied.
        known = known.loc[:, varies] if (varies := known.nunique(dropna=False) > 1).any() else known
        self.encoder = fit_encoder(known)
        own, self._new = encode(known, self.encoder), encode(x[scored], self.encoder)
        self._fold = Fold(
            own,
            events[training],
            training[training],
            sizes=None if sizes is None else np.asarray(sizes)[training],
            # In double precision, the regressions are several times as quick.
            precision=float if own.size <= MOST_DOUBLE_CELLS else own.dtype.type,
        )

    def fits(self, name: str, candidates: Iterable[Hyperparameters], seed: int) -> Iterator[Model]:
        fold = replace(self._fold)  # so that threads share nothing that is prepared
        return (fold.fit(name, grown(each, fold.outcomes), seed) for each in candidates)

    def scores(self, name: str, candidates: Iterable[Hyperparameters], seed: int) -> list[Floats]:
        """Each candidate's probabilities for the scored rows."""
        return [model.predict(self._new) for model in self.fits(name, candidates, seed)]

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
