"""Many series as padded arrays, so that all are fitted at once."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats, Integers

Tail = Literal["upper", "lower"]


@dataclass(frozen=True)
class Records:
    """Arrays of (record, point). A point is a yearly value, a peak, or a year's threshold."""

    values: Floats
    """In multiples of `unit`, so that the extremes are always the largest."""
    covariates: Floats
    """(record, point, covariate), zero in the event's year. The first is the warming."""
    seen: Floats
    """How often the point counts as a value that occurred. Zero for a threshold."""
    ceiling: Floats
    """How often it counts as a level above which its year held nothing else. Zero for a peak."""
    years: Integers
    """The position of the point's year in its record."""
    is_event: Flags
    """Whether the point lies in the year that prompted the study."""
    unit: Floats
    """For each record, its standard deviation; negative if the lower tail is studied."""

    @classmethod
    def of(cls, series: Sequence[pd.DataFrame], covariates: Sequence[str], tail: Tail) -> Self:
        """From frames of `year`, `value` and covariates, and maybe `is_event` and `is_peak`."""
        shape = (len(series), max(map(len, series)))
        values, seen, ceiling, is_event = np.zeros((4, *shape))
        years, design = np.zeros(shape, dtype=int), np.zeros((*shape, len(covariates)))
        unit = np.array([one["value"].std() for one in series]) * (1 if tail == "upper" else -1)
        for row, one in enumerate(series):
            used = np.s_[row, : len(one)]
            values[used] = one["value"].to_numpy() / unit[row]
            design[used] = one[list(covariates)].to_numpy()
            years[used] = np.unique(one["year"], return_inverse=True)[1]
            seen[used] = one.get("is_peak", 1)
            ceiling[used] = 1 - one.get("is_peak", 0)
            is_event[used] = one.get("is_event", 0)
        return cls(values, design, seen, ceiling, years, is_event > 0, unit)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Integers | list[int]) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def lengths(self) -> Floats:
        """In years."""
        lengths: Floats = self.ceiling.sum(axis=1)
        return lengths

    def without_event(self) -> Self:
        return replace(self, seen=self.seen * ~self.is_event, ceiling=self.ceiling * ~self.is_event)

    def resampled(self, row: int, samples: int, rng: np.random.Generator) -> Self:
        """One record's years, drawn with replacement, each with its covariates and its peaks."""
        years = int(self.lengths[row])
        draws = rng.multinomial(years, np.full(years, 1 / years), samples)[:, self.years[row]]
        copies = self[[row] * samples]
        return replace(copies, seen=copies.seen * draws, ceiling=copies.ceiling * draws)
