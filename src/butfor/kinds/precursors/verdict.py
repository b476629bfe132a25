"""Does it forecast? The within-event error has no say, except through its rank among placebos."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from butfor.answers.interval import Interval
from butfor.answers.table import Answer, Answers
from butfor.kinds.precursors.placebo import Placebo
from butfor.kinds.precursors.rule import episodes_of
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.kinds.precursors.unseen_years import BASELINES, FORECAST, Forecasts
from butfor.skill.report import skill_check
from butfor.skill.scores import Resamples, hardest_first
from butfor.study.checks import Check, Ruling, assess, worst

FEWEST_HEAT_WAVES = 10
PLACEBO_LEVEL = 0.05

CHECKS = {
    "heat_waves": Check(
        title="Heat waves in unseen years",
        caution=FEWEST_HEAT_WAVES,
        unsupported=-np.inf,
        number=".0f",
        finding="The forecast was tested on {} heat waves.",
        consequence=f"It takes {FEWEST_HEAT_WAVES} to be sure.",
    ),
}
UNDECIDED = "Too few heat waves in unseen years to decide."
COLUMNS = ["lead", "forecaster", "against", "skill", "lower", "upper"]


def judge(
    forecasts: Forecasts, placebo: Placebo, settings: HeatwaveSettings
) -> tuple[pd.DataFrame, pd.DataFrame, Answers]:
    """Every forecaster's skill, the checks, and the forecast's own skill as answers."""
    design, (table, by_lead) = settings.study.design, score_forecasts(forecasts, settings)
    untested = Answer("skill", Interval(), units="", outcome="", verdict="")
    gain, *others = by_lead.pop(design.lead, [untested])
    checks = decide(gain, heat_waves_in(forecasts, settings), placebo.p_value)
    answers = [replace(gain, is_headline=True), *others]
    answers += [replace(each, part=f"lead_{n}") for n, gains in by_lead.items() for each in gains]
    named = partial(replace, outcome="a heat wave", verdict=worst(checks["status"]))
    return table, checks, Answers(map(named, answers))


def score_forecasts(
    forecasts: Forecasts, settings: HeatwaveSettings
) -> tuple[pd.DataFrame, dict[int, list[Answer]]]:
    """Brier skill against each baseline. A summer shares its weather, so years are resampled."""
    rows, by_lead = [], {}
    for lead, cases in forecasts.cases.groupby("lead") if len(forecasts.cases) else []:
        events, years = cases["is_heat_wave"].to_numpy(), cases["year"].to_numpy()
        resamples, own = Resamples(events, years, settings.confidence, settings.seed), []
        for name in [FORECAST, *settings.learners, *BASELINES]:
            for against in (baseline for baseline in BASELINES if baseline != name):
                saved = resamples.brier_skill(cases[name].to_numpy(), cases[against].to_numpy())
                answer = replace(resamples.answer("skill", saved), basis=against)
                rows.append((lead, name, against, *answer.interval))
                own += [answer] if name == FORECAST else []
        by_lead[lead] = hardest_first(own)
    return pd.DataFrame(rows, columns=COLUMNS), by_lead


def heat_waves_in(forecasts: Forecasts, settings: HeatwaveSettings) -> int:
    """Those in the unseen years, each by the threshold of its own training years."""
    if forecasts.cases.empty:
        return 0
    design, cases = settings.study.design, forecasts.cases.set_index("starts").sort_index()
    hot = cases["is_heat_wave"][cases["is_heat_wave"] & (cases["lead"] == design.lead)]
    return len(episodes_of(hot, days=design.days))


def decide(gain: Answer, heat_waves: int, p_value: float) -> pd.DataFrame:
    """Unseen years decide where they hold enough heat waves, or show skill. Else the placebo."""
    skill = skill_check(gain, "Brier skill", if_unsure="unsupported")
    value, limits = "" if np.isnan(p_value) else f"{p_value:.2f}", "unsupported above 0.05"
    placebo = partial(Ruling, "placebo", "The event's p-value among ordinary dates", value, limits)
    if heat_waves >= FEWEST_HEAT_WAVES or skill.status == "supported":
        ruling = placebo("not assessed", "The unseen years decide.")
    else:
        skill = replace(skill, status="not assessed", value_text="", reason=UNDECIDED)
        ruling = placebo("unsupported", "The event is not shown to differ from ordinary dates.")
        if p_value <= PLACEBO_LEVEL:
            ruling = placebo("supported", "The event stands out from ordinary dates.")
    return assess(
        {}, CHECKS, [skill, CHECKS["heat_waves"].ruling("heat_waves", heat_waves), ruling]
    )
