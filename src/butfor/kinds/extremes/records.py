"""Many series as padded arrays, so that all are fitted at once."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from butfor.answers.bootstrap import Bootstrap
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
    def of(cls, points: pd.DataFrame, covariates: Sequence[str], tail: Tail) -> Self:
        """From rows of `year`, `value` and covariates; maybe `record`, `is_event` and `is_peak`."""
        record = pd.factorize(np.broadcast_to(points.get("record", 0), len(points)))[0]
        order, sizes = np.argsort(record, kind="stable"), np.bincount(record)
        is_point = np.arange(sizes.max()) < sizes[:, None]

        def padded(values: Any, blank: float) -> Any:
            array = np.full((*is_point.shape, *np.shape(values)[1:]), blank)
            array[is_point] = np.asarray(values)[order] if np.ndim(values) else values
            return array

        values, years = padded(points["value"], np.nan), padded(points["year"], np.inf)
        unit = np.nanstd(values, axis=1, ddof=1) * (1 if tail == "upper" else -1)
        return cls(
            values=np.nan_to_num(values / unit[:, None]),
            covariates=padded(np.transpose([points[name] for name in covariates]), 0.0),
            seen=padded(points.get("is_peak", 1), 0.0),
            ceiling=is_point - padded(points.get("is_peak", 0), 0.0),
            years=is_point * [np.unique(each, return_inverse=True)[1] for each in years],
            is_event=padded(points.get("is_event", False), False),
            unit=unit,
        )

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Integers | list[int]) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def lengths(self) -> Floats:
        """In years."""
        return np.asarray(self.ceiling.sum(axis=1))

    def yearly(self, row: int) -> tuple[Floats, Floats]:
        """One record's highest point in each year, and that year's covariates."""
        is_yearly = self.ceiling[row] > 0
        highest = np.full(self.years[row].max() + 1, -np.inf)
        is_used = is_yearly | (self.seen[row] > 0)
        np.maximum.at(highest, self.years[row, is_used], self.values[row, is_used])
        return highest[self.years[row, is_yearly]], self.covariates[row, is_yearly]

    def without_event(self) -> Self:
        return replace(self, seen=self.seen * ~self.is_event, ceiling=self.ceiling * ~self.is_event)

    def resampled(self, row: int, samples: int, rng: np.random.Generator) -> Self:
        """One record's years, drawn with replacement, each with its covariates and its peaks."""
        _, *draws = Bootstrap(self.years[row], samples, rng)
        copies = self[[row] * samples]
        return replace(copies, seen=copies.seen * draws, ceiling=copies.ceiling * draws)
