"""Measure how far each world lies from the observed one, and how the learners fare on the way."""

from kedro.pipeline import Node, Pipeline

from butfor.kinds.impacts.propensity import lightgbm_propensity
from butfor.pipelines.diagnose.nodes import diagnose_shift


def create_pipeline() -> Pipeline:
    trained = ["worlds", "folds", "training", "outside_predictions"]
    return Pipeline(
        [
            Node(
                lightgbm_propensity,
                ["observations", "world_tables", "folds", "params:settings"],
                "lightgbm_propensity",
                name="score_lightgbm_propensity",
            ),
            Node(
                diagnose_shift,
                [*trained, "propensity", "lightgbm_propensity", "params:settings"],
                "diagnostics",
                name="diagnose_shift",
            ),
        ]
    )
