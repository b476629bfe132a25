"""Errors and coverage under known truths (Chou et al. 2025, Figure 3, Supplement 1 and 6)."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from butfor.kinds.impacts.audit.estimators import ESTIMATORS
from butfor.kinds.impacts.estimate import HEADLINE
from butfor.kinds.impacts.findings import Findings, where
from butfor.kinds.impacts.report.figures import marks
from butfor.kinds.impacts.report.labels import (
    FAMILIES,
    REPLICATES_DRAWN,
    model_label,
)
from butfor.kinds.impacts.simulation_summary import ALL, ENOUGH_REPLICATES
from butfor.kinds.impacts.truths import INDEPENDENT_TRUTHS
from butfor.report.drawing import key, learner_keys, legend, notice, panels
from butfor.report.names import GREY, INK, PALE, colour_of
from butfor.report.numbers import counted, level

Draw = Callable[[Findings], Figure]
HEADINGS = {family: f"Under {label.lower()}" for family, label in FAMILIES.items()}


def if_simulated(draw: Draw) -> Draw:
    def drawn(findings: Findings) -> Figure:
        if findings.simulation.records.empty:
            return notice("This run made no tests on known answers: `replicates` is 0.")
        return draw(findings)

    return drawn


def drawn_fits(findings: Findings, estimator: str) -> pd.DataFrame:
    records = where(findings.simulation.records, estimator=estimator)
    return records[records["replicate"] < REPLICATES_DRAWN]


def foot(figure: Figure, findings: Findings, label: str) -> Figure:
    """The label under all panels. A figure's file may travel without the page's warning."""
    if (count := findings.simulation.full_replicates) < ENOUGH_REPLICATES:
        warning = (
            f"Every learner had only {counted(count, 'replicate')} per truth: too few to compare"
        )
        label = f"{label}\n{warning}".strip()
    figure.supxlabel(label, linespacing=1.6)
    return figure


@if_simulated
def errors(findings: Findings) -> Figure:
    label = "Absolute error of log RR, targeted estimator"
    names = [*findings.settings.learners, HEADLINE]
    return _errors_by_learner(findings, names, "targeted", "log_error", label)


@if_simulated
def paper_errors(findings: Findings) -> Figure:
    label = "The paper's error: |log(predicted / true counterfactual risk)|"
    return _errors_by_learner(findings, findings.settings.learners, "paper", "paper_error", label)


def _errors_by_learner(
    findings: Findings, names: Sequence[str], estimator: str, error: str, label: str
) -> Figure:
    rows, labels = _rows_by_family(dict.fromkeys(FAMILIES, names))
    fits = drawn_fits(findings, estimator)
    medians = where(findings.simulation.errors, estimator=estimator, truth=ALL)
    figure, grid = marks.world_panels(findings, height=0.9 + marks.ROW * len(labels))
    for world, axes in grid.items():
        of_world = where(fits, world=world)
        placed = _placed(where(medians, world=world), rows, "learner")
        _medians(axes, placed, error, marks.largest_shown(of_world[error], 0.995), labels)
        for (family, name), row in rows.items():
            colour = GREY if name == HEADLINE else colour_of(name)
            _strip(axes, row, where(of_world, family=family, learner=name)[error], colour)
    legend(figure, {"One fit": key(GREY, markersize=3)} | _median_key())
    return foot(figure, findings, label)


@if_simulated
def estimator_errors(findings: Findings) -> Figure:
    table = where(findings.simulation.pooled, truth=ALL)
    methods = [HEADLINE, *(name for name in ESTIMATORS if name in set(table["method"]))]
    rows, labels = _rows_by_family(dict.fromkeys(FAMILIES, methods))
    figure, grid = marks.world_panels(findings, height=0.9 + marks.ROW * len(labels))
    for world, axes in grid.items():
        placed = _placed(where(table, world=world), rows, "method")
        tails = placed["log_error_q05"], placed["log_error_q95"]
        _medians(axes, placed, "log_error", marks.largest_shown(tails), labels)
        marks.ranges(axes, placed["row"], *tails, colour=PALE, width=7)
    legend(figure, {"5th to 95th percentile": key(PALE, marker="s", markersize=8)} | _median_key())
    return foot(figure, findings, "Absolute error of log RR, over all learners")


def coverage(findings: Findings) -> Figure:
    if not findings.simulation.is_conclusive:
        return notice("Coverage is not drawn truth by truth, as the replicates are too few.")
    tried = set(findings.simulation.records["truth"])
    independent = [truth for truth in INDEPENDENT_TRUTHS if truth in tried]
    truths = {"learners": findings.settings.learners, "independent": independent}
    rows, labels = _rows_by_family(truths)
    table, confidence = findings.simulation.pooled, findings.settings.confidence
    figure, grid = marks.world_panels(findings, height=0.9 + 1.2 * marks.ROW * len(labels))
    for world, axes in grid.items():
        axes.set(xlim=(-3, 103), xticks=[0, 25, 50, 75, 100])
        axes.grid(axis="x")
        axes.axvline(100 * confidence, color=GREY, linewidth=0.8, linestyle="--")
        marks.label_rows(axes, labels, headings=HEADINGS.values())
        for method, shift, colour, style in [
            (HEADLINE, -0.15, INK, {}),
            ("paper", 0.15, GREY, marks.HOLLOW),
        ]:
            placed = _placed(where(table, world=world, method=method), rows, "truth")
            shares = placed[["coverage"]].to_numpy() + np.outer(placed["coverage_se"], [0, -2, 2])
            marks.intervals(
                axes, placed["row"] + shift, 100 * shares.clip(0, 1), colour, 1, ms=4, **style
            )
    keys = {
        "The headline's sampling interval": key(INK),
        "The paper's interval": key(GREY, **marks.HOLLOW),
        f"Nominal {level(confidence)}": marks.line(GREY, 0.8, linestyle="--"),
    }
    legend(figure, keys)
    figure.supxlabel("Intervals that held the true ratio (%), ± 2 Monte Carlo errors")
    return figure


@if_simulated
def out_of_sample(findings: Findings) -> Figure:
    titles, fits = findings.titles, drawn_fits(findings, "paper")
    worlds, learners = list(findings.study.worlds), findings.settings.learners
    rows, labels = _rows_by_family(dict.fromkeys(FAMILIES, worlds), titles)
    metrics = {
        "world_brier_skill": "Brier skill",
        "world_calibration_error": "Mean calibration error (probability)",
    }
    figure, grid = panels(metrics.values(), height=0.8 + 1.5 * marks.ROW * len(labels))
    fits = _placed(fits, rows, "world")
    shifts = dict(zip(learners, np.linspace(-0.4, 0.4, len(learners) + 2)[1:-1], strict=True))
    for metric, axes in zip(metrics, grid, strict=True):
        for learner, own in fits.groupby("learner", sort=False):
            y = own["row"] + shifts[learner]
            marks.dots(
                axes, y, own[metric], colour=colour_of(learner), markersize=2.6, mew=0, alpha=0.7
            )
        marks.label_rows(axes, labels, headings=HEADINGS.values())
        marks.few_ticks(axes.xaxis, 5)
        axes.grid(axis="x")
    legend(figure, learner_keys(learners))
    return foot(figure, findings, "Against outcomes drawn in the counterfactual world")


def _rows_by_family(
    members: Mapping[str, Sequence[str]], titles: dict[str, str] | None = None
) -> tuple[dict[tuple[str, str], int], list[str]]:
    """The row of each family's members, under a row for its heading; and every row's label."""
    rows, labels = {}, []
    for family, names in members.items():
        labels.append(HEADINGS[family])
        for name in names:
            rows[family, name] = len(labels)
            labels.append(titles[name] if titles else model_label(name))
    return rows, labels


def _placed(table: pd.DataFrame, rows: dict[tuple[str, str], int], member: str) -> pd.DataFrame:
    """The records that have a row in the figure, with that `row`."""
    places = pd.Series(rows, name="row").rename_axis(["family", member]).reset_index()
    return table.merge(places)


def _medians(axes: Axes, placed: pd.DataFrame, column: str, top: float, labels: list[str]) -> None:
    axes.set_xlim(-0.02 * top, top)
    axes.grid(axis="x")
    marks.few_ticks(axes.xaxis)
    marks.label_rows(axes, labels, headings=HEADINGS.values())
    median, margin = placed[column], 2 * placed[f"{column}_se"]
    ends = np.c_[median, (median - margin).clip(0), median + margin]
    marks.intervals(axes, placed["row"], ends, marker="|", markersize=9, mew=1.4, zorder=3)


def _median_key() -> dict[str, Artist]:
    return {"Median ± 2 Monte Carlo errors": marks.line(INK, 1.4, marker="|", markersize=9)}


def _strip(axes: Axes, row: int, values: pd.Series, colour: str) -> None:
    """Points spread evenly over the row's height. One beyond the frame sits on its edge."""
    spread = (np.arange(len(values)) * 0.618 + 0.5) % 1 - 0.5
    inside = values.clip(upper=axes.get_xlim()[1])
    marks.dots(axes, row + 0.6 * spread, inside, colour=colour, markersize=2.8, mew=0, alpha=0.7)
