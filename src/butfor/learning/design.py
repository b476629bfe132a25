"""One encoded copy of the predictors, for every fold, scenario, learner and set of outcomes."""

from collections.abc import Iterable, Iterator
from copy import copy

import numpy as np

from butfor.arrays import Floats, Integers
from butfor.climate.twins import OBSERVED, Twins
from butfor.learning.encoding import encode, encoded_columns, fit_encoder, restricted, sources


class Design:
    """The encoder sees every row's predictors but no outcome, so it tells a fold nothing."""

    def __init__(self, predictors: Twins) -> None:
        self.encoder, changed = fit_encoder(predictors.observed), predictors.changed
        self.x = encode(predictors.observed, self.encoder, single=True)
        self._of_changed = restricted(self.encoder, changed)
        self.moving = np.flatnonzero([name in changed for name in sources(self.encoder, gaps="")])
        """The columns of the predictors that any scenario changes. No gap opens or closes."""
        self._tables = {s: {n: t[n].to_numpy() for n in changed} for s, t in predictors.items()}

    def in_scenarios(self, scenarios: Iterable[str]) -> "Design":
        """It shares x, and lets the other scenarios go."""
        fewer = copy(self)
        fewer._tables = {name: self._tables[name] for name in [OBSERVED, *scenarios]}
        return fewer

    def changes(self, scenarios: Iterable[str], rows: Integers) -> Iterator[Floats]:
        """What each scenario adds to those columns. To keep these would double a run's memory."""

        def encoded(scenario: str) -> Floats:
            own = {name: values[rows] for name, values in self._tables[scenario].items()}
            columns = list(encoded_columns(own, self._of_changed))
            return np.array(columns, float).reshape(len(columns), len(rows)).T

        observed = encoded(OBSERVED)
        return (encoded(scenario) - observed for scenario in scenarios)

    def twins(self, rows: Integers, stretches: Floats) -> Floats:
        """Each row in every scenario, with the scenario's change so many times as large.

        Twins lie side by side: they take nearly the same path down a tree, which is faster.
        """
        twins = self.x[rows, None].astype(float).repeat(len(stretches), axis=1)
        for place, change in enumerate(self.changes(list(self._tables)[1:], rows), start=1):
            twins[:, place, self.moving] += stretches[place] * change
        return twins.reshape(-1, self.x.shape[1])
