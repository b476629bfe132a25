"""All that a heat-wave study finds."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from butfor.answers.table import Answer, Answers
from butfor.kinds.precursors.classifier import Classifier, Replicated
from butfor.kinds.precursors.crossover import Crossover
from butfor.kinds.precursors.gains import Gains
from butfor.kinds.precursors.ideal_types import IdealTypes
from butfor.kinds.precursors.panel import Panel
from butfor.kinds.precursors.placebo import Placebo
from butfor.kinds.precursors.rule import HeatWaves
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.kinds.precursors.unseen_years import Forecasts
from butfor.study.checks import reasons


class Verdict(NamedTuple):
    word: str
    reason: str
    years: int
    """The unseen ones, which the rest is of."""
    heat_waves: int
    skilful_leads: list[int]


@dataclass(frozen=True)
class HeatwaveFindings:
    settings: HeatwaveSettings
    panel: Panel
    waves: HeatWaves
    crossover: Crossover
    gains: Gains
    ideal_types: IdealTypes
    classifier: Classifier
    replicated: Replicated
    placebo: Placebo
    forecasts: Forecasts
    skill: pd.DataFrame
    checks: pd.DataFrame
    answers: Answers

    @property
    def gain(self) -> Answer:
        """Over the hardest baseline, at the design's lead."""
        return self.answers.headlines[""]

    @property
    def gains_by_lead(self) -> dict[int, Answer]:
        parts = {
            n: self.answers.get("skill", part=f"lead_{n}") for n in self.skill["lead"].unique()
        }
        return {int(lead): gain or self.gain for lead, gain in parts.items()}

    @property
    def verdict(self) -> Verdict:
        return Verdict(
            word=self.gain.verdict,
            reason=" ".join(reasons(self.checks) or self.checks["reason"][:1]),
            years=self.forecasts.cases["year"].nunique() if len(self.skill) else 0,
            heat_waves=int(self.checks.set_index("check").at["heat_waves", "value"]),
            skilful_leads=[n for n, gain in self.gains_by_lead.items() if gain.interval.lower > 0],
        )
