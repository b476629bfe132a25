"""From a daily panel to the crossover analysis, the tests of its skill, and their report."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from kedro.pipeline import Node, Pipeline

from butfor.heatwaves.classifier import classify
from butfor.heatwaves.crossover import make_crossover
from butfor.heatwaves.findings import HeatwaveFindings
from butfor.heatwaves.gains import fit_gains
from butfor.heatwaves.ideal_types import find_ideal_types
from butfor.heatwaves.panel import first_panel, second_panel
from butfor.heatwaves.placebo import run_placebo
from butfor.heatwaves.replication import replicate
from butfor.heatwaves.rule import find_heat_waves
from butfor.heatwaves.skill import score_forecasts
from butfor.heatwaves.unseen_years import forecast_unseen_years
from butfor.pipelines.heatwave.nodes import gather
from butfor.reporting.heatwave.figures import FIGURES, draw_figures
from butfor.reporting.heatwave.page import render_page
from butfor.reporting.heatwave.results import csv_tables, results_of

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
