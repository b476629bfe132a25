"""An estimate with its limits, and the one rule that leads from draws to limits and back."""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from butfor.arrays import Floats, Integers

DRAWS = 2000


class Interval(NamedTuple):
    estimate: float = math.nan
    lower: float = math.nan
    upper: float = math.nan

    @classmethod
    def of_draws(cls, estimate: float, draws: Floats, confidence: float) -> Self:
        return cls(float(estimate), *map(float, limits_of(draws, confidence)))

    @property
    def is_bounded(self) -> bool:
        return all(map(math.isfinite, self))

    def excludes(self, value: float) -> bool:
        """An undefined limit rules nothing out."""
        return value < self.lower or self.upper < value

    def draws(self, confidence: float, rng: np.random.Generator) -> Floats:
        """For limits that came from no draws: a normal on each side of the estimate.

        The scores are evenly spread and then shuffled, so the draws give these limits back.
        Take the logarithm of a ratio first.
        """
        scores = ndtri((rng.permutation(DRAWS) + 0.5) / DRAWS) / ndtri((1 + confidence) / 2)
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


def bootstrap_counts(
    blocks: int, resamples: int, rng: np.random.Generator, drawn: int | None = None
) -> Integers:
    """How often each block (column) is drawn in each resample (row) of the bootstrap."""
    return rng.multinomial(drawn or blocks, np.full(blocks, 1 / blocks), resamples)
