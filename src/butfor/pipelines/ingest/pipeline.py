"""Read and validate the study's table."""

from kedro.pipeline import Node, Pipeline

from butfor.pipelines.ingest.nodes import validate_table


def create_pipeline() -> Pipeline:
    inputs = ["study_table", "params:settings"]
    return Pipeline([Node(validate_table, inputs, "observations", name="validate_table")])
