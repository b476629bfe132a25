"""Judge each world, and write the report with its tables and figures."""

from kedro.pipeline import Node, Pipeline

from butfor.kinds.impacts.report.figures import FIGURES, draw_figures
from butfor.kinds.impacts.report.page import render_page
from butfor.kinds.impacts.report.results import results_of
from butfor.kinds.impacts.report.tables import csv_tables
from butfor.kinds.impacts.verdict import judge
from butfor.pipelines.report.nodes import gather

PARTS = [
    *("observations", "worlds", "folds", "candidates", "training", "attribution", "claims"),
    *("sensitivity", "simulation", "diagnostics", "verdicts"),
]


def create_pipeline() -> Pipeline:
    figures = {name: f"figure_{name}" for name in FIGURES}
    return Pipeline(
        [
            Node(
                judge,
                ["worlds", "folds", "attribution", "diagnostics", "simulation", "params:settings"],
                "verdicts",
                name="judge_worlds",
            ),
            Node(
                gather,
                {"settings": "params:settings"} | {part: part for part in PARTS},
                "findings",
                name="gather_findings",
            ),
            Node(draw_figures, "findings", figures, name="draw_figures", namespace="page"),
            Node(csv_tables, "findings", "tables", name="export_tables"),
            Node(results_of, ["findings", "provenance"], "results", name="collect_results"),
            Node(
                render_page,
                {"findings": "findings", "provenance": "provenance"} | figures,
                "report",
                name="write_report",
                namespace="page",  # kedro-viz folds the figures away until it is opened
            ),
        ]
    )
