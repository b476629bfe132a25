"""The bootstrap. Resamples are kept as counts, so that a total over each is one matrix product."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from butfor.arrays import Floats, Integers, Outcomes


class Bootstrap:
    """Blocks of rows are drawn whole. The first resample is the rows as they are."""

    def __init__(
        self, blocks: Integers, resamples: int, rng: np.random.Generator, drawn: int | None = None
    ) -> None:
        """`blocks` numbers them from 0. A resample has as many, unless fewer are `drawn`."""
        self._blocks, size = blocks, int(blocks.max()) + 1
        counts = rng.multinomial(drawn or size, np.full(size, 1 / size), resamples)
        self._counts = np.vstack([np.ones(size), counts])

    def __iter__(self) -> Iterator[Floats]:
        """In each resample, how often each row counts."""
        return (counts[self._blocks] for counts in self._counts)

    def totals(self, values: Outcomes) -> Floats:
        sums = np.bincount(self._blocks, values)
        return np.append(sums.sum(), self._counts[1:] @ sums)

    def means(self, values: Outcomes) -> Floats:
        return self.totals(values) / self._rows

    @cached_property
    def _rows(self) -> Floats:
        return self.totals(np.ones(len(self._blocks)))
