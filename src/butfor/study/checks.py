"""A check sets a value against two limits. A verdict is the worst status among some checks."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

# A value, or the reason why the check does not apply. A value of NaN does not pass.
Measure = float | str

Status = Literal["supported", "caution", "unsupported", "not assessed"]


@dataclass(frozen=True)
class Ruling:
    """What one check found. One that is a matter of yes or no has no numbers."""

    check: str
    title: str
    value: float = field(default=np.nan, kw_only=True)
    value_text: str
    caution_limit: float = field(default=np.nan, kw_only=True)
    unsupported_limit: float = field(default=np.nan, kw_only=True)
    limits: str
    status: Status
    reason: str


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

    def ruling(self, name: str, found: Measure) -> Ruling:
        value = np.nan if isinstance(found, str) else float(found)
        text, status = "" if np.isnan(value) else format(value, self.number), self.status(value)
        if isinstance(found, str):
            status, reason = "not assessed", found
        elif not text:
            reason = f"The check '{self.title}' gave no value, so it is not passed."
        else:
            reason = self.finding.format(text)
            reason += "" if status == "supported" else f" {self.consequence}"
        limits = {"caution_limit": self.caution, "unsupported_limit": self.unsupported}
        return Ruling(name, self.title, text, self.limits(), status, reason, value=value, **limits)


def assess(
    measures: Mapping[str, Measure], checks: Mapping[str, Check], rulings: Iterable[Ruling] = ()
) -> pd.DataFrame:
    """The table of checks: each measure against its limits, and then the `rulings`."""
    measured = [checks[name].ruling(name, found) for name, found in measures.items()]
    return pd.DataFrame([*measured, *rulings])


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
