"""The rows of a study, in every scenario, with what happened to them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from butfor.arrays import Floats, Integers, Outcomes
from butfor.climate.twins import Twins
from butfor.learning.blocks import clusters_of, periods_of
from butfor.learning.design import Design
from butfor.learning.families import EVENTS, Family, family_of


@dataclass(frozen=True)
class Sample:
    predictors: Twins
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
    def of(cls, predictors: Twins, cases: pd.DataFrame) -> "Sample":
        """From cases that have their blocks."""
        return cls(
            predictors=predictors,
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

    @cached_property
    def design(self) -> Design:
        return Design(self.predictors)

    def in_scenarios(self, scenarios: list[str]) -> "Sample":
        return replace(self, predictors=self.predictors.in_scenarios(scenarios))

    @property
    def stretches(self) -> Floats:
        return np.array([self.stretch.get(scenario, 1.0) for scenario in self.predictors])

    def without(self, names: Collection[str]) -> "Sample":
        """The same rows, less those of these predictors that they have."""
        return replace(self, predictors=self.predictors.without(names))


def stretched(values: Floats, factors: Floats) -> Floats:
    """Each scenario, along the second axis, so many times as far from the first one."""
    if (factors == 1).all():
        return values
    far = values.astype(float)
    for place in np.flatnonzero(factors != 1):
        far[:, place] = far[:, 0] + factors[place] * (far[:, place] - far[:, 0])
    return far
