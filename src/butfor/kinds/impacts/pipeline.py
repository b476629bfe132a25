"""The seven pipelines. A step names its function, inputs, outputs and settings."""

from butfor.graph.steps import Steps
from butfor.kinds.impacts import answers, estimation, nodes, outside
from butfor.kinds.impacts.audit import attribution, claims, overlap, selection
from butfor.kinds.impacts.confounding import bound_omitted_causes
from butfor.kinds.impacts.diagnostics import diagnose_shift
from butfor.kinds.impacts.emitters import attribute_to_emitters
from butfor.kinds.impacts.left_out import count_left_out
from butfor.kinds.impacts.places import map_effect
from butfor.kinds.impacts.propensity import score_propensity
from butfor.kinds.impacts.scope import validate_table
from butfor.kinds.impacts.sensitivity import leave_parts_out
from butfor.kinds.impacts.simulation import run_replicates
from butfor.kinds.impacts.specifications import join_uncertainties
from butfor.kinds.impacts.surroundings import build_predictors
from butfor.kinds.impacts.training import fit_final_models
from butfor.kinds.impacts.verdict import judge_worlds
from butfor.study.settings import Settings

step = Steps(Settings)

TRAINED = "worlds folds training surrounding_days"
REPLICATES = "learners replicates full_replicates"

STAGES = {
    "ingest": [
        step(validate_table, "study_table world_tables", "observations", "study"),
        step(count_left_out, "study_table observations", "rows_by_year largest_left_out", "study"),
    ],
    "features": [
        step(
            build_predictors,
            "study_table observations world_tables linked",
            "worlds surrounding_days",
            "study seed",
        ),
        step(nodes.make_folds, "observations worlds", "folds", "study"),
        # Here, not in diagnose, because an estimator of the audit weights by it.
        step(score_propensity, "worlds folds", "propensity", "study"),
    ],
    "train": [
        step(
            nodes.tune_and_cross_fit,
            "worlds folds propensity",
            "candidates training",
            "study learners trees candidates seed",
        ),
        step(
            fit_final_models,
            "worlds folds candidates",
            "final_models full_fit_predictions",
            "study seed",
        ),
    ],
    "attribute": [
        step(estimation.predict_without_windows, TRAINED, "predictions_without_windows", "seed"),
        step(
            estimation.estimate_without_windows,
            "worlds folds predictions_without_windows surrounding_days world_tables",
            "estimates_without_windows",
            "study confidence seed",
        ),
        step(
            estimation.estimate_ratios,
            f"{TRAINED} world_tables estimates_without_windows",
            "specifications targeted",
            "study confidence seed",
        ),
        step(join_uncertainties, "specifications", "answer"),
        # So that the ledger has the answer of a run that is stopped before its checks.
        step(answers.state_unchecked, "answer", "unchecked_answers", "study"),
        step(nodes.estimate_subsets, "specifications", "subsets", "study"),
        step(
            attribute_to_emitters,
            "specifications world_tables answer",
            "emitters",
            "study confidence",
        ),
        step(map_effect, "specifications observations", "cells", "study"),
        step(
            bound_omitted_causes, "specifications surrounding_days answer", "confounding", "study"
        ),
        step(leave_parts_out, "specifications", "sensitivity", "study"),
        step(
            outside.outside_predictions,
            "outside_predictions folds",
            "outside",
            "study learners",
            name="align_outside",
        ),
        step(outside.score_predictions, "specifications outside", "skill"),
        step(
            attribution.compare_estimators,
            "specifications training propensity full_fit_predictions outside",
            "attribution",
        ),
        step(claims.find_possible_claims, "specifications candidates attribution", "claims"),
    ],
    "simulate": [
        # Apart, so that the other scenarios are let go before the replicates need the room.
        step(
            nodes.prepare_experiment,
            "worlds folds propensity candidates training surrounding_days",
            "experiment",
            "study retune confidence seed",
        ),
        step(run_replicates, "experiment earlier_replicates", "replicates", REPLICATES),
        step(nodes.summarise_replicates, "replicates", "simulation subset_coverage", REPLICATES),
        step(selection.compare_metrics, "simulation", "selection"),
    ],
    "diagnose": [
        step(
            diagnose_shift,
            "worlds folds training outside_predictions propensity",
            "diagnostics",
            "study learners",
        ),
        step(
            overlap.score_lightgbm_propensity,
            "observations world_tables linked folds",
            "lightgbm_propensity",
            "study trees seed",
        ),
        step(overlap.describe_overlap, "worlds propensity lightgbm_propensity", "overlap"),
    ],
    "report": [
        step(
            judge_worlds,
            "observations rows_by_year worlds surrounding_days skill answer confounding "
            "diagnostics simulation linked",
            "verdicts",
            "study learners confidence seed",
        ),
        step(
            nodes.judge_subsets,
            "subsets subset_coverage simulation verdicts",
            "levels",
            "confidence",
        ),
        step(
            answers.state_answers,
            "worlds folds answer targeted levels emitters verdicts",
            "answers",
            "study confidence seed",
        ),
    ],
}
