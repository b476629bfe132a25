"""Estimate the ratios, and find how else they could have come out."""

from kedro.pipeline import Node, Pipeline

from butfor.pipelines.attribute.nodes import estimate, find_claims, leave_parts_out


def create_pipeline() -> Pipeline:
    trained = ["worlds", "folds", "propensity", "params:settings", "training"]
    return Pipeline(
        [
            Node(
                estimate,
                [*trained, "full_fit_predictions", "outside_predictions"],
                "attribution",
                name="estimate_ratios",
            ),
            Node(
                find_claims,
                ["worlds", "folds", "candidates", "attribution", "params:settings"],
                "claims",
                name="find_possible_claims",
            ),
            Node(leave_parts_out, trained, "sensitivity", name="leave_parts_out"),
        ]
    )
