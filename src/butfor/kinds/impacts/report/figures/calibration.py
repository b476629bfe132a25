"""Held-out predictions against what happened (Chou et al. 2025, Figures 5a and 5b)."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from butfor.climate.twins import OBSERVED
from butfor.frames import where
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.figures.shift import COUNTERFACTUAL
from butfor.kinds.impacts.report.labels import per_row
from butfor.report import marks
from butfor.report.drawing import key, learner_keys, legend, new_figure, notice
from butfor.report.names import GREY, INK, PALE, colour_of
from butfor.report.numbers import number

NO_TEMPERATURE = "The study declares no temperature column, so nothing is shown by temperature."
EVENT_RATE = {"Observed event rate": key(PALE, marker="s", markersize=8)}


def block_calibration(findings: Findings) -> Figure:
    table, learners = findings.diagnostics.block_calibration, findings.settings.learners
    figure = new_figure(2.7)
    axes = figure.subplots()
    _against_rate(axes, table, findings)
    blocks = where(table, learner=learners[0])["block"]
    axes.set_xticks(range(len(blocks)), blocks, rotation=90 if len(blocks) > 9 else 0)
    axes.set_xlabel("Block of years, held out")
    legend(figure, learner_keys(learners) | EVENT_RATE)
    return figure


def temperature_calibration(findings: Findings) -> Figure:
    table, learners = findings.diagnostics.temperature_calibration, findings.settings.learners
    if table.empty:
        return notice(NO_TEMPERATURE)
    figure = new_figure(3.0)
    risk, error = figure.subplots(1, 2)
    factor, unit = per_row(findings)
    _against_rate(risk, table, findings)
    for learner in learners:
        errors = factor * where(table, learner=learner)["calibration_error"].to_numpy()
        error.plot(errors, marker="o", color=colour_of(learner), linewidth=1, markersize=3.5)
    error.set(
        title="Mean calibration error",
        ylabel=unit.replace("%", "Percentage points"),
        ylim=(0, None),
    )
    error.grid(axis="y")
    risk.set_title("Predicted and observed risk")
    bins = where(table, learner=learners[0])
    labels = [
        f"{number(lower, '.1f')}\nto\n{number(upper, '.1f')}"
        for lower, upper in zip(bins["lower"], bins["upper"], strict=True)
    ]
    for axes in (risk, error):
        axes.set_xticks(range(len(bins)), labels, fontsize=7, linespacing=1)
    figure.supxlabel("Observed temperature (°C), in bins of about equally many rows")
    legend(figure, learner_keys(learners) | EVENT_RATE)
    return figure


def _against_rate(axes: Axes, table: pd.DataFrame, findings: Findings) -> None:
    learners, (factor, unit) = findings.settings.learners, per_row(findings)
    rates = factor * where(table, learner=learners[0])["event_rate"]
    places = np.arange(len(rates))
    axes.bar(places, rates, 0.8, color=PALE)
    shifts = np.linspace(-0.36, 0.36, len(learners) + 2)[1:-1]
    for learner, shift in zip(learners, shifts, strict=True):
        predicted = factor * where(table, learner=learner)["mean_probability"]
        axes.plot(places + shift, predicted, "o", color=colour_of(learner), markersize=4)
    axes.set_ylabel(f"Risk ({unit})")
    axes.grid(axis="y")
    marks.few_ticks(axes.yaxis, 5)


def temperatures(findings: Findings) -> Figure:
    """A histogram per world, each under the outline of the observed one."""
    if findings.diagnostics.temperature_calibration.empty:
        return notice(NO_TEMPERATURE)
    table, titles = findings.worlds.temperature, findings.titles
    low, high = table.quantile(0.005).min(), table.quantile(0.998).max()
    # Whole multiples of a degree, so that rounded readings fall evenly into the bins.
    step = max(1, round((high - low) / 24))
    edges = np.arange(np.floor(low) - 0.5, high + step, step)
    shares = {name: np.histogram(table[name].dropna(), edges)[0] / len(table) for name in table}
    scale = 0.85 / max(share.max() for share in shares.values())
    worlds = list(table.columns.drop(OBSERVED))

    figure = new_figure(0.85 + 0.55 * len(worlds))
    axes = figure.subplots()
    for row, world in enumerate(worlds):
        floor = row + 0.4
        tops = floor - scale * shares[world]
        axes.stairs(tops, edges, baseline=floor, fill=True, color=COUNTERFACTUAL, alpha=0.35)
        axes.stairs(floor - scale * shares[OBSERVED], edges, baseline=floor, color=INK, lw=0.8)
        axes.axhline(floor, color=GREY, linewidth=0.5)
    marks.label_rows(axes, [titles[world] for world in worlds])
    axes.set_xlabel("Temperature (°C)")
    keys = {
        "Share of the world's rows": key(COUNTERFACTUAL, marker="s", markersize=8, alpha=0.35),
        "Share of the observed rows": marks.line(INK, 0.8),
    }
    legend(figure, keys)
    return figure
