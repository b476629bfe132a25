"""What a kind says on the first page, which must stand alone for a reader with no statistics."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from butfor.report.frequencies import Picture
from butfor.study.checks import deciding

FIRE_CITATION = (
    "Fire weather: Van Wagner and Pickett (1985) for Canada's indices, and Finkele et al. (2006) "
    "for Australia's."
)


@dataclass(frozen=True)
class Finding:
    """One question's answer. Under an unsupported verdict, `instead` takes its place."""

    subject: str
    """What tells it from the study's other findings, such as its world."""
    question: str
    verdict: str
    checks: pd.DataFrame
    """As `assess` gives them."""
    answer: str
    interval: str
    """A sentence, which goes on from the answer."""
    brief: str
    """The answer and its interval, for a table's cell."""
    picture: Picture | None
    plain: Mapping[str, str] = field(default_factory=dict)
    """By check, its objection in words for a reader with no statistics."""
    claim: str = "The answer"
    """What it is that a good verdict supports, where that could be mistaken."""
    instead: str = "This study cannot say: its checks do not support any number."

    @property
    def is_withheld(self) -> bool:
        return self.verdict == "unsupported"

    @property
    def objections(self) -> pd.DataFrame:
        return self.checks[self.checks["status"].isin(["caution", "unsupported"])]

    @property
    def reasons(self) -> dict[str, str]:
        """By check, those that decide the verdict. Checks that say the same give one."""
        rows = deciding(self.checks)[["check", "reason"]].to_numpy()[::-1]
        said = {self.plain.get(check, reason): check for check, reason in rows}
        return {check: reason for reason, check in reversed(said.items())}


@dataclass(frozen=True)
class Step:
    """One link of the chain from a cause to a harm."""

    title: str
    finding: str
    evidence: str
    doubt: float
    """Its share of the doubt about the last link's number."""


@dataclass(frozen=True)
class Opening:
    kind: str
    findings: list[Finding]
    """The first is told in full, whatever its verdict. The others share a table."""
    data: str
    """What the answer rests on, and what was left out."""
    limits: list[str]
    """What the result does not show."""
    citations: Mapping[str, list[str]]
    """By subject, but for the data's, which the study gives."""
    warnings: list[str] = field(default_factory=list)
    chain: list[Step] = field(default_factory=list)
    """It takes the place of the first finding's picture."""
