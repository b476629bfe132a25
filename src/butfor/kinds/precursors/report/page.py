"""report.html: one file, with its figures inside."""

from calendar import month_name

import pandas as pd

from butfor.answers.interval import Interval
from butfor.kinds.precursors import verdict
from butfor.kinds.precursors.findings import HeatwaveFindings
from butfor.kinds.precursors.report import exhibits
from butfor.kinds.precursors.unseen_years import FORECAST
from butfor.report.frequencies import Frequencies, Picture
from butfor.report.numbers import counted, level, percent, span
from butfor.report.opening import Finding, Opening
from butfor.report.pages import Pages, render
from butfor.report.provenance import Provenance
from butfor.study.checks import Ruling

RULES = {
    "climatology": "the time of year",
    "trend": "the year and its season",
    "persistence": "the date and the latest temperatures",
}
METHODS = (
    "The crossover analysis follows Berk and Braverman (2024), Algorithmic Forecasting of Extreme "
    "Heat Waves, arXiv:2409.18305. The tests on ordinary dates and on unseen years are not in that "
    "paper."
)
SYNTHETIC = "Synthetic data. Nothing here describes a real place or a real heat wave."


def render_page(findings: HeatwaveFindings, provenance: Provenance, **figures: bytes) -> Pages:
    study = findings.settings.study
    return render(
        __package__,
        opening_of(findings),
        findings,
        provenance,
        figures,
        title=study.labelled_title,
        design=study.design,
        verdict=findings.verdict,
        months=", ".join(month_name[month] for month in study.hot_season.months),
        exhibits=exhibits,
        rules=verdict,
    )


def opening_of(findings: HeatwaveFindings) -> Opening:
    study, found, variables = findings.settings.study, findings.verdict, findings.panel.variables
    tested = (
        f"The forecasts were tested on {counted(found.years, 'year')} that they had not seen, with "
        f"{counted(found.heat_waves, 'heat wave')}. Here a heat wave is a run of "
        f"{counted(study.design.days, 'day')} among the season's hottest "
        f"{100 - study.percentile:g}%."
    )
    copies = len(findings.panel.copies)
    return Opening(
        kind="Heat-wave report",
        findings=[_finding(findings)],
        data=f"The data are daily values at {counted(findings.panel.places, 'place')}, of which "
        f"{percent(variables['missing'].sum() / variables['cells'].sum())} are missing. "
        f"{counted(copies, 'place') if copies else 'No place'} had to be left out for repeating "
        f"another. {tested * bool(found.years)}",
        limits=[
            "It does not show what causes heat waves, nor whether warming changed them.",
            "It is no comparison with a weather service's forecasts, only with simple rules.",
            "Later pages tell one heat wave's days from ordinary ones with few mistakes. That is "
            "no forecast, since a model can do it by recognising the date.",
        ],
        citations={"Methods": [METHODS]},
        warnings=[SYNTHETIC] * study.is_synthetic,
    )


def _finding(findings: HeatwaveFindings) -> Finding:
    """It is told against the baseline that the forecast is least sure to beat."""
    found, design = findings.verdict, findings.settings.study.design
    real, skill = design.periods["real"], findings.skill
    answer = "No skill in forecasting is shown, but the days before this heat wave stand out."
    interval, picture = "One event gives no interval.", None
    if design.lead in found.skilful_leads:
        own = skill[(skill["lead"] == design.lead) & (skill["forecaster"] == FORECAST)]
        against, *saved = own.loc[own["lower"].idxmin(), ["against", "skill", "lower", "upper"]]
        rule, (estimate, lower, upper) = f"a simple rule that knows {RULES[against]}", saved
        answer = f"Yes. The forecast's error is {percent(estimate)} smaller than that of {rule}."
        limits = span(percent(lower), percent(upper))
        interval = f"The {level(findings.settings.confidence)} interval runs from {limits}."
        left = Interval(*(1000 * (1 - share) for share in (estimate, upper, lower)))
        counts = Frequencies(1000, 1000, left, differ=True)
        title, note = (
            "Error made, where the rule makes 1,000 points of it",
            "Error is the squared gap between the chance that was given and what happened.",
        )
        picture = Picture(counts, title, f"by {rule}", "by the forecast", note)
    if found.heat_waves < verdict.FEWEST_HEAT_WAVES:
        reasons = [f"It takes a test on {verdict.FEWEST_HEAT_WAVES} or more heat waves to be sure."]
    else:
        reasons = ["The forecasts are not shown to beat every simple rule."] * (not picture)
    return Finding(
        subject="",
        question=f"Can heat waves like that of {real.starts.date()} to {real.ends.date()} be "
        f"forecast {counted(design.lead, 'day')} ahead?",
        verdict=found.word,
        checks=pd.DataFrame([vars(Ruling("skill", "Skill", "", "", found.word, found.reason))]),
        plain=dict(zip(["skill"], reasons, strict=False)),
        answer=answer,
        interval=interval,
        brief="",
        picture=picture,
    )
