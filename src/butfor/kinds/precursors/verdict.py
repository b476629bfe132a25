"""Does it forecast? The within-event error has no say, except through its rank among placebos."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from butfor.kinds.precursors.placebo import Placebo
from butfor.kinds.precursors.rule import episodes_of
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.kinds.precursors.skill import skilful_leads
from butfor.kinds.precursors.unseen_years import FEWEST_YEARS, Forecasts

FEWEST_HEAT_WAVES = 10
PLACEBO_LEVEL = 0.05
FEWEST_PLACEBOS = round(1 / PLACEBO_LEVEL) - 1

Word = Literal["supported", "caution", "unsupported"]


@dataclass(frozen=True)
class Verdict:
    word: Word
    reason: str
    years: int
    heat_waves: int
    """Those in the unseen years, each by the threshold of its own training years."""
    skilful_leads: list[int]


def judge(
    placebo: Placebo, forecasts: Forecasts, skill: pd.DataFrame, settings: HeatwaveSettings
) -> Verdict:
    design, leads = settings.study.design, skilful_leads(skill)
    years = heat_waves = 0
    if len(forecasts.cases):
        cases = forecasts.cases[forecasts.cases["lead"] == design.lead].set_index("starts")
        hot = cases.loc[cases["is_heat_wave"], "is_heat_wave"].sort_index()
        years, heat_waves = cases["year"].nunique(), len(episodes_of(hot, days=design.days))
    word, reason = decide(
        lead=design.lead,
        years=years,
        heat_waves=heat_waves,
        has_skill=design.lead in leads,
        p_value=placebo.p_value,
    )
    return Verdict(word, reason, years, heat_waves, leads)


def decide(
    *, lead: int, years: int, heat_waves: int, has_skill: bool, p_value: float
) -> tuple[Word, str]:
    """Unseen years decide where they hold enough heat waves. Otherwise `caution` is the best."""
    tested = f"On {years} unseen years with {heat_waves} heat waves, {lead}-day forecasts"
    baselines = "climatology, its trend and persistence"
    if heat_waves >= FEWEST_HEAT_WAVES:
        if has_skill:
            return "supported", f"{tested} beat {baselines}."
        return "unsupported", f"{tested} are not shown to beat all of {baselines}."
    if has_skill:
        return "caution", f"{tested} beat {baselines}, but it takes {FEWEST_HEAT_WAVES} to be sure."
    lacking = (
        f"There is no test on {FEWEST_YEARS} or more unseen years with {FEWEST_HEAT_WAVES} or "
        "more heat waves"
    )
    if p_value <= PLACEBO_LEVEL:
        return (
            "caution",
            f"{lacking}. The event stands out from ordinary dates, but it is one event.",
        )
    return "unsupported", f"{lacking}, and the event is not shown to differ from ordinary dates."
