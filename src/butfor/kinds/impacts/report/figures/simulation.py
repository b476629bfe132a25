"""Errors and coverage under known truths (Chou et al. 2025, Figure 3, Supplement 1 and 6)."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from butfor.frames import where
from butfor.kinds.impacts.estimate import HEADLINE
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.labels import FAMILIES, REPLICATES_DRAWN, model_label
from butfor.kinds.impacts.simulation_summary import ALL, ENOUGH_REPLICATES
from butfor.report import marks
from butfor.report.drawing import learner_keys, notice
from butfor.report.forest import forest, rows, scattered, symbol
from butfor.report.names import GREY, INK, PALE, colour_of
from butfor.report.numbers import counted, level

Draw = Callable[[Findings], Figure]
MEDIAN = "Median ± 2 Monte Carlo errors"


def if_simulated(draw: Draw) -> Draw:
    """A figure's file may travel without the page's warning, so it carries its own."""

    def drawn(findings: Findings) -> Figure:
        if findings.simulation.records.empty:
            return notice("This run made no tests on known answers: `replicates` is 0.")
        figure, count = draw(findings), findings.simulation.full_replicates
        if count < ENOUGH_REPLICATES:
            few = f"Each learner had {counted(count, 'replicate')} per truth: too few to compare"
            figure.supxlabel(f"{figure.get_supxlabel()}\n{few}".strip(), linespacing=1.6)
        return figure

    return drawn


def drawn_fits(findings: Findings, estimator: str) -> pd.DataFrame:
    records = where(findings.simulation.records, estimator=estimator)
    return records[records["replicate"] < REPLICATES_DRAWN]


@if_simulated
def errors(findings: Findings) -> Figure:
    label = "Absolute error of log RR, targeted estimator"
    return _errors_by_learner(findings, "targeted", "log_error", label)


@if_simulated
def paper_errors(findings: Findings) -> Figure:
    label = "The paper's error: |log(predicted / true counterfactual risk)|"
    return _errors_by_learner(findings, "paper", "paper_error", label)


def _errors_by_learner(findings: Findings, estimator: str, error: str, label: str) -> Figure:
    fits = drawn_fits(findings, estimator).sort_values(["world", "learner"], kind="stable")
    medians = where(findings.simulation.errors, estimator=estimator, truth=ALL)
    colours = [GREY if name == HEADLINE else colour_of(name) for name in fits["learner"]]
    drawn = [
        _with_error(medians[medians["learner"] != ALL], error, "learner", "median"),
        _by_family(fits, [error], "learner", "speck", colour=colours, shift=scattered(fits)),
    ]
    keys = {"One fit": symbol("speck", GREY), MEDIAN: symbol("median")}
    return forest(findings.sides(), drawn, label, keys, frame=_from_zero)


@if_simulated
def estimator_errors(findings: Findings) -> Figure:
    table = where(findings.simulation.pooled, truth=ALL)
    tails = ["log_error", "log_error_q05", "log_error_q95"]
    drawn = [
        _by_family(table, tails, "method", "bar", colour=PALE),
        _with_error(table, "log_error", "method", "median"),
    ]
    keys = {"5th to 95th percentile": symbol("bar", PALE), MEDIAN: symbol("median")}
    label = "Absolute error of log RR, over all learners"
    return forest(findings.sides(), drawn, label, keys, frame=_from_zero)


def coverage(findings: Findings) -> Figure:
    if not findings.simulation.is_conclusive:
        return notice("Coverage is not drawn truth by truth, as the replicates are too few.")
    table, confidence = findings.simulation.pooled, findings.settings.confidence
    table = table[table["truth"] != ALL]

    def frame(axes: Axes, _: Any) -> None:
        axes.set(xlim=(-0.03, 1.03))
        axes.set_xticks(np.linspace(0, 1, 5), ["0", "25", "50", "75", "100"])
        axes.grid(axis="x")
        axes.axvline(confidence, color=GREY, linewidth=0.8, linestyle="--")

    drawn = [
        _with_error(where(table, method=method), "coverage", "truth", style, 1, colour=c, shift=by)
        for method, style, c, by in [
            (HEADLINE, "plain", INK, -0.15),
            ("paper", "hollow", GREY, 0.15),
        ]
    ]
    keys = {
        "The headline's sampling interval": symbol("plain"),
        "The paper's interval": symbol("hollow", GREY),
        f"Nominal {level(confidence)}": marks.line(GREY, 0.8, linestyle="--"),
    }
    label = "Intervals that held the true ratio (%), ± 2 Monte Carlo errors"
    return forest(findings.sides(), drawn, label, keys, frame=frame, spacing=1.2)


@if_simulated
def out_of_sample(findings: Findings) -> Figure:
    fits, learners = drawn_fits(findings, "paper"), findings.settings.learners
    fits = fits.assign(title=fits["world"].map(findings.titles))
    metrics = {
        "world_brier_skill": "Brier skill",
        "world_calibration_error": "Mean calibration error (probability)",
    }
    shifts = dict(zip(learners, np.linspace(-0.4, 0.4, len(learners) + 2)[1:-1], strict=True))
    look = {"colour": fits["learner"].map(colour_of), "shift": fits["learner"].map(shifts)}
    drawn = [_by_family(fits, [name], "title", "speck", panel=name, **look) for name in metrics]
    label = "Against outcomes drawn in the counterfactual world"
    return forest(metrics, drawn, label, learner_keys(learners), frame=_from_zero)


def _by_family(
    table: pd.DataFrame, values: list[str], named: str, style: str, **more: Any
) -> pd.DataFrame:
    """Rows under a heading for each family of truths."""
    headings = table["family"].map(
        {name: f"Under {said.lower()}" for name, said in FAMILIES.items()}
    )
    drawn = rows(table, values, table[named].map(model_label), style, heading=headings, **more)
    return drawn.dropna(subset="heading")


def _with_error(
    table: pd.DataFrame, value: str, named: str, style: str, most: float = np.inf, **more: Any
) -> pd.DataFrame:
    margin = 2 * table[f"{value}_se"]
    table = table.assign(
        low=(table[value] - margin).clip(0), high=(table[value] + margin).clip(0, most)
    )
    return _by_family(table, [value, "low", "high"], named, style, **more)


def _from_zero(axes: Axes, values: pd.DataFrame) -> None:
    """Or from below it, where a value is."""
    top = marks.largest_shown(values, 0.995)
    axes.set_xlim(min(0, values["value"].min()) - 0.02 * top, top)
    axes.grid(axis="x")
    marks.few_ticks(axes.xaxis)
