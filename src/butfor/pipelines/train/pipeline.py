"""Tune every learner, and give each row held-out probabilities in every world."""

from kedro.pipeline import Node, Pipeline

from butfor.pipelines.train.nodes import fit_on_all_rows, tune_and_cross_fit


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                tune_and_cross_fit,
                ["worlds", "folds", "propensity", "params:settings"],
                ["candidates", "training"],
                name="tune_and_cross_fit",
            ),
            Node(
                fit_on_all_rows,
                ["worlds", "folds", "candidates", "params:settings"],
                ["final_models", "full_fit_predictions"],
                name="fit_final_models",
            ),
        ]
    )
