"""Measure the method's error on this table, against truths that are known."""

from kedro.pipeline import Node, Pipeline

from butfor.pipelines.simulate.nodes import simulate, summarise_wanted


def create_pipeline() -> Pipeline:
    trained = ["worlds", "folds", "propensity", "candidates", "training"]
    return Pipeline(
        [
            Node(
                simulate,
                [*trained, "earlier_replicates", "params:settings"],
                "replicates",
                name="run_replicates",
            ),
            Node(
                summarise_wanted,
                ["replicates", "params:settings"],
                "simulation",
                name="summarise_replicates",
            ),
        ]
    )
