"""A check sets a value against two limits. A verdict is the worst status among some checks."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

# A value, or the reason why the check does not apply. A value of NaN does not pass.
Measure = float | str

Status = Literal["supported", "caution", "unsupported", "not assessed"]


@dataclass(frozen=True)
class Check:
    title: str
    caution: float
    unsupported: float
    """Beyond `caution`: below it where more is better, above it where less is."""
    number: str
    """How to write the value and the limits."""
    finding: str
    """A sentence about the value."""
    consequence: str
    """A sentence on why a value past a limit matters."""

    @property
    def more_is_better(self) -> bool:
        return self.unsupported < self.caution

    def status(self, value: float) -> Status:
        if np.isnan(value):
            return "caution"
        sign = -1 if self.more_is_better else 1
        if sign * value > sign * self.unsupported:
            return "unsupported"
        return "caution" if sign * value > sign * self.caution else "supported"

    def limits(self) -> str:
        side = "below" if self.more_is_better else "above"
        caution, unsupported = (
            format(limit, self.number) for limit in (self.caution, self.unsupported)
        )
        if np.isinf(self.unsupported):
            return f"caution {side} {caution}"
        return f"caution {side} {caution}, unsupported {side} {unsupported}"

    def reason(self, value: float) -> str:
        if np.isnan(value):
            return f"The check '{self.title}' gave no value, so it is not passed."
        finding = self.finding.format(format(value, self.number))
        return finding if self.status(value) == "supported" else f"{finding} {self.consequence}"


@dataclass(frozen=True)
class Ruling:
    """A check that is a matter of yes or no."""

    check: str
    title: str
    value_text: str
    limits: str
    status: Status
    reason: str


def assess(
    measures: Mapping[str, Measure], checks: Mapping[str, Check]
) -> Iterator[dict[str, Measure]]:
    for name, found in measures.items():
        check = checks[name]
        value = np.nan if isinstance(found, str) else float(found)
        yield {
            "check": name,
            "title": check.title,
            "value": value,
            "value_text": "" if np.isnan(value) else format(value, check.number),
            "caution_limit": check.caution,
            "unsupported_limit": check.unsupported,
            "limits": check.limits(),
            "status": "not assessed" if isinstance(found, str) else check.status(value),
            "reason": found if isinstance(found, str) else check.reason(value),
        }


def worst(statuses: Iterable[str]) -> str:
    found = set(statuses)
    return next((status for status in ("unsupported", "caution") if status in found), "supported")


def deciding(checks: pd.DataFrame) -> pd.DataFrame:
    """The checks that keep a verdict from being better."""
    return checks[checks["status"].eq(worst(checks["status"])) & checks["status"].ne("supported")]


def reasons(checks: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys(deciding(checks)["reason"]))


def gravest_first(checks: pd.DataFrame) -> pd.DataFrame:
    order = ["unsupported", "caution", "not assessed", "supported"]
    return checks.sort_values("status", key=lambda status: status.map(order.index), kind="stable")
