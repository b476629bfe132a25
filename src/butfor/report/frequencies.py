"""An answer in natural frequencies: whole numbers that a reader can divide, and their picture."""

import math
from dataclasses import dataclass

from butfor.answers.interval import Interval
from butfor.report.numbers import MOST_CLAIMED, count, span

SMALLEST_EFFECT = 1e-6


@dataclass(frozen=True)
class Frequencies:
    """A known amount and another, as whole numbers in the same proportion."""

    per: int
    """What both were multiplied by: for risks, the number of cases that they are out of."""
    known: int
    other: Interval
    differ: bool
    """Whether the interval rules out that the two are the same."""

    @classmethod
    def of(cls, known: float, other: Interval, *, is_share: bool) -> "Frequencies | None":
        """None where there is nothing to count. A share's limits stop at all of the cases."""
        if not 0 < known < math.inf or math.isnan(other.lower + other.upper):
            return None
        top = 1 if is_share else math.inf
        estimate, lower, upper = (min(max(value, 0), top) for value in other)
        if not other.is_bounded:  # then only the limit on the known amount's side says anything
            estimate = lower if lower > known else upper if upper < known else math.nan
        if not 0 < estimate < math.inf or other.estimate > top:
            return None
        per, tolerance = 100 if is_share else 1, 0.01 if other.is_bounded else 0.05
        while not _in_proportion(known * per, estimate * per, tolerance):
            per *= 10
        limits = math.floor(round(lower * per, 6)), round(upper * per, 6)
        lower, upper = limits[0], math.ceil(limits[1]) if upper < math.inf else upper
        if other.is_bounded:
            whole = Interval(round(estimate * per), lower, upper)
        elif estimate > known:
            whole = Interval(lower, lower, math.inf)
        else:
            whole = Interval(upper, 0, upper)
        return cls(per, round(known * per), whole, not other.lower <= known <= other.upper)

    @classmethod
    def by_ratio(
        cls, known: float, ratio: Interval, *, is_warmer: bool, is_share: bool
    ) -> "Frequencies | None":
        """`ratio` is the warmer world's amount over the cooler's. `is_warmer` is of the other."""
        estimate, lower, upper = ratio
        if lower == 0 or upper == math.inf:  # as `times` tells it
            estimate, lower, upper = (
                math.nan,
                min(lower, MOST_CLAIMED),
                max(upper, 1 / MOST_CLAIMED),
            )
        if estimate > MOST_CLAIMED or estimate < 1 / MOST_CLAIMED:
            return None
        if not is_warmer:
            estimate, upper, lower = (1 / x if x else math.inf for x in (estimate, lower, upper))
        other = Interval(known * estimate, known * lower, known * upper)
        return cls.of(known, other, is_share=is_share)

    @property
    def said(self) -> str:
        """The other amount, or its one limit."""
        estimate, lower, upper = self.other
        if upper == math.inf:
            return f"at least {count(lower)}"
        return f"at most {count(upper)}" if estimate == upper > lower == 0 else count(estimate)

    @property
    def limits(self) -> str:
        return "" if self.said.startswith("at") else span(*map(count, self.other[1:]))

    def length(self, amount: float) -> float:
        """Of a bar, as a percentage of the longest that is drawn."""
        longest = max(self.known, *filter(math.isfinite, self.other))
        return round(99.5 * amount / longest, 2)


def _in_proportion(known: float, other: float, tolerance: float) -> bool:
    """Whether rounding both keeps their ratio to this share, and their difference to 5%."""
    if min(known, other) < 1:
        return False
    ratio = max(known, other) / min(known, other)
    error = abs(round(max(known, other)) / round(min(known, other)) - ratio)
    return error <= min(tolerance * ratio, 0.05 * max(ratio - 1, SMALLEST_EFFECT))


@dataclass(frozen=True)
class Picture:
    counts: Frequencies
    title: str
    known: str
    other: str
    """Where each amount holds."""
    note: str = ""
