"""How far each world lies from the observed one (Chou et al. 2025, Figures 1b and 5c)."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from butfor.frames import where
from butfor.kinds.impacts.audit.overlap import COMPONENTS
from butfor.kinds.impacts.findings import Findings
from butfor.report import marks
from butfor.report.drawing import key, legend, new_figure, notice
from butfor.report.names import GREY, INK
from butfor.report.numbers import percent

# Not a learner's colour.
COUNTERFACTUAL = "#5b3a9b"
SIDES = {"observed": GREY, "counterfactual": COUNTERFACTUAL}
MODEL_STYLES: dict[str, dict[str, Any]] = {
    "splines": {"fill": True, "alpha": 0.35},
    "lightgbm": {"linewidth": 0.9},
}
MOST_LOADINGS = 12


def propensity(findings: Findings) -> Figure:
    figure, grid = marks.world_panels(findings.sides(), height=2.1)
    histograms = findings.overlap.score_histograms
    for world, axes in grid.items():
        for model, bins in where(histograms, world=world).groupby("model", sort=False):
            edges = [*bins["lower"], bins["upper"].iloc[-1]]
            for side, colour in SIDES.items():
                axes.stairs(100 * bins[side], edges, color=colour, **MODEL_STYLES[model])
        axes.set(xlim=(0, 1), xticks=[0, 0.5, 1])
        marks.few_ticks(axes.yaxis)
    keys = {f"{side.capitalize()} rows": Patch(color=SIDES[side], alpha=0.35) for side in SIDES}
    outline = {"The same by LightGBM": marks.line(GREY, 0.9)}
    legend(figure, keys | (outline if (histograms["model"] == "lightgbm").any() else {}))
    figure.supxlabel("Propensity score: the probability that a row is of the observed world")
    figure.supylabel("Rows (%)")
    return figure


def components(findings: Findings) -> Figure:
    arrows, titles = findings.overlap.component_arrows, findings.titles
    if arrows.empty:
        return notice("Principal components need two numeric predictors, and this study has fewer.")
    shifts = where(arrows, kind="world")
    figure = new_figure(max(3.3, 0.7 + 0.3 * min(len(arrows), MOST_LOADINGS)) + 0.06 * len(shifts))
    plane, loadings = figure.subplots(1, 2, width_ratios=[5, 3])
    _cloud(plane, findings.overlap.component_scores)
    keys = {}
    for place, (name, x, y) in enumerate(shifts[["name", *COMPONENTS]].to_numpy()):
        symbol = {"marker": "os^Dv<>PXh"[place % 10], "markersize": 6, "mec": "white", "mew": 0.6}
        plane.plot([0, x], [0, y], color=COUNTERFACTUAL, markevery=[1], **symbol)
        keys[titles[name]] = key(COUNTERFACTUAL, **symbol)
    plane.plot(0, 0, "+", color=INK, markersize=9)
    first, second = where(arrows, kind="variance")[COMPONENTS].iloc[0]
    plane.set(
        title="Observed rows, and each world's mean",
        xlabel=f"First component ({percent(first, 0)} of variance)",
        ylabel=f"Second component ({percent(second, 0)})",
    )
    named = arrows["name"].map(findings.words.name)
    _loadings(loadings, where(arrows.assign(name=named), kind="predictor"))
    legend(figure, {"observed": key(INK, marker="+", markersize=9)} | keys)
    return figure


def _cloud(axes: Axes, scores: pd.DataFrame) -> None:
    """A few wild readings must not shrink the rest to a dot."""
    reach = scores[COMPONENTS].abs().quantile(0.995).clip(lower=1)
    shades = LinearSegmentedColormap.from_list("density", ["#ebedef", "#7d8895"])
    frame = [(-extent, extent) for extent in reach]
    axes.hist2d(scores["first"], scores["second"], bins=36, range=frame, cmap=shades, cmin=1)
    axes.set_autoscale_on(True)
    axes.use_sticky_edges = False


def _loadings(axes: Axes, loadings: pd.DataFrame) -> None:
    size = np.hypot(loadings["first"], loadings["second"])
    largest = loadings.loc[size.nlargest(MOST_LOADINGS).index].sort_index()
    rows = np.arange(len(largest))
    for component, shift, colour in [("first", -0.19, INK), ("second", 0.19, "#a9b2bc")]:
        axes.barh(rows + shift, largest[component], 0.36, color=colour)
    axes.axvline(0, color=GREY, linewidth=0.8)
    marks.label_rows(axes, list(largest["name"]), always=True)
    axes.set(title="Loadings", xlabel="First (dark) and second (pale)", xlim=(-1, 1))
    marks.few_ticks(axes.xaxis, 2)
