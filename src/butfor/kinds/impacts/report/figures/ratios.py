"""Risk ratios with their intervals."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from butfor.kinds.impacts.estimate import NO_LEARNER, RATIO, SAMPLING
from butfor.kinds.impacts.findings import Findings, where
from butfor.kinds.impacts.report.figures import marks
from butfor.kinds.impacts.report.labels import (
    model_label,
)
from butfor.report.drawing import NARROW, key, legend, new_figure, notice
from butfor.report.names import GREY, INK, colour_of
from butfor.report.numbers import level


def headline(findings: Findings) -> Figure:
    """It may travel alone, so an unsupported world has no mark and no say in the scale."""
    titles = findings.sides(flagged=False)
    worlds = findings.headline.assign(row=range(len(titles)))
    shown = worlds[worlds["verdict"] != "unsupported"]
    if shown.empty:
        return notice("Every world is unsupported, so there is no headline to draw.")

    figure = new_figure(1.3 + 0.5 * len(titles), NARROW)
    axes = figure.subplots()
    marks.ratio_axis(axes, [2, *shown[RATIO].to_numpy().flat], most=4)
    axes.axvline(2, color=GREY, linewidth=0.8, linestyle="--")
    for mark, said in {1: "No change", 2: "Doubled"}.items():
        axes.text(mark, 1.01, said, transform=axes.get_xaxis_transform(), ha="center")
    marks.label_rows(axes, list(map(marks.two_lines, titles.values())))
    figure.supxlabel(marks.RATIO_LABEL)

    for columns, width in [(RATIO, 1.3), (SAMPLING, 4)]:
        marks.intervals(
            axes, shown["row"], shown[columns], width=width, markersize=7, **marks.HOLLOW
        )
    for row in worlds["row"].drop(shown.index):
        marks.remark(axes, row, "unsupported")
    whole = f"Headline, {level(findings.settings.confidence)} interval"
    keys = {
        whole: key(INK, linestyle="-", **marks.HOLLOW),
        "Sampling and learners alone": marks.line(INK, 4),
    }
    legend(figure, keys)
    return figure


def learners(findings: Findings) -> Figure:
    """Each learner by our estimator and by the paper's, over the headline's interval."""
    names = [*findings.settings.learners, NO_LEARNER]
    estimates = findings.with_no_learner
    figure, grid = marks.world_panels(findings, height=0.8 + 1.6 * marks.ROW * len(names))
    styles = {"targeted": (-0.16, 1.8, {}), "paper": (0.16, 0.8, marks.HOLLOW)}
    for world, axes in grid.items():
        drawn = where(estimates[estimates["estimator"].isin(styles)], world=world).reset_index()
        marks.ratio_axis(axes, drawn[RATIO])
        marks.label_rows(axes, [model_label(name) for name in names])
        marks.band(axes, findings.headline.loc[world, SAMPLING])
        for row in drawn.itertuples():
            shift, width, style = styles[row.estimator]
            colour = GREY if row.learner == NO_LEARNER else colour_of(row.learner)
            y, ratio = names.index(row.learner) + shift, drawn.loc[row.Index, RATIO]
            marks.intervals(axes, [y], [ratio], colour, width, **style)
    keys = {
        "Targeted estimator": key(INK, linestyle="-", linewidth=1.8),
        "The paper's estimator": key(INK, linestyle="-", linewidth=0.8, **marks.HOLLOW),
        "The headline's sampling interval": Patch(color=marks.BAND),
    }
    legend(figure, keys)
    figure.supxlabel(marks.RATIO_LABEL)
    return figure


def leave_out(findings: Findings) -> Figure:
    parts = findings.sensitivity.drop_duplicates(["kind", "left_out"])
    labels = ["All rows", *(f"Without {name}" for name in parts["left_out"])]
    figure, grid = marks.world_panels(findings, height=0.7 + marks.ROW * len(labels))
    for world, axes in grid.items():
        whole = findings.headline.loc[world, SAMPLING].to_numpy(float)
        ratios = np.vstack([whole, where(findings.sensitivity, world=world)[RATIO].to_numpy(float)])
        rows = np.arange(len(ratios))
        marks.ratio_axis(axes, ratios)
        marks.label_rows(axes, labels, headings=labels[:1])
        marks.band(axes, whole)
        marks.intervals(axes, rows, ratios)
        for row in rows[np.isnan(ratios[:, 0])]:
            marks.remark(axes, row, "cannot be fitted")
    figure.supxlabel(marks.RATIO_LABEL)
    return figure
