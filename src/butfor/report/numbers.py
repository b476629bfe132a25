"""Numbers as a reader sees them. One that is unbounded or undefined is said in words."""

import math
from collections.abc import Callable

from butfor.answers.interval import Interval
from butfor.answers.table import RATIO, Answer

UNDEFINED = "undefined"
UNBOUNDED = "unbounded"
MOST_CLAIMED = 10_000  # a one-sided ratio beyond this rests on the form of a model alone


def number(value: float | None, spec: str = ".3f") -> str:
    """`format(value, spec)` with a true minus sign, and none on a value that rounds to zero."""
    if value is None or math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return UNBOUNDED if value > 0 else f"{UNBOUNDED} below"
    text = format(value, spec)
    if text.startswith("-") and not any(digit in text for digit in "123456789"):
        return format(0.0, spec)
    return text.replace("-", "\N{MINUS SIGN}")


def count(value: float) -> str:
    return number(value, ",.0f")


def roughly(value: float) -> str:
    """Three digits of an amount that a model gave: 5,180,000, 633, 4.2."""
    if not math.isfinite(value) or abs(value) < 10:
        return readable(value)
    return count(float(f"{value:.3g}"))


def counted(value: int, noun: str) -> str:
    """1 row, 2,000 rows."""
    return f"{value:,} {noun}{'' if value == 1 else 's'}"


def percent(value: float | None, decimals: int = 1) -> str:
    return number(value, f",.{decimals}%")


def ratio(value: float | None) -> str:
    """Two decimals, or more where two would move the value onto 0, 1 or 2, which readers test."""
    if value is None or not math.isfinite(value):
        return number(value)
    if value >= 10:
        return "over 1,000,000" if value > 1e6 else number(value, ",.0f" if value >= 100 else ".1f")
    if 0 < value < 0.1:
        return "under 0.0001" if value < 1e-4 else number(value, ".2g")
    if 1e-12 < (excess := abs(value - 1)) < 0.05:
        return number(value, f".{_decimals(excess)}f").rstrip("0")
    for decimals in (2, 3, 4):
        if round(value, decimals) not in (1, 2):
            return number(value, f".{decimals}f")
    return number(value, ".2f")


def times(found: Interval, *, limits: bool = True) -> str:
    """A ratio with its interval. An unbounded one is told by its one limit."""
    estimate, lower, upper = found
    if math.isnan(lower + upper) or (lower == 0 and math.isinf(upper)):
        return "not determined"
    if math.isinf(upper):
        return f"at least {_outward(min(lower, MOST_CLAIMED), math.floor)} times"
    if lower == 0:
        return f"at most {_outward(max(upper, 1 / MOST_CLAIMED), math.ceil)} times"
    return bracketed(found, ratio, " times") if limits else f"{ratio(estimate)} times"


def stated(answer: Answer) -> str:
    """Any answer with its units and its interval, where no sentence is wanted."""
    if answer.units == RATIO:
        return times(answer.interval)
    units = answer.units if answer.units in ("", "%") else f" {answer.units}"
    return bracketed(answer.interval, lambda value: readable(value, int(abs(value) < 100)), units)


def _outward(limit: float, rounding: Callable[[float], int]) -> str:
    """Rounded so that it claims no more than was found."""
    if not 1e-4 <= limit <= 1e6:
        return ratio(limit)
    scale = 10 ** len(ratio(limit).partition(".")[2])
    return ratio(rounding(round(limit * scale, 6)) / scale)


def readable(value: float, decimals: int = 0) -> str:
    """So many decimals, or as many more as show two digits of a small value."""
    if math.isfinite(value) and abs(value) > 1e-12:
        decimals = max(decimals, _decimals(abs(value)))
    return number(value, f",.{decimals}f")


def readable_percent(value: float) -> str:
    """A whole percentage, unless it is under 1%."""
    return f"{readable(100 * value)}%" if abs(value) < 0.01 else percent(value, 0)


def _decimals(size: float) -> int:
    return 1 - math.floor(math.log10(size))


def span(lower: str, upper: str) -> str:
    """Two formatted limits. A dash between them would read as a minus sign."""
    return UNDEFINED if lower == upper == UNDEFINED else f"{lower} to {upper}"


def bracketed(found: Interval, write: Callable[[float], str], units: str = "") -> str:
    """In a sentence: 1.35 times (1.02 to 1.79)."""
    estimate, lower, upper = map(write, found)
    return f"{estimate}{units} ({span(lower, upper)})"


def in_cell(found: Interval, write: Callable[[float], str]) -> str:
    """In a table, whose cells have a smaller second line: the estimate above any limits."""
    estimate, lower, upper = map(write, found)
    return estimate if span(lower, upper) == UNDEFINED else f"{estimate}\n{span(lower, upper)}"


def as_cell(said: str) -> str:
    """What is `bracketed`, for a table."""
    return said.replace(" (", "\n").removesuffix(")")


def level(confidence: float) -> str:
    """95%, 97.5%."""
    return f"{confidence * 100:.10g}%"


def with_error(value: str, error: str) -> str:
    """A formatted value and its standard error, where it has one."""
    return (
        value
        if UNDEFINED in (value, error)
        else f"{value}\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}{error}"
    )


def points(difference: float) -> str:
    """A probability or a difference of two, times 100: two decimals, more if it is tiny."""
    if not math.isfinite(difference) or not 1e-9 < abs(difference) < 1e-3:
        return number(100 * difference, ".2f")
    return number(100 * difference, f".{-1 - math.floor(math.log10(abs(difference)))}f")


def share(probability: float) -> str:
    """A percentage that does not round a small risk to zero."""
    return f"{points(probability)}%" if math.isfinite(probability) else number(probability)
