"""All that a heat-wave study finds, and the whole analysis in one call."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from butfor.kinds.precursors.classifier import Classifier, classify
from butfor.kinds.precursors.crossover import Crossover, make_crossover
from butfor.kinds.precursors.gains import Gains, fit_gains
from butfor.kinds.precursors.ideal_types import IdealTypes, find_ideal_types
from butfor.kinds.precursors.panel import Panel, first_panel, second_panel
from butfor.kinds.precursors.placebo import Placebo, run_placebo
from butfor.kinds.precursors.replication import Replicated, replicate
from butfor.kinds.precursors.rule import HeatWaves, find_heat_waves
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.kinds.precursors.skill import score_forecasts
from butfor.kinds.precursors.unseen_years import Forecasts, forecast_unseen_years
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


def analyse_panel(
    table: pd.DataFrame, settings: HeatwaveSettings, *, second_table: pd.DataFrame | None = None
) -> HeatwaveFindings:
    """From a long table of place, date and variables. `second_table` is the replication's own."""
    panel = first_panel(table, settings)
    second = second_panel(second_table, panel, settings)
    waves = find_heat_waves(panel, settings)
    crossover = make_crossover(panel, waves, settings)
    ideal_types = find_ideal_types(panel, crossover, settings)
    forecasts = forecast_unseen_years(panel, settings)
    return HeatwaveFindings(
        settings=settings,
        panel=panel,
        waves=waves,
        crossover=crossover,
        gains=fit_gains(crossover, settings),
        ideal_types=ideal_types,
        classifier=classify(panel, ideal_types, settings),
        replicated=replicate(panel, second, ideal_types, settings),
        placebo=run_placebo(panel, waves, ideal_types, settings),
        forecasts=forecasts,
        skill=score_forecasts(forecasts, settings),
    )
