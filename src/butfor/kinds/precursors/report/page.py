"""report.html: one file, with its figures inside."""

from calendar import month_name
from dataclasses import replace
from typing import Any

import pandas as pd

from butfor.kinds.precursors.findings import HeatwaveFindings
from butfor.kinds.precursors.unseen_years import FEWEST_YEARS
from butfor.report.numbers import counted, number, readable_percent
from butfor.report.opening import Finding, Opening
from butfor.skill.report import HELPERS, finding_of

METHODS = (
    "The crossover analysis follows Berk and Braverman (2024), Algorithmic Forecasting of Extreme "
    "Heat Waves, arXiv:2409.18305. The tests on ordinary dates and on unseen years are not in that "
    "paper."
)
SYNTHETIC = "Synthetic data. Nothing here describes a real place or a real heat wave."


def context_of(findings: HeatwaveFindings) -> dict[str, Any]:
    study, crossover = findings.settings.study, findings.crossover
    values = pd.concat([crossover.scores["gain"], crossover.predictors], axis=1)
    return dict(
        title=study.labelled_title,
        design=study.design,
        unseen=findings.verdict,
        fewest_years=FEWEST_YEARS,
        months=[month_name[month] for month in study.hot_season.months],
        gaps=values.isna().groupby("condition", sort=False).sum().T.reset_index(drop=True),
        reading=_reading,
        **HELPERS,
    )


def opening_of(findings: HeatwaveFindings) -> Opening:
    study, found, variables = findings.settings.study, findings.verdict, findings.panel.variables
    tested = (
        f"The forecasts were tested on {counted(found.years, 'year')} that they had not seen, "
        f"with {counted(found.heat_waves, 'heat wave')}. Here a heat wave is a run of "
        f"{counted(study.design.days, 'day')} among the season's hottest "
        f"{100 - study.percentile:g}%."
    )
    copies = len(findings.panel.copies)
    return Opening(
        kind="Heat-wave report",
        findings=[_finding(findings)],
        data=f"The data are daily values at {counted(findings.panel.places, 'place')}, of which "
        f"{readable_percent(variables['missing'].sum() / variables['cells'].sum())} are missing. "
        f"{counted(copies, 'place') if copies else 'No place'} had to be left out for repeating "
        f"another. {tested if found.years else ''}",
        limits=[
            "It does not show what causes heat waves, nor whether warming changed them.",
            "It is no comparison with a weather service's forecasts, only with simple rules.",
            "Telling one heat wave from ordinary days is no forecast: the date can give it away.",
        ],
        citations={"Methods": [METHODS]},
        warnings=[SYNTHETIC] if study.is_synthetic else [],
    )


def _finding(findings: HeatwaveFindings) -> Finding:
    design = findings.settings.study.design
    finding = finding_of(
        findings.gain,
        findings.checks,
        findings.settings.confidence,
        subject="",
        question=f"Can heat waves like that of {design.ends:%B %Y} be forecast "
        f"{counted(design.lead, 'day')} ahead?",
        measure="In years that it never saw, it cuts the error of that rule by {} in 100",
        plain={"skill": "It is not shown to beat every simple rule."},
    )
    if findings.checks["status"].iloc[0] != "not assessed":
        return finding
    return replace(
        finding,
        answer="No skill in forecasting is shown, but the days before this heat wave stand out.",
        interval="One event gives no interval.",
        instead="No skill is shown: there are too few heat waves to test a forecast on.",
    )


def _reading(value: float) -> str:
    """Predictors range from 0.01 g/kg to 90,000 m2/s2."""
    return number(value, ",.0f" if abs(value) >= 10_000 else ",.1f" if abs(value) >= 100 else ".3g")
