"""What an attribution reads and stores, by layer, with the columns of each table."""

from butfor.climate.linked import studies_named
from butfor.climate.worlds import Worlds
from butfor.graph import stores
from butfor.graph.stores import Memory, Source, Table, Tables
from butfor.kinds.impacts.audit.attribution import Attribution
from butfor.kinds.impacts.audit.claims import Claims
from butfor.kinds.impacts.audit.overlap import Overlap
from butfor.kinds.impacts.audit.selection import Selection
from butfor.kinds.impacts.confounding import Confounding
from butfor.kinds.impacts.diagnostics import Diagnostics
from butfor.kinds.impacts.simulation import replicates_wanted
from butfor.kinds.impacts.simulation_summary import Simulation
from butfor.kinds.impacts.specifications import Totals
from butfor.kinds.impacts.subsets import Subsets
from butfor.kinds.impacts.training import Candidates, Training
from butfor.kinds.impacts.verdict import Verdicts
from butfor.learning.blocks import Folds
from butfor.learning.final import FinalModel
from butfor.sources import study_files as files
from butfor.study.observations import Observations

CASES = "id year month date cluster cluster_label event"
SKILL = "learner auc auc_pr log_loss brier_score brier_skill calibration_error log_loss_skill_lower"
RATIO = "risk_ratio risk_ratio_lower risk_ratio_upper"
EFFECTS = f"observed_risk counterfactual_risk {RATIO} ate ate_lower ate_upper"
ERRORS = "family world estimator log_error paper_error ate_error"
CALIBRATION = "learner rows events event_rate mean_probability calibration_error"
LEVELS = f"question name world level definition rows events effective_events {RATIO} attributable"
SCORES = "world row observed counterfactual"

DATASETS: dict[str, dict[str, stores.Store]] = {
    "inputs": {
        "study_table": Source.of_study(files.read_study_table, files.table_files),
        "world_tables": Source.of_study(files.read_world_tables, files.world_files),
        "outside_predictions": Source.of_study(
            files.read_outside_predictions, files.prediction_files, "study study.predictions"
        ),
        "linked": stores.Linked("extremes", lambda settings: studies_named(settings.study)),
    },
    "observations": {
        "observations": Tables(
            "ingest",
            Observations,
            cases=CASES,
            columns="row",
            left_out="reason rows events",
            gaps="column events_missing non_events_missing",
        ),
        "rows_by_year": Table("ingest/rows_by_year.parquet", "year rows used"),
        "largest_left_out": Table("ingest/largest_left_out.parquet", "id size rank"),
    },
    "features": {
        "surrounding_days": stores.Json("features/surrounding_days.json"),
        "worlds": Tables(
            "features",
            Worlds,
            scenarios="scenario world humidity warming is_warmer mean_warming",
            temperature="",
            twins=stores.TwinsTable("predictors.parquet", "row"),
        ),
        "folds": Tables(
            "features",
            Folds,
            blocks="block rows events",
            cases=f"{CASES} block",
            concentrated_levels="column level block rows share",
        ),
        "propensity": Table("features/propensity.parquet", SCORES),
    },
    "models": {
        "candidates": Tables(
            "train",
            Candidates,
            candidates=f"{SKILL} candidate hyperparameters",
            candidate_ratios="learner candidate scenario estimator risk_ratio",
            candidate_predictions="learner candidate row observed",
        ),
        "training": Tables(
            "train",
            Training,
            metrics=SKILL,
            choices="learner block candidate hyperparameters",
            predictions="learner row observed",
        ),
        "final_models": stores.Models("train/final_models.zip", FinalModel),
        "full_fit_predictions": Table("train/full_fit_predictions.parquet", "learner row observed"),
        "experiment": Memory(),
        "earlier_replicates": stores.Finished("replicates"),
    },
    "evidence": {
        "attribution": Tables(
            "attribute",
            Attribution,
            headline=f"scenario {EFFECTS} far",
            estimates=f"learner scenario estimator {EFFECTS} far log_standard_error outside",
            event_effects="id world learner risk_ratio far ate",
            disagreement="world among rows sign_disagreement range_factor",
            aggregate_range="world estimator smallest largest range_factor signs_conflict",
        ),
        "predictions_without_windows": Table("attribute/without_windows.parquet", "learner row"),
        "estimates_without_windows": Memory(),
        "specifications": Memory(),
        "outside": Memory(),
        "unchecked_answers": Memory(),
        "targeted": Table(
            "attribute/targeted.parquet", f"specification learner scenario {EFFECTS}"
        ),
        "skill": Table("attribute/skill.parquet", f"{SKILL} outside"),
        "subsets": Tables(
            "attribute", Subsets, levels=LEVELS, differences="question name world p_value"
        ),
        "emitters": Table(
            "attribute/emitters.parquet",
            f"world emitter warming {RATIO} attributable share_of_total",
        ),
        "cells": Table(
            "attribute/cells.parquet", "world latitude longitude size events risk_ratio"
        ),
        "answer": Tables(
            "attribute",
            Totals,
            totals=f"world {EFFECTS} far sampling_risk_ratio_lower sampling_risk_ratio_upper",
            both_ways=f"world surrounding_days {RATIO} log_loss",
        ),
        "confounding": Tables(
            "attribute",
            Confounding,
            bounds="world scale robustness_value strongest bound share_of_effect",
            strengths="world predictor outcome_strength shift_strength actual_shift bound",
        ),
        "claims": Tables(
            "attribute",
            Claims,
            claims="world smallest largest good_candidates candidates",
            row_claims="id event world smallest largest good_candidates",
            specifications="learner candidate scenario estimator world humidity warming risk_ratio",
            spread="world source log_deviation",
            physical_range="world scenarios smallest largest lower upper",
        ),
        "sensitivity": Table("attribute/sensitivity.parquet", f"world kind left_out rows {RATIO}"),
        "replicates": stores.Parts(
            "simulate/replicates",
            "truth replicate learner",
            count="replicates",
            wanted=lambda settings: [each.name for each in replicates_wanted(settings)],
        ),
        "simulation": Tables(
            "simulate",
            Simulation,
            errors=f"{ERRORS} truth learner fits coverage width",
            records=f"{ERRORS} truth replicate learner {EFFECTS} true_risk_ratio covered width",
            failures="truth replicate learner failure",
        ),
        "selection": Tables(
            "simulate", Selection, correlations=f"{ERRORS} metric", regret=f"{ERRORS} metric"
        ),
        "subset_coverage": Table(
            "simulate/subset_coverage.parquet", "question name world replicates coverage"
        ),
        "lightgbm_propensity": Table("diagnose/lightgbm_propensity.parquet", SCORES),
        "diagnostics": Tables(
            "diagnose",
            Diagnostics,
            shift="world proxy_a_distance overlap outside_range outside_bulk",
            block_calibration=f"block {CALIBRATION}",
            temperature_calibration=f"bin lower upper {CALIBRATION}",
            temperature_shares="bin world share",
        ),
        "overlap": Tables(
            "diagnose",
            Overlap,
            lightgbm_shift="world lightgbm_proxy_a_distance lightgbm_overlap",
            score_histograms="model world lower upper observed counterfactual",
            component_scores="first second",
            component_arrows="kind name first second",
        ),
    },
    "findings": {
        "verdicts": Tables(
            "report",
            Verdicts,
            verdicts="subject world verdict",
            checks="subject world check title value value_text limits status reason",
        ),
        "levels": Table("report/levels.parquet", f"{LEVELS} verdict reasons"),
        "answers": stores.AnswerTable("report/answers.parquet"),
    },
}
