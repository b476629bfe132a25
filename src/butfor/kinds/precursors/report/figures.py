"""Every figure of the heat-wave report."""

from collections.abc import Callable

from matplotlib.figure import Figure

from butfor.kinds.precursors.findings import HeatwaveFindings
from butfor.kinds.precursors.report import crossover_figures, skill_figures
from butfor.report.drawing import png
from butfor.report.names import VERMILION

Draw = Callable[[HeatwaveFindings], Figure]

FIGURES: dict[str, Draw] = {
    "skill": skill_figures.skill,
    "placebo": skill_figures.placebo,
    "timeline": crossover_figures.timeline,
    "gains": crossover_figures.gains,
    "importance": crossover_figures.importance,
    "ideal_types": crossover_figures.ideal_types,
    "dependence": crossover_figures.dependence,
}


def draw_figures(findings: HeatwaveFindings) -> dict[str, bytes]:
    return {name: png(_labelled, draw, findings) for name, draw in FIGURES.items()}


def _labelled(draw: Draw, findings: HeatwaveFindings) -> Figure:
    """A figure may be copied out of its report, so it carries the label itself."""
    figure = draw(findings)
    if findings.settings.study.is_synthetic:
        figure.text(0.995, 0.995, "SYNTHETIC", ha="right", va="top", color=VERMILION, weight="bold")
    return figure
