"""Single events, each as a range over learners (Chou et al. 2025, Figures 1b and 2a)."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from butfor.arrays import Floats
from butfor.frames import where
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.labels import per_row
from butfor.report import marks
from butfor.report.drawing import learner_keys, legend, notice
from butfor.report.forest import forest, rows
from butfor.report.names import GREY, INK, PALE, colour_of

AGREE = "#b9c1ca"
MOST_EVENTS = 600  # lines in a panel; of more, every nth is drawn
ONE_LEARNER = "Single events are shown only as a range over learners, and this run has one learner."


def event_fractions(findings: Findings) -> Figure:
    return _every_event(findings, "far", "Fraction of attributable risk of one event (%)")


def event_differences(findings: Findings) -> Figure:
    factor, unit = per_row(findings)
    label = f"Risk difference of one event ({unit.replace('%', 'percentage points')})"
    return _every_event(findings, "ate", label, factor)


def _every_event(findings: Findings, measure: str, label: str, factor: float = 100) -> Figure:
    if len(findings.settings.learners) < 2:
        return notice(ONE_LEARNER)
    figure, grid = marks.world_panels(findings.sides(), height=2.9)
    table = findings.event_ranges
    for world, axes in grid.items():
        ends = factor * where(table, world=world)[[f"{measure}_smallest", f"{measure}_largest"]]
        ends = ends.to_numpy(float)
        reach = 100 if measure == "far" else marks.largest_shown(abs(ends), 0.98)
        axes.set_xlim(-reach, reach)
        order = np.argsort(ends.clip(-reach, reach).sum(axis=1), kind="stable")
        step = math.ceil(len(order) / MOST_EVENTS)
        _stacked_ranges(axes, ends[order[::step]])
    legend(
        figure,
        {"Learners disagree in sign": marks.line(INK, 2), "They agree": marks.line(AGREE, 2)},
    )
    figure.supxlabel(label)
    figure.supylabel(
        f"Events, in order (one in {step} is drawn)" if step > 1 else "Events, in order"
    )
    return figure


def _stacked_ranges(axes: Axes, ends: Floats) -> None:
    conflict = (ends[:, 0] < 0) & (ends[:, 1] > 0)
    # Where the learners give one value, the line still needs a length to be seen.
    ends = ends + 0.002 * np.array(axes.get_xlim())
    width = float(np.clip(190 / len(ends), 0.3, 2))
    for chosen, colour in [(~conflict, AGREE), (conflict, INK)]:
        marks.ranges(axes, np.flatnonzero(chosen), ends[chosen], colour, width)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set(yticks=[], ylim=(-1, len(ends)))
    axes.spines["left"].set_visible(False)
    marks.few_ticks(axes.xaxis)


def one_event(findings: Findings) -> Figure:
    """The event of median disagreement in the first world, so that nobody picked it."""
    if len(findings.settings.learners) < 2:
        return notice(ONE_LEARNER)
    titles, table = findings.sides(), findings.event_ranges
    first = where(table, world=next(iter(titles)))
    factors = (first["risk_ratio_largest"] / first["risk_ratio_smallest"]).to_numpy()
    event = first["id"].iloc[np.argsort(factors, kind="stable")[len(first) // 2]]
    ends, each = (where(t, id=event) for t in (table, findings.attribution.event_effects))
    names = {world: marks.two_lines(title) for world, title in titles.items()}
    spans, colours = (
        ["risk_ratio_smallest"] * 2 + ["risk_ratio_largest"],
        each["learner"].map(colour_of),
    )
    drawn = [
        rows(ends, spans, ends["world"].map(names), "bar", panel="", colour=PALE),
        rows(each, ["risk_ratio"], each["world"].map(names), "point", panel="", colour=colours),
    ]
    keys = learner_keys(findings.settings.learners)
    return forest({"": f"Event {event}"}, drawn, keys=keys)
