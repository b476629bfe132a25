"""Derive the predictors in every world, and cut the years into blocks."""

from kedro.pipeline import Node, Pipeline

from butfor.kinds.impacts.propensity import spline_propensity
from butfor.pipelines.features.nodes import folds_of, worlds_of


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                worlds_of,
                ["observations", "world_tables", "params:settings"],
                "worlds",
                name="build_worlds",
            ),
            Node(
                folds_of, ["observations", "worlds", "params:settings"], "folds", name="make_folds"
            ),
            # Here, not in diagnose, because the estimators and the simulation weight by it.
            Node(
                spline_propensity,
                ["worlds", "folds", "params:settings"],
                "propensity",
                name="score_propensity",
            ),
        ]
    )
