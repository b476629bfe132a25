"""Risk ratios with their intervals."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from butfor.kinds.impacts.estimate import NO_LEARNER, RATIO
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.figures.axes import (
    BAND,
    HOLLOW,
    RATIO_LABEL,
    ROW,
    dots,
    label_rows,
    label_worlds,
    ranges,
    ratio_axis,
    remark,
    world_panels,
)
from butfor.kinds.impacts.report.labels import comparisons, model_label
from butfor.kinds.impacts.report.selections import (
    SAMPLING,
    main_estimates,
    where,
    with_no_learner,
)
from butfor.report.drawing import NARROW, key, legend, new_figure, notice
from butfor.report.names import GREY, INK, colour_of
from butfor.report.numbers import level


def headline(findings: Findings) -> Figure:
    """It may travel alone, so an unsupported world has no mark and no say in the scale."""
    titles = comparisons(findings, flagged=False)
    worlds = findings.headline.assign(row=range(len(titles)))
    shown = worlds[worlds["verdict"] != "unsupported"]
    if shown.empty:
        return notice("Every world is unsupported, so there is no headline to draw.")

    figure = new_figure(1.3 + 0.5 * len(titles), NARROW)
    axes = figure.subplots()
    ratio_axis(axes, [2, *shown[RATIO].to_numpy().flat], most=4)
    axes.axvline(2, color=GREY, linewidth=0.8, linestyle="--")
    for mark, said in {1: "No change", 2: "Doubled"}.items():
        axes.text(mark, 1.01, said, transform=axes.get_xaxis_transform(), ha="center")
    label_worlds(axes, list(titles.values()))
    figure.supxlabel(RATIO_LABEL)

    for columns, width in [(RATIO, 1.3), (SAMPLING, 4)]:
        _, lower, upper = shown[columns].to_numpy(float).T
        ranges(axes, shown["row"], lower, upper, colour=INK, width=width)
    dots(axes, shown["row"], shown["risk_ratio"], colour=INK, markersize=7, **HOLLOW)
    for row in worlds["row"].drop(shown.index):
        remark(axes, row, "unsupported")
    keys = {
        f"Headline, {level(findings.settings.confidence)} interval": key(
            INK, linestyle="-", **HOLLOW
        ),
        "Sampling and learners alone": key(INK, marker="", linestyle="-", linewidth=4),
    }
    legend(figure, keys)
    return figure


def learners(findings: Findings) -> Figure:
    """Each learner by our estimator and by the paper's, over the headline's interval."""
    names = [*findings.settings.learners, NO_LEARNER]
    estimates = with_no_learner(findings, main_estimates(findings, outside=False))
    figure, grid = world_panels(findings, height=0.8 + 1.6 * ROW * len(names))
    styles = {"targeted": (-0.16, 1.8, {}), "paper": (0.16, 0.8, HOLLOW)}
    headlines = findings.headline
    for world, axes in grid.items():
        drawn = where(estimates[estimates["estimator"].isin(styles)], world=world)
        ratio_axis(axes, drawn[RATIO])
        label_rows(axes, [model_label(name) for name in names])
        band = headlines.loc[world, SAMPLING[1:]].to_numpy(float).clip(*axes.get_xlim())
        axes.axvspan(*band, color=BAND, zorder=0)
        for row in drawn.itertuples():
            shift, width, style = styles[row.estimator]
            y = [names.index(row.learner) + shift]
            colour = GREY if row.learner == NO_LEARNER else colour_of(row.learner)
            ends = [row.risk_ratio_lower], [row.risk_ratio_upper]
            ranges(axes, y, *ends, colour=colour, width=width)
            dots(axes, y, [row.risk_ratio], colour=colour, **style)
    keys = {
        "Targeted estimator": key(INK, linestyle="-", linewidth=1.8),
        "The paper's estimator": key(INK, linestyle="-", linewidth=0.8, **HOLLOW),
        "The headline's sampling interval": Patch(color=BAND),
    }
    legend(figure, keys)
    figure.supxlabel(RATIO_LABEL)
    return figure


def leave_out(findings: Findings) -> Figure:
    parts = findings.sensitivity.drop_duplicates(["kind", "left_out"])
    labels = ["All rows", *(f"Without {name}" for name in parts["left_out"])]
    figure, grid = world_panels(findings, height=0.7 + ROW * len(labels))
    headlines = findings.headline
    for world, axes in grid.items():
        whole = headlines.loc[world, SAMPLING].to_numpy(float)
        ratios = np.vstack([whole, where(findings.sensitivity, world=world)[RATIO].to_numpy(float)])
        rows = np.arange(len(ratios))
        ratio_axis(axes, ratios)
        label_rows(axes, labels, headings=labels[:1])
        axes.axvspan(*whole[1:].clip(*axes.get_xlim()), color=BAND, zorder=0)
        ranges(axes, rows, ratios[:, 1], ratios[:, 2], colour=INK, width=1.2)
        dots(axes, rows, ratios[:, 0], colour=INK)
        for row in rows[np.isnan(ratios[:, 0])]:
            remark(axes, row, "cannot be fitted")
    figure.supxlabel(RATIO_LABEL)
    return figure
