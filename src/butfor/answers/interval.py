"""An estimate with its limits, and the one rule that leads from draws to limits and back."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from butfor.arrays import Floats

DRAWS = 2000


def ends(quantity: str) -> list[str]:
    """The columns of an estimate and of its limits."""
    return [quantity, f"{quantity}_lower", f"{quantity}_upper"]


class Interval(NamedTuple):
    estimate: float = math.nan
    lower: float = math.nan
    upper: float = math.nan

    @classmethod
    def of_draws(cls, estimate: float, draws: Floats, confidence: float) -> Self:
        return cls(float(estimate), *map(float, limits_of(draws, confidence)))

    @classmethod
    def of_row(cls, row: Mapping[str, Any], quantity: str) -> Self:
        return cls(*(row.get(end, math.nan) for end in ends(quantity)))

    def named(self, quantity: str) -> dict[str, float]:
        """The reverse of `of_row`."""
        return dict(zip(ends(quantity), self, strict=True))

    @property
    def is_bounded(self) -> bool:
        return all(map(math.isfinite, self))

    def excludes(self, value: float) -> bool:
        """An undefined limit rules nothing out."""
        return value < self.lower or self.upper < value

    def draws(self, confidence: float, rng: np.random.Generator) -> Floats:
        """For limits that came from no draws: a normal on each side of the estimate.

        The draws give these limits back. Take the logarithm of a ratio first.
        """
        scores = ndtri(even_chances(rng)) / ndtri((1 + confidence) / 2)
        reach = np.where(scores < 0, self.estimate - self.lower, self.upper - self.estimate)
        draws: Floats = self.estimate + scores * reach
        return draws


def limits_of(draws: Floats, confidence: float) -> Floats:
    """The lower and the upper percentile limit, over the last axis.

    They are order statistics, since nothing can be interpolated towards infinity. An undefined
    draw rules nothing out, so it counts against both limits.
    """
    if not draws.shape[-1]:
        return np.full((2, *draws.shape[:-1]), np.nan)
    tail, is_undefined = (1 - confidence) / 2, np.isnan(draws)
    lower = np.quantile(np.where(is_undefined, -np.inf, draws), tail, axis=-1, method="lower")
    upper = np.quantile(np.where(is_undefined, np.inf, draws), 1 - tail, axis=-1, method="higher")
    return np.where(is_undefined.all(axis=-1), np.nan, [lower, upper])


def even_chances(rng: np.random.Generator, draws: int = DRAWS) -> Floats:
    """Evenly spread and then shuffled, so that draws made from them have the right quantiles."""
    return (rng.permutation(draws) + 0.5) / draws
