"""From a daily panel to the crossover analysis, the tests of its skill, and their report."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from kedro.pipeline import Node, Pipeline

from butfor.kinds.precursors.classifier import classify
from butfor.kinds.precursors.crossover import make_crossover
from butfor.kinds.precursors.findings import HeatwaveFindings
from butfor.kinds.precursors.gains import fit_gains
from butfor.kinds.precursors.ideal_types import find_ideal_types
from butfor.kinds.precursors.panel import first_panel, second_panel
from butfor.kinds.precursors.placebo import run_placebo
from butfor.kinds.precursors.replication import replicate
from butfor.kinds.precursors.report.figures import FIGURES, draw_figures
from butfor.kinds.precursors.report.page import render_page
from butfor.kinds.precursors.report.results import csv_tables, results_of
from butfor.kinds.precursors.rule import find_heat_waves
from butfor.kinds.precursors.skill import score_forecasts
from butfor.kinds.precursors.unseen_years import forecast_unseen_years
from butfor.pipelines.heatwave.nodes import gather

SETTINGS = "params:settings"


def create_pipeline() -> Pipeline:
    parts = {field.name: f"heatwave_{field.name}" for field in fields(HeatwaveFindings)}
    figures = {name: f"heatwave_figure_{name}" for name in FIGURES}
    findings = "heatwave_findings"
    reported = {"findings": findings, "provenance": "heatwave_provenance"}
    return Pipeline(
        [
            _step(first_panel, ["table"], "panel"),
            _step(second_panel, ["second_table", "panel"], "second_panel"),
            _step(find_heat_waves, ["panel"], "waves"),
            _step(make_crossover, ["panel", "waves"], "crossover"),
            _step(fit_gains, ["crossover"], "gains"),
            _step(find_ideal_types, ["panel", "crossover"], "ideal_types"),
            _step(classify, ["panel", "ideal_types"], "classifier"),
            _step(replicate, ["panel", "second_panel", "ideal_types"], "replicated"),
            _step(run_placebo, ["panel", "waves", "ideal_types"], "placebo"),
            _step(forecast_unseen_years, ["panel"], "forecasts"),
            _step(score_forecasts, ["forecasts"], "skill"),
            Node(gather, parts | {"settings": SETTINGS}, findings, name="heatwave_gather"),
            Node(draw_figures, findings, figures, name="heatwave_draw_figures"),
            Node(csv_tables, findings, "heatwave_tables", name="heatwave_export_tables"),
            Node(results_of, reported, "heatwave_results", name="heatwave_collect_results"),
            Node(render_page, reported | figures, "heatwave_report", name="heatwave_write_report"),
        ]
    )


def _step(function: Callable[..., Any], inputs: list[str], output: str) -> Node:
    """A function of some datasets and then the settings."""
    datasets = [*(f"heatwave_{name}" for name in inputs), SETTINGS]
    return Node(function, datasets, f"heatwave_{output}", name=f"heatwave_{function.__name__}")
