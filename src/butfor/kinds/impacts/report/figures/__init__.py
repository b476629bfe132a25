"""Every figure of the attribution report, and when one does not apply."""

from collections.abc import Callable

from matplotlib.figure import Figure

from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.figures import (
    calibration,
    claims,
    events,
    metrics,
    parts,
    ratios,
    shift,
    simulation,
)
from butfor.report.drawing import notice, png

FIGURES: dict[str, Callable[[Findings], Figure]] = {
    "headline": ratios.headline,
    "levels": parts.levels,
    "map": parts.effect_map,
    "learners": ratios.learners,
    "specification_curve": claims.specification_curve,
    "spread": claims.spread,
    "leave_out": ratios.leave_out,
    "event_fractions": events.event_fractions,
    "one_event": events.one_event,
    "propensity": shift.propensity,
    "temperatures": calibration.temperatures,
    "temperature_calibration": calibration.temperature_calibration,
    "components": shift.components,
    "block_calibration": calibration.block_calibration,
    "coverage": simulation.coverage,
    "errors": simulation.errors,
    "metrics_and_error": metrics.metrics_and_error,
    "paper_errors": simulation.paper_errors,
    "estimator_errors": simulation.estimator_errors,
    "other_metrics_and_error": metrics.other_metrics_and_error,
    "event_differences": events.event_differences,
    "metrics_and_ate_error": metrics.metrics_and_ate_error,
    "out_of_sample": simulation.out_of_sample,
}


def draw_figures(findings: Findings) -> dict[str, bytes]:
    """A PNG for every name. One that does not apply says why."""
    reasons = not_applicable(findings)
    return {
        name: png(notice, reasons[name]) if name in reasons else png(draw, findings)
        for name, draw in FIGURES.items()
    }


def not_applicable(findings: Findings) -> dict[str, str]:
    """The figures that these findings cannot give, each with the reason."""
    diagnostics = findings.diagnostics
    obstacles = [
        (
            parts.drawn_levels(findings).empty,
            ["levels"],
            "No level of a `by` column has a ratio to draw.",
        ),
        (findings.cells.empty, ["map"], "The study's rows have no `coordinates` that differ."),
        (
            (findings.headline["verdict"] == "unsupported").all(),
            ["headline"],
            "Every world is unsupported, so there is no headline to draw.",
        ),
        (
            len(findings.settings.learners) < 2,
            ["event_fractions", "one_event", "event_differences"],
            "Single events are shown only as a range over learners, and this run has one learner.",
        ),
        (
            diagnostics.temperature_calibration.empty,
            ["temperatures", "temperature_calibration"],
            "The study declares no temperature column, so nothing is shown by temperature.",
        ),
        (
            diagnostics.component_arrows.empty,
            ["components"],
            "Principal components need two numeric predictors, and this study has fewer.",
        ),
        (
            not findings.simulation.is_conclusive,
            ["coverage"],
            "Coverage is not drawn truth by truth, as the replicates are too few.",
        ),
    ]
    return {name: reason for applies, names, reason in obstacles if applies for name in names}
