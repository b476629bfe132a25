"""Whether a metric foretells the error (Chou et al. 2025, Figure 4, Supplement 2, 3 and 5)."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from butfor.frames import where
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.figures.simulation import drawn_fits, if_simulated
from butfor.kinds.impacts.report.labels import FAMILIES, METRICS, PAPER_METRICS
from butfor.report import marks
from butfor.report.drawing import key, learner_keys, legend, new_figure, wrapped
from butfor.report.names import GREY, colour_of
from butfor.report.numbers import number, with_error

INDEPENDENT: dict[str, Any] = {"marker": "+", "markersize": 3.5, "mew": 0.5}
PAPER_ERROR = "The paper's error of log RR"


@if_simulated
def metrics_and_error(findings: Findings) -> Figure:
    return _against_error(findings, PAPER_METRICS, "paper_error", PAPER_ERROR)


@if_simulated
def other_metrics_and_error(findings: Findings) -> Figure:
    metrics = ["weighted_calibration_error", "brier_score"]
    return _against_error(findings, metrics, "paper_error", PAPER_ERROR)


@if_simulated
def metrics_and_ate_error(findings: Findings) -> Figure:
    label = "Absolute error of the risk difference (ATE, as a probability)"
    return _against_error(findings, PAPER_METRICS[:3], "ate_error", label)


def _against_error(findings: Findings, metrics: list[str], error: str, label: str) -> Figure:
    """A row of panels per world and a column per metric, for the paper's estimator."""
    titles, fits = findings.sides(), drawn_fits(findings, "paper")
    correlations = where(findings.selection.correlations, estimator="paper")
    figure = new_figure(1.1 + 1.65 * len(titles))
    grid = figure.subplots(len(titles), len(metrics), squeeze=False)
    for row, (world, title) in zip(grid, titles.items(), strict=True):
        of_world = where(fits, world=world)
        top = marks.largest_shown(of_world[error], 0.995)
        for axes, metric in zip(row, metrics, strict=True):
            _points(axes, of_world, metric, of_world[error].clip(upper=top))
            said = _correlations(where(correlations, world=world, metric=metric), error)
            axes.set_title(said, fontsize=7, fontweight="normal")
            axes.set_ylim(-0.03 * top, top)
            marks.few_ticks(axes.xaxis, 3)
            marks.few_ticks(axes.yaxis, 3)
        for axes in row[1:]:
            axes.set_yticks([])
        row[0].set_ylabel(wrapped(marks.two_lines(title), 27), fontsize=7, fontweight="bold")
    for axes, metric in zip(grid[-1], metrics, strict=True):
        axes.set_xlabel(wrapped(METRICS[metric], 28))
    independent = {FAMILIES["independent"]: key(GREY, **INDEPENDENT)}
    legend(figure, learner_keys(findings.settings.learners) | independent)
    figure.align_ylabels()
    figure.supylabel(label)
    return figure


def _points(axes: Axes, fits: pd.DataFrame, metric: str, errors: pd.Series) -> None:
    own = fits["family"] == "learners"
    axes.plot(fits.loc[~own, metric], errors[~own], ls="", color=GREY, alpha=0.6, **INDEPENDENT)
    colours = fits.loc[own, "learner"].map(colour_of)
    axes.scatter(
        fits.loc[own, metric], errors[own], s=7, c=list(colours), lw=0, alpha=0.8, zorder=3
    )


def _correlations(correlations: pd.DataFrame, error: str) -> str:
    found = correlations.set_index("family").reindex(list(FAMILIES))[[error, f"{error}_se"]]
    own, others = (with_error(*(number(v, ".2f") for v in pair)) for pair in found.to_numpy())
    return f"Learners': r = {own}\nIndependent: r = {others}"
