"""Held-out probabilities: a row and its twins are scored by a model that never saw their block."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats, Integers, Outcomes
from butfor.climate.worlds import OBSERVED
from butfor.errors import ButforError
from butfor.learning.blocks import clusters_of, periods_of
from butfor.learning.encoding import encode, fit_encoder, numeric_columns
from butfor.learning.families import EVENTS, Family, family_of
from butfor.learning.learner import Hyperparameters
from butfor.learning.registry import learner_named
from butfor.learning.seeds import seed_for


@dataclass(frozen=True)
class Sample:
    """The same rows in every scenario, `observed` first, with what happened to them."""

    predictors: Mapping[str, pd.DataFrame]
    events: Outcomes
    """Yes or no, or how much, as the family has it."""
    blocks: pd.Categorical
    clusters: Integers
    periods: Mapping[str, Integers] = field(default_factory=dict)
    """Each row's day, week and year."""
    family: Family = EVENTS
    stretch: Mapping[str, float] = field(default_factory=dict)
    """By scenario, for a change too small for a tree to see: the learners are asked about one so
    many times as large, and their response is scaled back."""

    @classmethod
    def of(cls, predictors: pd.DataFrame, cases: pd.DataFrame) -> "Sample":
        """From predictors indexed by scenario and row, and cases that have their blocks."""
        return cls(
            predictors={s: predictors.loc[s] for s in predictors.index.unique("scenario")},
            events=cases["event"].to_numpy(),
            blocks=pd.Categorical(cases["block"]),
            clusters=clusters_of(cases).to_numpy(),
            periods=periods_of(cases),
            family=family_of(cases),
        )

    @cached_property
    def groupings(self) -> list[Integers]:
        """Each way in which rows may depend on one another, the clusters first."""
        others = [each for each in self.periods.values() if (each != self.clusters).any()]
        return [self.clusters, *others]

    @cached_property
    def block_names(self) -> list[str]:
        return sorted(self.blocks.unique())

    def changed_predictors(self) -> list[str]:
        """Those that differ between the observed world and any scenario."""
        observed, tables = self.predictors[OBSERVED], self.predictors.values()
        return [
            name for name in observed if not all(t[name].equals(observed[name]) for t in tables)
        ]

    def warmed_numbers(self) -> list[str]:
        return numeric_columns(self.predictors[OBSERVED][self.changed_predictors()])

    def in_scenarios(self, scenarios: list[str]) -> "Sample":
        return replace(self, predictors={s: self.predictors[s] for s in [OBSERVED, *scenarios]})

    def subset(self, keep: Flags) -> "Sample":
        predictors = {scenario: table[keep] for scenario, table in self.predictors.items()}
        periods = {name: codes[keep] for name, codes in self.periods.items()}
        rows = self.events[keep], self.blocks[keep], self.clusters[keep]
        return Sample(predictors, *rows, periods, self.family.subset(keep), self.stretch)

    def split(self, *, training: Flags, scored: Flags) -> "Split":
        return Split(self.predictors, self.family, self.stretches, training=training, scored=scored)

    @property
    def stretches(self) -> Floats:
        return np.array([self.stretch.get(scenario, 1.0) for scenario in self.predictors])

    def without(self, names: Collection[str]) -> "Sample":
        """The same rows, less those of these predictors that they have."""
        tables = self.predictors.items()
        return replace(
            self,
            predictors={s: table.drop(columns=list(names), errors="ignore") for s, table in tables},
        )


class Split:
    """Rows to train on and rows to score, encoded once for any learner and any outcomes."""

    def __init__(
        self,
        predictors: Mapping[str, pd.DataFrame],
        family: Family = EVENTS,
        stretches: Floats | float = 1.0,
        *,
        training: Flags,
        scored: Flags,
    ) -> None:
        self._family, self._stretches = family, np.broadcast_to(stretches, len(predictors))
        self.training, self.scored = training, scored
        self.encoder = fit_encoder(predictors[OBSERVED][training])
        self._x = encode(predictors[OBSERVED][training], self.encoder)
        twins = [encode(table[scored], self.encoder) for table in predictors.values()]
        # Twins lie side by side: they take nearly the same path down a tree, which is faster.
        self._twins = stretched(np.stack(twins, axis=1), self._stretches).reshape(
            -1, self._x.shape[1]
        )
        self._prepared: dict[str, Any] = {}

    def fit(
        self, learner: str, events: Outcomes, hyperparameters: Hyperparameters, *, seed: int
    ) -> Any:
        """`events` covers all rows; only the training rows are read."""
        y = events[self.training]
        if y.min() == y.max():
            raise ButforError("The training rows hold only events or only non-events.")
        if learner not in self._prepared:
            self._prepared[learner] = learner_named(learner).prepare(self._x)
        family = self._family.subset(self.training)
        return family.fit(learner, self._prepared[learner], y, hyperparameters, seed=seed)

    def score(self, learner: str, model: Any) -> Floats:
        """A row for each scored row, and a column for each scenario."""
        family = self._family.subset(self.scored)
        means = family.predict(learner, model, self._twins).reshape(self.scored.sum(), -1)
        if (is_stretched := self._stretches != 1).any():
            linear = stretched(family.link(means.T).T, 1 / self._stretches)
            means[:, is_stretched] = family.mean(linear.T).T[:, is_stretched]
        return means


def stretched(values: Floats, factors: Floats) -> Floats:
    """Each scenario, along the second axis, so many times as far from the first one."""
    if (factors == 1).all():
        return values
    far = values.astype(float)
    for place in np.flatnonzero(factors != 1):
        far[:, place] = far[:, 0] + factors[place] * (far[:, place] - far[:, 0])
    return far


def holding_out(sample: Sample, *blocks: str) -> Split:
    held_out = sample.blocks.isin(blocks)
    return sample.split(training=~held_out, scored=held_out)


def cross_fit(
    splits: Mapping[str, Split],
    learner: str,
    events: Outcomes,
    choices: Mapping[str, Hyperparameters],
    *,
    seed: int,
) -> Floats:
    """Every row's probability in every scenario, with each block's own hyperparameters."""
    scores = [
        split.score(
            learner, split.fit(learner, events, choices[block], seed=seed_for(seed, learner, block))
        )
        for block, split in splits.items()
    ]
    return in_row_order(scores, [split.scored for split in splits.values()])


def in_row_order(scores: list[Floats], scored: list[Flags]) -> Floats:
    """Join the scores of blocks that together cover every row once."""
    rows = np.concatenate([np.flatnonzero(flags) for flags in scored])
    return np.concatenate(scores)[np.argsort(rows)]
