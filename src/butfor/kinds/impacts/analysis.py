"""The whole attribution in memory, step for step as the seven pipelines do it."""

from collections.abc import Mapping

import pandas as pd

from butfor.climate.worlds import OBSERVED, Worlds, build_worlds
from butfor.kinds.impacts.attribution import attribute, outside_predictions
from butfor.kinds.impacts.claims import possible_claims
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.diagnostics import diagnose
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.propensity import lightgbm_propensity, spline_propensity
from butfor.kinds.impacts.scope import check_attributable
from butfor.kinds.impacts.sensitivity import leave_out
from butfor.kinds.impacts.simulation import Experiment, replicates_wanted, run_replicates
from butfor.kinds.impacts.simulation_summary import summarise
from butfor.kinds.impacts.training import fit_final_models, train
from butfor.kinds.impacts.verdict import judge
from butfor.learning.blocks import Folds, make_folds
from butfor.study.observations import Observations, observe
from butfor.study.settings import Settings


def prepare(
    table: pd.DataFrame, settings: Settings, world_tables: Mapping[str, pd.DataFrame]
) -> tuple[Observations, Worlds, Folds]:
    """All that comes before any model."""
    study = settings.study
    check_attributable(study)
    found = observe(table, study)
    worlds = build_worlds(found.cases, found.columns, study, world_tables)
    folds = make_folds(found.cases, worlds.predictors.loc[OBSERVED], block_years=study.block_years)
    return found, worlds, folds


def analyse(
    table: pd.DataFrame,
    settings: Settings,
    world_tables: Mapping[str, pd.DataFrame],
    outside_tables: Mapping[str, pd.DataFrame],
) -> Findings:
    found, worlds, folds = prepare(table, settings, world_tables)
    outside = outside_predictions(outside_tables, folds.cases, settings)
    splines = spline_propensity(worlds, folds, settings)
    comparison = Comparison.of(worlds, folds, splines, settings)

    tried, training = train(comparison, settings)
    _, full_fit = fit_final_models(comparison.sample, tried, settings)
    attribution = attribute(comparison, folds.cases, training, full_fit, outside)

    replicates = dict(
        run_replicates(Experiment.of(comparison, tried, training, settings), settings)
    )
    simulation = summarise(replicates[wanted.name] for wanted in replicates_wanted(settings))
    lightgbm = lightgbm_propensity(found, world_tables, folds, settings)
    diagnostics = diagnose(worlds, folds, training, outside, splines=splines, lightgbm=lightgbm)
    return Findings(
        settings=settings,
        observations=found,
        worlds=worlds,
        folds=folds,
        candidates=tried,
        training=training,
        attribution=attribution,
        claims=possible_claims(folds.cases, worlds.scenarios, tried, attribution, settings),
        sensitivity=leave_out(comparison, folds.cases, training, settings),
        simulation=simulation,
        diagnostics=diagnostics,
        verdicts=judge(worlds, folds, attribution, diagnostics, simulation, settings),
    )
