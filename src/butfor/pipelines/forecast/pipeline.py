"""From a study's raw input to a forecast that has been tested on later years, and its report."""

from kedro.pipeline import Node, Pipeline

from butfor.forecasting.analysis import Findings
from butfor.forecasting.building import tables_of
from butfor.forecasting.evaluation import evaluate
from butfor.forecasting.fitting import fit_forecasters
from butfor.forecasting.rows import prepare_rows
from butfor.forecasting.validation import validate
from butfor.reporting.forecast.figures import FIGURES, draw_figures
from butfor.reporting.forecast.page import render_page
from butfor.reporting.forecast.results import results_of
from butfor.reporting.forecast.tables import csv_tables

SETTINGS = "params:settings"


def create_pipeline() -> Pipeline:
    rows = ["forecast_rows", "forecast_predictors"]
    found = ["forecast_rows", "forecast_validation", "forecast_models", "forecast_evidence"]
    figures = {name: f"forecast_figure_{name}" for name in FIGURES}
    reported = {"findings": "forecast_findings", "provenance": "forecast_provenance"}
    return Pipeline(
        [
            Node(tables_of, ["forecast_source", SETTINGS], "forecast_designs", name="build_tables"),
            Node(prepare_rows, ["forecast_designs", SETTINGS], rows, name="split_in_time"),
            Node(validate, [*rows, SETTINGS], "forecast_validation", name="validate_forward"),
            Node(
                fit_forecasters,
                [*rows, "forecast_validation", SETTINGS],
                "forecast_models",
                name="fit_forecasters",
            ),
            Node(
                evaluate,
                [*rows, "forecast_models", SETTINGS],
                "forecast_evidence",
                name="test_on_later_years",
            ),
            Node(Findings, [SETTINGS, *found], "forecast_findings", name="gather_forecast"),
            Node(draw_figures, "forecast_findings", figures, name="draw_forecast"),
            Node(csv_tables, "forecast_findings", "forecast_tables", name="export_forecast"),
            Node(results_of, reported, "forecast_results", name="collect_forecast"),
            Node(render_page, reported | figures, "forecast_report", name="write_forecast_report"),
        ]
    )
