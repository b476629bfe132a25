"""The specification curve, and the spread that each choice causes."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from butfor.frames import where
from butfor.kinds.impacts.audit.claims import CURVE_ESTIMATORS
from butfor.kinds.impacts.estimate import RATIO
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.labels import HUMIDITY, SOURCES, WARMING
from butfor.report import marks
from butfor.report.drawing import learner_keys, legend, new_figure, title_panel
from butfor.report.marks import Choice
from butfor.report.names import INK, colour_of, label_of
from butfor.report.numbers import number


def specification_curve(findings: Findings) -> Figure:
    specifications, titles = findings.claims.specifications, findings.sides()
    choices = _choices(specifications)
    rows = math.ceil(len(titles) / 3)
    columns = math.ceil(len(titles) / rows)
    heights = [1.7, 0.15 * len(choices)]
    figure = new_figure(rows * (sum(heights) + 0.5) + 0.6)
    grid = figure.add_gridspec(2 * rows, columns, height_ratios=heights * rows)
    for place, (world, title) in enumerate(titles.items()):
        row, column = divmod(place, columns)
        curve, below = (figure.add_subplot(grid[2 * row + part, column]) for part in (0, 1))
        ranked = where(specifications, world=world).sort_values("risk_ratio", kind="stable")
        title_panel(curve, marks.two_lines(title), columns=columns)
        curve.set_ylabel("" if column else "Risk ratio (log scale)")
        _curve(curve, ranked, findings.headline.loc[world, RATIO].to_numpy(float))
        marks.mark_choices(below, ranked, choices)
        curve.set(xticks=[], xlim=below.get_xlim())
    learners = specifications["learner"].unique()
    legend(figure, learner_keys(learners) | {"Headline interval": Patch(color=marks.BAND)})
    figure.supxlabel("Analyses, in order of their risk ratio")
    return figure


def _choices(specifications: pd.DataFrame) -> dict[Choice, str]:
    labels = {
        "humidity": HUMIDITY,
        "warming": WARMING,
        "estimator": {name: name for name in CURVE_ESTIMATORS},
        "learner": {name: label_of(name) for name in specifications["learner"].unique()},
    }
    return {
        (column, value): label
        for column, values in labels.items()
        for value, label in values.items()
        if value in set(specifications[column]) and specifications[column].nunique() > 1
    }


def _curve(axes: Axes, ranked: pd.DataFrame, headline: np.ndarray) -> None:
    marks.ratio_axis(axes, ranked["risk_ratio"], along="y")
    frame = axes.get_ylim()
    axes.axhspan(*headline[1:].clip(*frame), color=marks.BAND, zorder=0)
    learners, names = pd.factorize(ranked["learner"])
    colours = to_rgba_array(list(map(colour_of, names)))[learners]
    size = np.clip(600 / len(ranked), 7, 25)
    axes.scatter(range(len(ranked)), ranked["risk_ratio"].clip(*frame), s=size, c=colours, lw=0)


def _not_varied(specifications: pd.DataFrame) -> set[str]:
    """Their spread is zero by construction, which is not to say that they do not matter."""
    options = specifications[["learner", "humidity", "warming"]].nunique()
    options["candidate"] = specifications.groupby("learner")["candidate"].nunique().max()
    return set(options.index[options == 1])


def spread(findings: Findings) -> Figure:
    figure, grid = marks.world_panels(findings.sides(), height=0.7 + marks.ROW * len(SOURCES))
    for world, axes in grid.items():
        by_source = where(findings.claims.spread, world=world).set_index("source")
        deviations = by_source["log_deviation"].reindex(list(SOURCES))
        top = marks.largest_shown(deviations)
        colours = [INK if source == "sampling" else "#a3acb6" for source in SOURCES]
        bars = axes.barh(range(len(SOURCES)), deviations.fillna(0).clip(0, top), 0.7, color=colours)
        fixed = _not_varied(where(findings.claims.specifications, world=world))
        said = [
            "not varied" if source in fixed else number(deviations[source]) for source in SOURCES
        ]
        axes.bar_label(bars, said, padding=2, fontsize=7.5)
        axes.set_xlim(0, 1.3 * top)
        marks.few_ticks(axes.xaxis, 3)
        marks.label_rows(axes, list(SOURCES.values()), headings=[SOURCES["sampling"]])
    figure.supxlabel("Standard deviation of log RR (0.01 is about 1% of the ratio)")
    return figure
