"""From a study's raw input to a forecast that has been tested on later years, and its report."""

from kedro.pipeline import Node, Pipeline

from butfor.kinds.forecast.analysis import ForecastFindings
from butfor.kinds.forecast.building import tables_of
from butfor.kinds.forecast.evaluation import evaluate
from butfor.kinds.forecast.fitting import fit_forecasters
from butfor.kinds.forecast.report.figures import FIGURES, draw_figures
from butfor.kinds.forecast.report.page import render_page
from butfor.kinds.forecast.report.results import results_of
from butfor.kinds.forecast.report.tables import csv_tables
from butfor.kinds.forecast.rows import prepare_rows
from butfor.kinds.forecast.validation import validate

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
            Node(ForecastFindings, [SETTINGS, *found], "forecast_findings", name="gather_forecast"),
            Node(draw_figures, "forecast_findings", figures, name="draw_forecast"),
            Node(csv_tables, "forecast_findings", "forecast_tables", name="export_forecast"),
            Node(results_of, reported, "forecast_results", name="collect_forecast"),
            Node(render_page, reported | figures, "forecast_report", name="write_forecast_report"),
        ]
    )
