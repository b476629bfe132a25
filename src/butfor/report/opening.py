"""What a kind says on the first page, which must stand alone for a reader with no statistics."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from butfor.report.frequencies import Picture

FIRE_CITATION = (
    "Fire weather: Van Wagner and Pickett (1985) for Canada's indices, and Finkele et al. (2006) "
    "for Australia's."
)


@dataclass(frozen=True)
class Finding:
    """One question's answer. Under an unsupported verdict the page shows nothing past `reasons`."""

    subject: str
    """What tells it from the study's other findings, such as its world."""
    question: str
    verdict: str
    reasons: list[str]
    answer: str
    interval: str
    """A sentence, which goes on from the answer."""
    brief: str
    """The answer and its interval, for a table's cell."""
    picture: Picture | None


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
