"""Errors and coverage under known truths (Chou et al. 2025, Figure 3, Supplement 1 and 6)."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from butfor.kinds.impacts.audit.estimators import ESTIMATORS
from butfor.kinds.impacts.estimate import HEADLINE
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.figures.axes import (
    HOLLOW,
    ROW,
    dots,
    few_ticks,
    label_rows,
    largest_shown,
    ranges,
    world_panels,
)
from butfor.kinds.impacts.report.labels import FAMILIES, model_label, world_titles
from butfor.kinds.impacts.report.selections import REPLICATES_DRAWN, pooled_errors, where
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


def foot(figure: Figure, findings: Findings, label: str) -> None:
    """The label under all panels. A figure's file may travel without the page's warning."""
    if (count := findings.simulation.full_replicates) < ENOUGH_REPLICATES:
        warning = f"Only {counted(count, 'replicate')} per truth: too few to compare learners"
        label = f"{label}\n{warning}".strip()
    figure.supxlabel(label, linespacing=1.6)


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
    figure, grid = world_panels(findings, height=0.9 + ROW * len(labels))
    for world, axes in grid.items():
        of_world = where(fits, world=world)
        _error_axis(axes, largest_shown(of_world[error], 0.995), labels)
        for (family, name), row in rows.items():
            colour = GREY if name == HEADLINE else colour_of(name)
            _strip(axes, row, where(of_world, family=family, learner=name)[error], colour)
        _with_monte_carlo_error(axes, _placed(where(medians, world=world), rows, "learner"), error)
    median = key(INK, marker="|", markersize=9, linestyle="-")
    legend(figure, {"One fit": key(GREY, markersize=3), "Median ± 2 Monte Carlo errors": median})
    foot(figure, findings, label)
    return figure


@if_simulated
def estimator_errors(findings: Findings) -> Figure:
    table = where(pooled_errors(findings), truth=ALL)
    methods = [HEADLINE, *(name for name in ESTIMATORS if name in set(table["method"]))]
    rows, labels = _rows_by_family(dict.fromkeys(FAMILIES, methods))
    figure, grid = world_panels(findings, height=0.9 + ROW * len(labels))
    for world, axes in grid.items():
        placed = _placed(where(table, world=world), rows, "method")
        tails = placed["log_error_q05"], placed["log_error_q95"]
        _error_axis(axes, largest_shown(tails), labels)
        ranges(axes, placed["row"], *tails, colour=PALE, width=7)
        _with_monte_carlo_error(axes, placed, "log_error")
    keys = {
        "5th to 95th percentile": key(PALE, marker="s", markersize=8),
        "Median ± 2 Monte Carlo errors": key(INK, marker="|", markersize=9, linestyle="-"),
    }
    legend(figure, keys)
    foot(figure, findings, "Absolute error of log RR, over all learners")
    return figure


def coverage(findings: Findings) -> Figure:
    if not findings.simulation.is_conclusive:
        return notice("Coverage is not drawn truth by truth, as the replicates are too few.")
    tried = set(findings.simulation.records["truth"])
    independent = [truth for truth in INDEPENDENT_TRUTHS if truth in tried]
    truths = {"learners": findings.settings.learners, "independent": independent}
    rows, labels = _rows_by_family(truths)
    table, confidence = pooled_errors(findings), findings.settings.confidence
    figure, grid = world_panels(findings, height=0.9 + 1.2 * ROW * len(labels))
    for world, axes in grid.items():
        axes.set(xlim=(-3, 103), xticks=[0, 25, 50, 75, 100])
        axes.grid(axis="x")
        axes.axvline(100 * confidence, color=GREY, linewidth=0.8, linestyle="--")
        label_rows(axes, labels, headings=HEADINGS.values())
        for method, shift, colour, style in [
            (HEADLINE, -0.15, INK, {}),
            ("paper", 0.15, GREY, HOLLOW),
        ]:
            placed = _placed(where(table, world=world, method=method), rows, "truth")
            y, share, margin = placed["row"] + shift, placed["coverage"], 2 * placed["coverage_se"]
            ends = (100 * (share + sign * margin).clip(0, 1) for sign in (-1, 1))
            ranges(axes, y, *ends, colour=colour, width=1)
            dots(axes, y, 100 * share, colour=colour, markersize=4, **style)
    keys = {
        "The headline's sampling interval": key(INK),
        "The paper's interval": key(GREY, **HOLLOW),
        f"Nominal {level(confidence)}": key(GREY, marker="", linestyle="--", linewidth=0.8),
    }
    legend(figure, keys)
    foot(figure, findings, "Intervals that held the true ratio (%), ± 2 Monte Carlo errors")
    return figure


@if_simulated
def out_of_sample(findings: Findings) -> Figure:
    titles, fits = world_titles(findings), drawn_fits(findings, "paper")
    worlds, learners = list(findings.settings.study.worlds), findings.settings.learners
    rows, labels = _rows_by_family(dict.fromkeys(FAMILIES, worlds), titles)
    metrics = {
        "world_brier_skill": "Brier skill",
        "world_calibration_error": "Mean calibration error (probability)",
    }
    figure, grid = panels(metrics.values(), height=0.8 + 1.5 * ROW * len(labels))
    fits = _placed(fits, rows, "world")
    shifts = dict(zip(learners, np.linspace(-0.4, 0.4, len(learners) + 2)[1:-1], strict=True))
    for metric, axes in zip(metrics, grid, strict=True):
        for learner, own in fits.groupby("learner", sort=False):
            y = own["row"] + shifts[learner]
            dots(axes, y, own[metric], colour=colour_of(learner), markersize=2.6, mew=0, alpha=0.7)
        label_rows(axes, labels, headings=HEADINGS.values())
        few_ticks(axes.xaxis, 5)
        axes.grid(axis="x")
    legend(figure, learner_keys(learners))
    foot(figure, findings, "Against outcomes drawn in the counterfactual world")
    return figure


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


def _error_axis(axes: Axes, top: float, labels: list[str]) -> None:
    axes.set_xlim(-0.02 * top, top)
    axes.grid(axis="x")
    few_ticks(axes.xaxis)
    label_rows(axes, labels, headings=HEADINGS.values())


def _strip(axes: Axes, row: int, values: pd.Series, colour: str) -> None:
    """Points spread evenly over the row's height. One beyond the frame sits on its edge."""
    spread = (np.arange(len(values)) * 0.618 + 0.5) % 1 - 0.5
    inside = values.clip(upper=axes.get_xlim()[1])
    dots(axes, row + 0.6 * spread, inside, colour=colour, markersize=2.8, mew=0, alpha=0.7)


def _with_monte_carlo_error(axes: Axes, placed: pd.DataFrame, column: str) -> None:
    median, margin = placed[column], 2 * placed[f"{column}_se"]
    ranges(axes, placed["row"], (median - margin).clip(0), median + margin, colour=INK, width=1.2)
    dots(axes, placed["row"], median, colour=INK, marker="|", markersize=9, mew=1.4)
