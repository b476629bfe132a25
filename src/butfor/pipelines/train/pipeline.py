"""Tune every learner, and give each row held-out probabilities in every world."""

from kedro.pipeline import Node, Pipeline

from butfor.pipelines.train.nodes import cross_fit, fit_on_all_rows, tune


def create_pipeline() -> Pipeline:
    tried = ["worlds", "folds", "candidates", "params:settings"]
    return Pipeline(
        [
            Node(
                cross_fit,
                ["worlds", "folds", "propensity", "params:settings"],
                "candidates",
                name="cross_fit_candidates",
            ),
            Node(tune, tried, "training", name="choose_candidates"),
            Node(
                fit_on_all_rows,
                tried,
                ["final_models", "full_fit_predictions"],
                name="fit_final_models",
            ),
        ]
    )
