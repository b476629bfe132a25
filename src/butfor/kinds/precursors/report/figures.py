"""The two tests of skill, and then the paper's figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from butfor.kinds.precursors.design import REAL
from butfor.kinds.precursors.findings import HeatwaveFindings
from butfor.kinds.precursors.unseen_years import BASELINES, FEWEST_YEARS, FORECAST
from butfor.report.drawing import NARROW, key, legend, new_figure, notice, panels, wrapped
from butfor.report.names import BLUE, GREY, INK, PALE, VERMILION
from butfor.skill.figures import skill_by_lead

MOST_IMPORTANT = 5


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


def timeline(findings: HeatwaveFindings) -> Figure:
    """In days of the calendar, so that heat waves shifted by years lie above one another."""
    design = findings.settings.study.design
    figure = new_figure(1.1 + 0.5 * len(design.periods))
    axes = figure.subplots()
    shifts = [0, *(shift.days for shift in design.faux.values())]
    for row, (start, (name, period)) in enumerate(zip(shifts, design.periods.items(), strict=True)):
        colour = VERMILION if name == REAL else BLUE
        axes.hlines(row, start - period.lead, start, color=GREY, linewidth=0.8, zorder=0)
        axes.barh(row, period.pre_days, 0.3, start - period.pre_days - 0.5, color=PALE)
        axes.barh(row, period.days, 0.3, start - 0.5, color=colour)
        axes.plot(start - period.lead, row, "D", color=INK)
        dates = {
            f"{period.predictor_day:%d %b}": start - period.lead,
            f"{period.starts:%d %b} to {period.ends:%d %b %Y}": start + (period.days - 1) / 2,
        }
        for text, day in dates.items():
            axes.text(day, row - 0.22, text, ha="center", size=7.5)
    axes.set_yticks(range(len(shifts)), [wrapped(name, 20) for name in design.periods])
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.use_sticky_edges = False
    axes.margins(x=0.1)
    axes.set(ylim=(len(shifts) - 0.6, -0.6))
    axes.set_xlabel("Days from the calendar day on which the real heat wave starts")
    keys = {
        "Predictors": key(INK, marker="D"),
        "Pre-test": Patch(color=PALE),
        "Real post-test": Patch(color=VERMILION),
        "Faux post-test": Patch(color=BLUE),
    }
    legend(figure, keys)
    return figure


def gains(findings: HeatwaveFindings) -> Figure:
    scores, faux = findings.crossover.scores["gain"].dropna(), findings.settings.study.design.faux
    figure, grid = panels([f"Against {name}" for name in faux], height=2.1, sharey=True)
    edges = np.histogram_bin_edges(scores, 20).tolist()
    for axes, name in zip(grid, faux, strict=True):
        axes.hist(scores[name], edges, color=BLUE, alpha=0.55)
        axes.hist(scores[REAL], edges, color=VERMILION, alpha=0.55)
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.set_xlabel("Gain score (°C)")
    grid[0].set_ylabel("Places")
    colours = {"Real": VERMILION, "Faux": BLUE}
    legend(figure, {label: Patch(color=colour, alpha=0.55) for label, colour in colours.items()})
    return figure


def importance(findings: HeatwaveFindings) -> Figure:
    conditions = findings.gains.importance.groupby("condition", sort=False)
    figure, grid = panels([name for name, _ in conditions], height=1.7, columns=2)
    for axes, (name, rows) in zip(grid, conditions, strict=True):
        top = rows.groupby("predictor")["increase"].mean().nlargest(MOST_IMPORTANT)[::-1]
        colour = VERMILION if name == REAL else BLUE
        axes.barh(range(len(top)), top, 0.6, color=colour, alpha=0.3)
        for position, predictor in enumerate(top.index):
            seeds = rows.loc[rows["predictor"] == predictor, "increase"]
            axes.plot(seeds, [position] * len(seeds), "o", color=colour, markersize=3)
        axes.set_yticks(range(len(top)), [wrapped(predictor, 24) for predictor in top.index])
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.set_xlabel("Growth of squared error (°C²)")
    return figure


def ideal_types(findings: HeatwaveFindings) -> Figure:
    table = findings.ideal_types.differences.sort_values("gap", ascending=False)
    figure = new_figure(1.0 + 0.27 * len(table))
    axes, solutions = figure.subplots(), findings.ideal_types.solutions
    for position, row in enumerate(table.itertuples()):
        own = solutions[solutions["predictor"] == row.predictor]
        real = own["condition"] == REAL
        shares = (own["value"] - row.lowest) / (row.highest - row.lowest)
        heights = position + np.where(real, -0.13, 0.13)
        axes.scatter(shares, heights, s=16, c=np.where(real, VERMILION, BLUE).tolist(), alpha=0.7)
        if row.selected:
            axes.axhspan(position - 0.42, position + 0.42, color=PALE, alpha=0.5, zorder=0, lw=0)
    axes.set_yticks(range(len(table)), [wrapped(name, 30) for name in table["predictor"]])
    axes.set_xticks([0, 0.5, 1], ["lowest", "", "highest"])
    axes.set(xlim=(-0.03, 1.03), ylim=(len(table) - 0.5, -0.5), xlabel="Observed range")
    selected = Patch(color=PALE, alpha=0.5)
    legend(figure, {"Real": key(VERMILION), "Faux": key(BLUE), "Selected": selected})
    return figure


def dependence(findings: HeatwaveFindings) -> Figure:
    selected = findings.ideal_types.selected
    figure, grid = panels(selected, height=2.0, sharey=True)
    events = {"This heat wave": (findings.classifier.dependence, VERMILION)}
    if len(findings.replicated.dependence):
        events["Replication"] = (findings.replicated.dependence, GREY)
    for axes, name in zip(grid, selected, strict=True):
        for curves, colour in events.values():
            curve = curves[curves["predictor"] == name]
            axes.plot(curve["value"], curve["probability"], "o", color=colour, markersize=1.8)
            axes.plot(curve["value"], curve["smoothed"], color=colour)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.set_ylim(-0.03, 1.03)
    grid[0].set_ylabel("Share of votes for real")
    legend(figure, {label: key(colour, linestyle="-") for label, (_, colour) in events.items()})
    return figure
