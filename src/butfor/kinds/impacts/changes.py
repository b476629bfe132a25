"""How x1 - x0 is stored, for tables too long to copy for each scenario. No number depends on it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from butfor.arrays import Flags, Floats, Integers
from butfor.learning.design import Design
from butfor.response.additive import SplineBasis
from butfor.response.storage import Dense, spans

_KEPT_CELLS = 25_000_000
_BATCH_CELLS = 1_000_000  # contrasts times rows


@dataclass(frozen=True)
class Change:
    """What a scenario adds to the few columns of x that it changes."""

    scenario: str
    columns: Integers
    values: Dense

    def plus(self, columns: slice, values: Floats) -> "Change":
        parts = *self.values.parts, values
        return Change(self.scenario, np.r_[self.columns, columns], Dense(parts))


@dataclass(frozen=True)
class Changes:
    """By scenario. Those first asked for are kept, as far as there is room."""

    design: Design
    splines: SplineBasis
    columns: Integers
    """Those of the predictors that warm, and then of their splines."""
    levels: tuple[Flags, slice] | None = None
    """Each level's members, and the columns of the levels' own slopes."""
    kept: dict[str, Floats] = field(default_factory=dict)

    def __getitem__(self, scenario: str) -> Change:
        if (values := self.kept.get(scenario)) is None:
            values = self._of(scenario)
            if (len(self.kept) + 1) * values.size <= _KEPT_CELLS:
                self.kept[scenario] = values
        change = Change(scenario, self.columns, Dense((values,)))
        if not self.levels:
            return change
        return change.plus(self.levels[1], self.within(self.levels[0], values))

    def with_levels(self, members: Flags, columns: slice) -> "Changes":
        return replace(self, levels=(members, columns))

    def in_scenarios(self, scenarios: list[str]) -> "Changes":
        kept = {name: self.kept[name] for name in scenarios if name in self.kept}
        return replace(self, design=self.design.in_scenarios(scenarios), kept=kept)

    def within(self, members: Flags, values: Floats) -> Floats:
        """For each level, a copy of the predictors that warm, which is zero outside it."""
        straight = values[:, : len(self.design.moving)]
        copies: Floats = np.where(members.T[:, :, None], straight[:, None], 0)
        return copies.reshape(len(values), -1)

    def _of(self, scenario: str) -> Floats:
        x, moving = self.design.x, self.design.moving
        values, every = np.empty((len(x), len(self.columns)), np.float32), np.arange(len(x))
        for rows in spans(*values.shape):
            (straight,) = self.design.changes([scenario], every[rows])
            values[rows] = np.c_[straight, self.splines.change(x[rows, moving], straight)]
        return values


def in_batches(
    members: Flags | bool, fractions: Floats | float, rows: int
) -> Iterator[tuple[Flags, Floats]]:
    """Several contrasts at a time, since each batch reads the whole of x."""
    each_members, each_fractions, _ = np.broadcast_arrays(members, fractions, np.empty((1, rows)))
    size = max(1, _BATCH_CELLS // rows)
    for first in range(0, len(each_members), size):
        yield each_members[first : first + size], each_fractions[first : first + size]
