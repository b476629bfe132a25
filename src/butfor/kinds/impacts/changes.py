"""How x1 - x0 is stored, for tables too long to copy for each scenario. No number depends on it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from butfor.arrays import Flags, Floats, Integers
from butfor.learning.sample import Sample
from butfor.learning.terms import Terms
from butfor.response.additive import SplineBasis, SplineChange
from butfor.response.storage import Matrix

_KEPT_CELLS = 12_000_000
_BATCH_CELLS = 1_000_000  # contrasts times rows


@dataclass(frozen=True)
class Change:
    """What a scenario adds to the few columns of x that it changes."""

    columns: Integers
    values: Terms

    def plus(self, columns: slice, values: Floats) -> "Change":
        return Change(np.r_[self.columns, columns], self.values.beside(values))

    def times(self, coefficients: Floats) -> Floats:
        return self.values.times(coefficients[self.columns])


@dataclass(frozen=True)
class Changes:
    """By scenario. Those first asked for are kept, as far as there is room."""

    sample: Sample
    splines: SplineBasis
    observed: csr_array
    columns: Integers
    """Those of the predictors that warm, and then of their splines."""
    levels: tuple[Flags, slice] | None = None
    """Each level's members, and the columns of the levels' own slopes."""
    kept: dict[str, Change] = field(default_factory=dict)

    @classmethod
    def of(cls, sample: Sample, splines: SplineBasis, terms: Mapping[str, slice]) -> "Changes":
        columns = np.r_[terms["predictors"].start + sample.design.moving, terms["warmed_splines"]]
        return cls(sample, splines, splines.pieces(sample.predictors.observed), columns)

    def __getitem__(self, scenario: str) -> Change:
        if not (change := self.kept.get(scenario)):
            there = self.splines.pieces(self.sample.predictors[scenario])
            of_splines = SplineChange(there, self.observed, self.splines.mix)
            change = Change(self.columns, Terms((self.sample.design.changes[scenario], of_splines)))
            if (len(self.kept) + 1) * there.nnz <= _KEPT_CELLS:
                self.kept[scenario] = change
        if not self.levels:
            return change
        members, columns = self.levels
        straight = self.sample.design.changes[scenario][:, self._moved]
        return change.plus(columns, _within(members, straight))

    def with_levels(self, members: Flags, columns: slice) -> "Changes":
        return replace(self, levels=(members, columns))

    def within_levels(self, members: Flags, x: Matrix) -> Floats:
        """For each level, a copy of the predictors that warm, which is zero outside it."""
        return _within(members, x.times(np.eye(x.width)[:, self.columns[self._moved]]))

    @cached_property
    def _moved(self) -> Integers:
        """Not the flags of their gaps, which stay as they are."""
        changes = self.sample.design.changes.values()
        return np.flatnonzero(np.any([each.any(axis=0) for each in changes], axis=0))


def _within(members: Flags, values: Floats) -> Floats:
    copies: Floats = np.where(members.T[:, :, None], values[:, None, :].astype(np.float32), 0)
    return copies.reshape(len(values), -1)


def in_batches(
    members: Flags | bool, fractions: Floats | float, rows: int
) -> Iterator[tuple[Flags, Floats]]:
    """Several contrasts at a time, since each batch reads the whole of x."""
    each_members, each_fractions, _ = np.broadcast_arrays(members, fractions, np.empty((1, rows)))
    size = max(1, _BATCH_CELLS // rows)
    for first in range(0, len(each_members), size):
        yield each_members[first : first + size], each_fractions[first : first + size]
