"""What an attribution reads and stores, by layer."""

from butfor.climate.linked import studies_named
from butfor.climate.worlds import Worlds
from butfor.graph import stores
from butfor.graph.stores import Memory, Source, Table, Tables
from butfor.kinds.impacts.audit.attribution import Attribution
from butfor.kinds.impacts.audit.claims import Claims
from butfor.kinds.impacts.audit.overlap import Overlap
from butfor.kinds.impacts.audit.selection import Selection
from butfor.kinds.impacts.columns import EFFECTS, LEVELS, RATIOS, SKILL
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
        "observations": Tables("ingest", Observations),
        "rows_by_year": Table("ingest/rows_by_year.parquet", "year rows used"),
        "largest_left_out": Table("ingest/largest_left_out.parquet", "id size rank"),
    },
    "features": {
        "surrounding_days": stores.Json("features/surrounding_days.json"),
        "worlds": Tables("features", Worlds, twins=stores.TwinsTable("predictors.parquet", "row")),
        "folds": Tables("features", Folds),
        "propensity": Table("features/propensity.parquet", SCORES),
    },
    "models": {
        "candidates": Tables("train", Candidates),
        "training": Tables("train", Training),
        "final_models": stores.Models("train/final_models.zip", FinalModel),
        "full_fit_predictions": Table("train/full_fit_predictions.parquet", "learner row observed"),
        "experiment": Memory(),
        "earlier_replicates": stores.Finished("replicates"),
    },
    "evidence": {
        "attribution": Tables("attribute", Attribution),
        "predictions_without_windows": Table("attribute/without_windows.parquet", "learner row"),
        "estimates_without_windows": Memory(),
        "specifications": Memory(),
        "outside": Memory(),
        "unchecked_answers": Memory(),
        "targeted": Table(
            "attribute/targeted.parquet", f"specification learner scenario {EFFECTS}"
        ),
        "skill": Table("attribute/skill.parquet", f"{SKILL} outside"),
        "subsets": Tables("attribute", Subsets),
        "emitters": Table(
            "attribute/emitters.parquet",
            f"world emitter warming {RATIOS} attributable share_of_total",
        ),
        "cells": Table(
            "attribute/cells.parquet", "world latitude longitude size events risk_ratio"
        ),
        "answer": Tables("attribute", Totals),
        "confounding": Tables("attribute", Confounding),
        "claims": Tables("attribute", Claims),
        "sensitivity": Table("attribute/sensitivity.parquet", f"world kind left_out rows {RATIOS}"),
        "replicates": stores.Parts(
            "simulate/replicates",
            "truth replicate learner",
            count="replicates",
            wanted=lambda settings: [each.name for each in replicates_wanted(settings)],
        ),
        "simulation": Tables("simulate", Simulation),
        "selection": Tables("simulate", Selection),
        "subset_coverage": Table(
            "simulate/subset_coverage.parquet", "question name world replicates coverage"
        ),
        "lightgbm_propensity": Table("diagnose/lightgbm_propensity.parquet", SCORES),
        "diagnostics": Tables("diagnose", Diagnostics),
        "overlap": Tables("diagnose", Overlap),
    },
    "findings": {
        "verdicts": Tables("report", Verdicts),
        "levels": Table("report/levels.parquet", f"{LEVELS} verdict reasons"),
        "answers": stores.AnswerTable("report/answers.parquet"),
    },
}
