"""The figures of the record, the models and the specification curve."""

import calendar
from itertools import islice

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, NullLocator

from butfor.kinds.extremes.answers import INTERVAL, TODAY, pick
from butfor.kinds.extremes.curve import CHOICES
from butfor.kinds.extremes.findings import ExtremesFindings
from butfor.kinds.extremes.report.exhibits import EVIDENCE
from butfor.kinds.extremes.report.wording import Words
from butfor.report.drawing import NARROW, key, legend, new_figure, notice, panels, wrapped
from butfor.report.marks import mark_choices
from butfor.report.names import BLUE, GREEN, GREY, INK, ORANGE, PINK, SKY, VERMILION
from butfor.report.words import capital, degrees

OTHER_SETS = [SKY, GREEN, ORANGE, PINK]
GROUP_COLOURS = {
    "dataset": SKY,
    "observations": BLUE,
    "model": ORANGE,
    "models": VERMILION,
    "weighted": INK,
    "unweighted": GREY,
}
WORLDS = {-1: ("A cooler world", BLUE), 0: ("The other world", BLUE), 1: ("A warmer world", PINK)}
CHOICE_LABELS = ["{}-day runs", "{}", "{}", "since {}", "event's year {}"]
DISTRIBUTIONS = {"gev": "GEV", "gpd": "Peaks", "gaussian": "Gaussian", "lognormal": "Log-normal"}
MOST_PANELS = 40
PLAIN = FuncFormatter(lambda value, _: f"{value:,.10g}")


def series(findings: ExtremesFindings) -> Figure:
    study, words, figure = findings.study, Words(findings), new_figure(3.0, NARROW)
    axes, column = figure.subplots(), "days" if study.counts_days else "value"
    keys, shown = {}, np.asarray if study.counts_days else words.shown
    for number, (name, rows) in enumerate(findings.years.groupby("dataset", sort=False)):
        colour = OTHER_SETS[(number - 1) % len(OTHER_SETS)] if number else GREY
        values = shown(rows[column].where(rows["complete"]))
        axes.plot(rows["year"], values, color=colour, marker="o", markersize=2.5, linewidth=0.6)
        keys[capital(name)] = key(colour)
    main, curves = findings.main, findings.observed.curves
    curves = curves[curves["year"].isin(findings.years_of(main["dataset"])["year"])]
    if study.counts_days:
        lines = {"Expected from the warming": (curves, "-")}
    else:
        lines = {
            f"Fitted 1-in-{period}-year level": (curves[curves["return_period"] == period], style)
            for period, style in ((2, "-"), (20, "--"))
        }
        axes.plot(findings.climate.year, shown(main["event"]), "*", color=INK, markersize=11)
        keys["The event"] = key(INK, marker="*", markersize=9)
    for label, (line, style) in lines.items():
        axes.plot(line["year"], shown(line["level"]), style, color=VERMILION)
        keys[label] = key(VERMILION, marker="", linestyle=style)
    axes.set_ylabel("Days" if study.counts_days else _value_label(words))
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    legend(figure, keys)
    return figure


def _value_label(words: Words) -> str:
    return wrapped(f"{capital(words.index)}, {words.units}".rstrip(", "), 34)


def return_levels(findings: ExtremesFindings) -> Figure:
    study, words = findings.study, Words(findings)
    if study.counts_days:
        return notice("Counted days have no return levels.")
    curves, event = findings.observed.curves.copy(), words.shown(findings.main["event"])
    values = ["level", "lower", "upper", "moved"]
    curves[values] = words.shown(curves[values])
    changes = dict(islice(findings.climate.changes.items(), 3))  # more would outgrow a page
    titles = map(words.title, changes)
    figure, grid = panels(titles, height=2.5, columns=1, width=NARROW, sharey=True)
    period = pick(findings.observed.answers, "return_period")["estimate"].iloc[0]
    longest = np.clip(10 * period, 1000, 100_000)
    keys = {f"The climate of {findings.climate.year}": key(VERMILION, linestyle="-")}
    for axes, (world, change) in zip(grid, changes.items(), strict=True):
        label, other = WORLDS[int(np.sign(change))]
        keys[label] = key(other, linestyle="-")
        for name, colour in ((TODAY, VERMILION), (world, other)):
            own = curves[(curves["world"] == name) & (curves["return_period"] <= 2 * longest)]
            periods = own["return_period"]
            axes.fill_between(periods, own["lower"], own["upper"], color=colour, alpha=0.2, lw=0)
            axes.plot(periods, own["level"], color=colour)
            axes.plot(periods, own["moved"], "o", color=colour, markersize=2.2)
        axes.axhline(event, color=INK, linewidth=0.8, linestyle="--")
        axes.set(xscale="log", xlim=(1, longest), xlabel="Return period, years")
        axes.xaxis.set(major_formatter=PLAIN, minor_formatter=NullFormatter())
    shown = curves.loc[curves["world"].notna() & (curves["return_period"] <= longest), "level"]
    low, high = min(shown.min(), event), max(shown.max(), event)
    margin = 0.08 * (high - low)
    grid[0].set(ylim=(low - margin, high + margin), ylabel=_value_label(words))
    legend(figure, keys | {"The event": key(INK, marker="", linestyle="--", linewidth=0.8)})
    return figure


def synthesis(findings: ExtremesFindings) -> Figure:
    words = Words(findings)
    worlds = [world for world in findings.study.worlds if findings.basis(world) != "observations"]
    if not (worlds and findings.study.models):
        return notice("The study has no climate models of its own to combine.")
    headline = findings.study.headline
    tables = [[_evidence(findings, q, world) for q in (headline, "risk_ratio")] for world in worlds]
    heights = [0.135 * len(table) + 0.9 for table, _ in tables]
    figure = new_figure(sum(heights))
    grid = figure.subplots(len(worlds), 2, sharey="row", height_ratios=heights, squeeze=False)
    for (left, right), world, (table, ratios) in zip(grid, worlds, tables, strict=True):
        table = table.assign(place=range(len(table)))
        ratios = ratios.merge(table[["group", "name", "place"]])
        ratios[INTERVAL] = ratios[INTERVAL].clip(1e-9, 1e9)
        _bars(left, table, neutral=0)
        _bars(right, ratios, neutral=1)
        left.set_yticks(table["place"], [name[:34] for name in table["name"]], fontsize=6.5)
        left.set(ylim=(len(table) - 0.3, -0.7), xlabel=words.label("Change", headline))
        left.set_title(wrapped(words.title(world), 40))
        ends = np.clip([ratios["lower"].min(), ratios["upper"].max(), 1], 1e-4, 1e6)
        low, high = np.nanmin(ends), np.nanmax(ends)
        margin = (high / low) ** 0.05
        right.set(xscale="log", xlim=(low / margin, high * margin), xlabel="Probability ratio")
        ticks = LogLocator(numticks=5) if high > 20 * low else MaxNLocator(4)
        right.xaxis.set(major_locator=ticks, major_formatter=PLAIN, minor_locator=NullLocator())
        for place in ratios.loc[ratios["stand_in"].eq(1), "place"]:
            right.text(1.01, place, "*", va="center", transform=right.get_yaxis_transform())
    return figure


def _evidence(findings: ExtremesFindings, quantity: str, world: str) -> pd.DataFrame:
    """Each data set and model, and then the table's answers."""
    members = findings.shown(findings.synthesis, quantity, world)
    members = members[members["group"].isin(["dataset", "model"])]
    groups = pd.DataFrame(
        {"group": basis, "name": name, **found.interval._asdict()}
        for basis, name in EVIDENCE.items()
        if (found := findings.answers.get(quantity, world, "", basis))
    )
    has_several = members["group"].duplicated(keep=False) | (members["group"] == "model")
    return pd.concat([members[has_several], groups], ignore_index=True)


def _bars(axes: Axes, rows: pd.DataFrame, *, neutral: float) -> None:
    colours = rows["group"].map(GROUP_COLOURS).tolist()
    axes.axvline(neutral, color=GREY, linewidth=0.8)
    axes.hlines(rows["place"], rows["lower"], rows["upper"], colors=colours, linewidth=5)
    axes.scatter(rows["estimate"], rows["place"], 12, "white", edgecolors=INK, lw=0.6, zorder=3)
    axes.tick_params(axis="y", length=0)


def specifications(findings: ExtremesFindings) -> Figure:
    world, words = next(iter(findings.study.worlds)), Words(findings)
    rows = findings.shown(findings.curve, findings.study.headline, world).dropna(subset=INTERVAL)
    rows = rows.sort_values("estimate", kind="stable", ignore_index=True)
    choices = {
        (choice, value): capital(label.format(DISTRIBUTIONS.get(value, value)))
        for choice, label in zip(CHOICES, CHOICE_LABELS, strict=True)
        if rows[choice].nunique() > 1
        for value in sorted(rows[choice].unique())
    }
    if not choices:
        return notice("The record leaves no other specification to try.")
    figure = new_figure(2.2 + 0.17 * len(choices), NARROW)
    top, bottom = figure.subplots(2, sharex=True, height_ratios=[1.6, 0.17 * len(choices)])
    colours = np.where(rows["specification"] == 0, VERMILION, BLUE)
    top.axhline(0, color=GREY, linewidth=0.8)
    top.vlines(rows.index, rows["lower"], rows["upper"], colors=list(colours), alpha=0.45, lw=1)
    top.scatter(rows.index, rows["estimate"], c=colours, s=6, zorder=3)
    top.set_ylabel(words.label("Change", findings.study.headline))
    mark_choices(bottom, rows, choices)
    for own in rows.index[rows["specification"] == 0]:
        bottom.axvline(own, color=VERMILION, linewidth=3, alpha=0.45, zorder=0)
    bottom.set_xlabel("Specifications, in order of their answer")
    legend(figure, {"This study": key(VERMILION), "Another reasonable choice": key(BLUE)})
    return figure


def seasonal_cycles(findings: ExtremesFindings) -> Figure:
    if not (models := by_model(findings, "seasonal_cycle")):
        return notice("Seasons are compared where models and observations are daily or monthly.")
    figure, grid = panels(models, height=1.4, columns=4, sharex=True, sharey=True)
    for axes, rows in zip(grid, models.values(), strict=True):
        axes.plot(rows["month"], rows["observed"], color=INK)
        axes.plot(rows["month"], rows["modelled"], color=VERMILION)
        axes.set_xticks(range(1, 13, 3), calendar.month_abbr[1::3])
    line = {"marker": "", "linestyle": "-"}
    legend(figure, {"Observed": key(INK, **line), "Model": key(VERMILION, **line)})
    units = "mm" if findings.study.is_standardised else findings.study.units
    units = degrees(units).replace("mm", "mm a day")
    figure.supylabel(f"Monthly mean, {units}".strip(", "), fontsize=9)
    return figure


def by_model(findings: ExtremesFindings, aspect: str) -> dict[str, pd.DataFrame]:
    """By each panel's title. If there are too many, the least skilful are shown."""
    rows = findings.evaluation.query("aspect == @aspect").sort_values("skill", kind="stable")
    groups = list(rows.groupby(["model", "grade"], sort=False))[:MOST_PANELS]
    return {f"{model}: {grade}": own for (model, grade), own in reversed(groups)}
