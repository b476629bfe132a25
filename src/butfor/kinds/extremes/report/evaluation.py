"""The figures of each climate model's seasonal cycle and spatial pattern."""

import calendar

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from butfor.kinds.extremes.findings import ExtremesFindings
from butfor.report.drawing import key, legend, notice, panels
from butfor.report.maps import aspect_of
from butfor.report.names import GREY, INK, VERMILION
from butfor.report.words import degrees
from butfor.tables.coordinates import together

MOST_PANELS = 40


def seasonal_cycles(findings: ExtremesFindings) -> Figure:
    if not (models := _by_model(findings, "seasonal_cycle")):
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


def spatial_patterns(findings: ExtremesFindings) -> Figure:
    """Departures from the area's mean: the observed ones first, on the finest model's cells."""
    if not (models := _by_model(findings, "spatial_pattern")):
        return notice("Patterns are compared where nine of a model's cells have observations.")
    finest = max(models.values(), key=len)
    maps = {"Observed": finest.assign(modelled=finest["observed"]), **models}
    figure, grid = panels(maps, height=1.8, columns=4, sharex=True, sharey=True)
    departures = [rows["modelled"] - rows["modelled"].mean() for rows in maps.values()]
    largest = pd.concat(departures).abs().quantile(0.98)
    shades = ScalarMappable(Normalize(-largest, largest), "RdBu_r")
    for axes, rows, values in zip(grid, maps.values(), departures, strict=True):
        size, colours = np.clip(5500 / len(rows), 1, 400), shades.to_rgba(values.to_numpy())
        spots = together(rows["longitude"]), rows["latitude"]
        axes.scatter(*spots, size, colours, marker="s", edgecolors=GREY, linewidths=size / 1000)
        axes.set_aspect(aspect_of((finest["latitude"].min(), finest["latitude"].max())))
        axes.margins(0.6 / np.sqrt(len(rows)))
        axes.grid(False)
    label = f"Departure from the area's mean, {degrees(findings.study.units)}".strip(", ")
    figure.colorbar(shades, ax=grid, label=label, location="bottom", shrink=0.5, aspect=30)
    return figure


def _by_model(findings: ExtremesFindings, aspect: str) -> dict[str, pd.DataFrame]:
    """By each panel's title. If there are too many, the least skilful are shown."""
    rows = findings.evaluation.query("aspect == @aspect").sort_values("skill", kind="stable")
    groups = list(rows.groupby(["model", "grade"], sort=False))[:MOST_PANELS]
    return {f"{model}: {grade}": own for (model, grade), own in reversed(groups)}
