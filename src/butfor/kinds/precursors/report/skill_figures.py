"""Does it forecast? Skill against lead, and the real error among the placebos'."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from butfor.kinds.precursors.findings import HeatwaveFindings
from butfor.kinds.precursors.unseen_years import BASELINES, FEWEST_YEARS, FORECAST
from butfor.report.drawing import NARROW, key, legend, notice, panels
from butfor.report.names import GREY, PALE, VERMILION
from butfor.skill.figures import skill_by_lead


def skill(findings: HeatwaveFindings) -> Figure:
    if findings.skill.empty:
        return notice(f"Not tested. It takes `leads` and {FEWEST_YEARS} years of the season.")
    shown = findings.skill.query("against == 'climatology'")
    shown = shown[shown["forecaster"].isin([FORECAST, *BASELINES])]
    gains = [{"lead": n, **gain.interval._asdict()} for n, gain in findings.gains_by_lead.items()]
    scores = shown.rename(columns={"forecaster": "model", "skill": "estimate"})
    return skill_by_lead(scores, pd.DataFrame(gains), "Brier skill over climatology")


def placebo(findings: HeatwaveFindings) -> Figure:
    errors, ranks = findings.placebo.errors, findings.placebo.ranks
    if errors.empty:
        return notice("No placebo was run: none was asked for, or no other date has the data.")
    titles = [f"With {used} predictors" for used in ranks["predictors"]]
    figure, grid = panels(titles, height=1.6, columns=1, width=NARROW, sharey=True)
    largest = max(errors["error_rate"].max(), ranks["error_rate"].max(), 0.1)
    for axes, real in zip(grid, ranks.itertuples(), strict=True):
        rates = errors.loc[errors["predictors"] == real.predictors, "error_rate"]
        axes.hist(rates, 15, range=(0, largest), color=PALE, edgecolor=GREY, linewidth=0.5)
        axes.axvline(real.error_rate, color=VERMILION, linewidth=2)
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.set_xlabel("Out-of-bag error")
        axes.set_ylabel("Dates")
    keys = {
        "The real heat wave": key(VERMILION, marker="", linestyle="-", linewidth=2),
        "Dates without a heat wave": Patch(facecolor=PALE, edgecolor=GREY),
    }
    legend(figure, keys)
    return figure
