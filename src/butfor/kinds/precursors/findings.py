"""All that a heat-wave study finds."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from butfor.kinds.precursors.classifier import Classifier
from butfor.kinds.precursors.crossover import Crossover
from butfor.kinds.precursors.gains import Gains
from butfor.kinds.precursors.ideal_types import IdealTypes
from butfor.kinds.precursors.panel import Panel
from butfor.kinds.precursors.placebo import Placebo
from butfor.kinds.precursors.replication import Replicated
from butfor.kinds.precursors.rule import HeatWaves
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.kinds.precursors.unseen_years import Forecasts
from butfor.kinds.precursors.verdict import Verdict, judge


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

    @cached_property
    def verdict(self) -> Verdict:
        return judge(self.placebo, self.forecasts, self.skill, self.settings)
