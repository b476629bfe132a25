"""From the datasets as they are stored to the arguments of the statistics."""

from collections.abc import Callable, Container, Iterator

import pandas as pd

from butfor.climate.worlds import OBSERVED, Worlds, build_worlds
from butfor.kinds.impacts.answer import Answer, answer, refit_other_way
from butfor.kinds.impacts.attribution import Attribution, attribute, outside_predictions
from butfor.kinds.impacts.claims import Claims, possible_claims
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.confounding import Confounding, bound_confounding
from butfor.kinds.impacts.diagnostics import Diagnostics, diagnose
from butfor.kinds.impacts.sensitivity import leave_out
from butfor.kinds.impacts.simulation import Experiment, replicates_wanted, run_replicates
from butfor.kinds.impacts.simulation_summary import Simulation, summarise
from butfor.kinds.impacts.surroundings import Surroundings, build_surroundings
from butfor.kinds.impacts.training import Candidates, Training, fit_final_models, train
from butfor.learning.blocks import Folds, make_folds
from butfor.learning.crossfit import Sample
from butfor.learning.final import FinalModel
from butfor.learning.parallel import Compute
from butfor.study.observations import Observations
from butfor.study.settings import Settings


def worlds_of(found: Observations, tables: dict[str, pd.DataFrame], settings: Settings) -> Worlds:
    return build_worlds(found.cases, found.columns, settings.study, tables)


def folds_of(found: Observations, worlds: Worlds, settings: Settings) -> Folds:
    observed = worlds.predictors.loc[OBSERVED]
    return make_folds(found.cases, observed, block_years=settings.study.block_years)


def surroundings_of(
    found: Observations,
    tables: dict[str, pd.DataFrame],
    worlds: Worlds,
    folds: Folds,
    settings: Settings,
) -> Surroundings:
    return build_surroundings(worlds, folds.cases, found.columns, settings.study, tables)


def tune_and_cross_fit(
    worlds: Worlds, folds: Folds, propensity: pd.DataFrame, settings: Settings
) -> tuple[Candidates, Training]:
    # No interval is kept from here, so another `confidence` needs no refit.
    no_level = settings.model_copy(update={"confidence": None})
    return train(Comparison.of(worlds, folds, propensity, no_level), settings)


def fit_on_all_rows(
    worlds: Worlds, folds: Folds, candidates: Candidates, settings: Settings
) -> tuple[list[FinalModel], pd.DataFrame]:
    return fit_final_models(Sample.of(worlds.predictors, folds.cases), candidates, settings)


def estimate(
    worlds: Worlds,
    folds: Folds,
    propensity: pd.DataFrame,
    training: Training,
    full_fit: pd.DataFrame,
    outside_tables: dict[str, pd.DataFrame],
    settings: Settings,
) -> Attribution:
    comparison = Comparison.of(worlds, folds, propensity, settings)
    outside = outside_predictions(outside_tables, folds.cases, settings)
    return attribute(comparison, folds.cases, training, full_fit, outside)


def refit_surroundings(
    worlds: Worlds,
    folds: Folds,
    propensity: pd.DataFrame,
    training: Training,
    surroundings: Surroundings,
    settings: Settings,
) -> pd.DataFrame:
    comparison = Comparison.of(worlds, folds, propensity, settings)
    return refit_other_way(comparison, training, surroundings, Compute.of(settings))


def join_uncertainties(
    worlds: Worlds,
    attribution: Attribution,
    other_way: pd.DataFrame,
    surroundings: Surroundings,
    settings: Settings,
) -> Answer:
    return answer(worlds.scenarios, attribution, other_way, surroundings, settings.confidence)


def bound_omitted_causes(
    worlds: Worlds, folds: Folds, propensity: pd.DataFrame, found: Answer, settings: Settings
) -> Confounding:
    comparison = Comparison.of(worlds, folds, propensity, settings)
    position = settings.study.position_columns
    return bound_confounding(comparison, found.totals, position, Compute.of(settings))


def find_claims(
    worlds: Worlds,
    folds: Folds,
    candidates: Candidates,
    attribution: Attribution,
    settings: Settings,
) -> Claims:
    return possible_claims(folds.cases, worlds.scenarios, candidates, attribution, settings)


def leave_parts_out(
    worlds: Worlds, folds: Folds, propensity: pd.DataFrame, training: Training, settings: Settings
) -> pd.DataFrame:
    comparison = Comparison.of(worlds, folds, propensity, settings)
    return leave_out(comparison, folds.cases, training, settings)


def simulate(
    worlds: Worlds,
    folds: Folds,
    propensity: pd.DataFrame,
    candidates: Candidates,
    training: Training,
    surroundings: Surroundings,
    finished: Container[str],
    settings: Settings,
) -> Iterator[dict[str, pd.DataFrame]]:
    """Kedro saves each replicate as it is yielded, so an interrupted run loses none."""
    comparison = Comparison.of(worlds, folds, propensity, settings)
    experiment = Experiment.of(comparison, candidates, training, surroundings, settings)
    for name, records in run_replicates(experiment, settings, finished=finished):
        yield {name: records}


def diagnose_shift(
    worlds: Worlds,
    folds: Folds,
    training: Training,
    outside_tables: dict[str, pd.DataFrame],
    splines: pd.DataFrame,
    lightgbm: pd.DataFrame,
    settings: Settings,
) -> Diagnostics:
    outside = outside_predictions(outside_tables, folds.cases, settings)
    return diagnose(worlds, folds, training, outside, splines=splines, lightgbm=lightgbm)


def summarise_replicates(
    replicates: dict[str, Callable[[], pd.DataFrame]], settings: Settings
) -> Simulation:
    return summarise(replicates[wanted.name]() for wanted in replicates_wanted(settings))
