"""The figures of a study of deaths."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from butfor.answers.interval import Interval
from butfor.frames import where
from butfor.kinds.deaths.burden import SIDES
from butfor.kinds.deaths.findings import DeathsFindings
from butfor.kinds.deaths.report.opening import cause
from butfor.report.drawing import NARROW, new_figure, notice, panels, wrapped
from butfor.report.forest import forest, rows
from butfor.report.marks import amount_axis
from butfor.report.names import BLUE, GREY, INK, PALE, VERMILION
from butfor.report.words import capital, degrees

COLOURS = {"heat": VERMILION, "cold": BLUE}
NOT_FITTED = "This study fits no model of its own: its curves are published ones."


def curve(findings: DeathsFindings) -> Figure:
    """That of the place with the most deaths, in front of the others'."""
    curves, units = findings.diagnostics.curves, degrees(findings.settings.study.reading.units)
    largest = findings.accounts.places.set_index("place")["deaths"].idxmax()
    figure = new_figure(2.6, NARROW)
    axes, own = figure.subplots(), curves[curves["place"] == largest]
    for _, other in curves[curves["place"] != largest].groupby("place"):
        axes.plot(other["temperature"], other["relative_risk"], color=PALE, linewidth=0.5, zorder=0)
    minimum = (own["relative_risk"] - 1).abs().idxmin()
    _band(axes, own.loc[:minimum], "temperature", "cold")
    _band(axes, own.loc[minimum:], "temperature", "heat")
    name = findings.place_names[largest]
    top = min(own["upper"].max(), 2 * own["relative_risk"].max())
    axes.set(xlabel=f"Temperature ({units})", ylabel="Risk, times the least")
    axes.set(ylim=(max(0.5, 0.95 * own["lower"].min()), 1.05 * top), title=wrapped(name, 40))
    return figure


def specification_curve(findings: DeathsFindings) -> Figure:
    lead = next(iter(findings.answers.headlines.values()))
    if lead.withheld or findings.settings.study.curves:
        return notice("The answer is withheld." if lead.withheld else NOT_FITTED)
    own = where(findings.answers.frame(), quantity=lead.quantity, world=lead.world, part=lead.part)
    labels, colours = own["basis"].replace("", "The answer"), np.where(own["basis"], GREY, INK)
    drawn = rows(own, list(Interval._fields), labels, panel="", colour=colours)
    what = f"{capital(findings.settings.study.side)} {lead.units}"
    label = wrapped(f"{what} due to {cause(findings, lead.world)}", 50)
    return forest({"": ""}, [drawn], label, frame=amount_axis, spacing=1.3, width=NARROW)


def lags(findings: DeathsFindings) -> Figure:
    if (table := findings.diagnostics.lags).empty:
        return notice(NOT_FITTED)
    titles = [f"After great {side}" for side in SIDES]
    figure, grid = panels(titles, height=1.7, width=NARROW, sharey=True)
    for axes, side in zip(grid, SIDES, strict=True):
        _band(axes, table[table["side"] == side], "lag", side)
        axes.set_xlabel("Days after")
    grid[0].set_ylabel("Risk so far, times")
    return figure


def years(findings: DeathsFindings) -> Figure:
    if (table := findings.diagnostics.years).empty:
        return notice(NOT_FITTED)
    # A mild year says next to nothing, and its interval would flatten the rest.
    table = table[table["error"] <= max(0.6, table["error"].median())]
    figure, side = new_figure(2.0, NARROW), findings.settings.study.side
    axes = figure.subplots()
    axes.errorbar(table["year"], table["strength"], table["error"], fmt="o", color=COLOURS[side])
    axes.axhline(1, color=GREY, linewidth=0.6)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(xlabel="Year", ylabel=f"Effect of {side}\n(usual = 1)")
    return figure


def _band(axes: Axes, table: pd.DataFrame, across: str, side: str) -> None:
    colour = COLOURS[side]
    axes.fill_between(table[across], table["lower"], table["upper"], color=colour, alpha=0.2, lw=0)
    axes.plot(table[across], table["relative_risk"], color=colour)
    axes.axhline(1, color=GREY, linewidth=0.6)
