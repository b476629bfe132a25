"""The nodes that join several parts: above all, the answer's fits and the paper's audit of them."""

import math
from collections.abc import Callable
from functools import partial

import pandas as pd

from butfor.climate.worlds import Worlds
from butfor.kinds.impacts.audit.estimators import PaperEstimators
from butfor.kinds.impacts.audit.selection import audited
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.partitions import partitions_of
from butfor.kinds.impacts.simulation import Experiment, replicates_wanted
from butfor.kinds.impacts.simulation_summary import Simulation, summarise
from butfor.kinds.impacts.size import check_length
from butfor.kinds.impacts.specifications import Specifications
from butfor.kinds.impacts.subset_verdicts import judge_levels, simulated_coverage
from butfor.kinds.impacts.subsets import Subsets, answer_subsets
from butfor.kinds.impacts.surroundings import Surroundings
from butfor.kinds.impacts.training import Candidates, Training, train
from butfor.kinds.impacts.truths import Truths
from butfor.kinds.impacts.verdict import Verdicts
from butfor.learning import blocks
from butfor.learning.blocks import Folds
from butfor.study.observations import Observations
from butfor.study.settings import Settings


def make_folds(found: Observations, worlds: Worlds, settings: Settings) -> Folds:
    years = settings.study.block_years
    return blocks.make_folds(found.cases, worlds.twins.observed, block_years=years)


def tune_and_cross_fit(
    worlds: Worlds, folds: Folds, propensity: pd.DataFrame, settings: Settings
) -> tuple[Candidates, Training]:
    sizes = {"learners": len(settings.learners), "candidates": settings.candidates}
    check_length(settings.study, len(folds.cases), **sizes)
    # No interval is kept from here, so another `confidence` needs no refit.
    comparison = Comparison.of(worlds, folds, settings.model_copy(update={"confidence": math.nan}))
    paper = PaperEstimators.of(comparison, propensity, resamples=0)
    return train(comparison, paper.ratios, settings)


def estimate_subsets(found: Specifications, settings: Settings) -> Subsets:
    partitions = partitions_of(found.cases, found.comparison.sample.predictors, settings.study)
    levels = [own.levels for own in found.spanned]
    return answer_subsets(found.comparison, found.scenarios, partitions, levels)


def prepare_experiment(
    worlds: Worlds,
    folds: Folds,
    propensity: pd.DataFrame,
    tried: Candidates,
    training: Training,
    around: Surroundings,
    settings: Settings,
) -> Experiment:
    comparison, outcome = (
        Comparison.of(worlds, folds, settings).in_main_scenarios(),
        settings.study.outcome,
    )
    are_counts = bool(outcome and outcome.kind == "count")
    return Experiment(
        comparison,
        Truths.of(
            comparison.sample, training.predictions, around["windows"], are_counts=are_counts
        ),
        training.hyperparameters(),
        tried.hyperparameters() if settings.retune else None,
        partial(audited, PaperEstimators.of(comparison, propensity)),
        partitions_of(folds.cases, worlds.twins, settings.study),
    )


def summarise_replicates(
    replicates: dict[str, Callable[[], pd.DataFrame]], settings: Settings
) -> tuple[Simulation, pd.DataFrame]:
    records = [replicates[wanted.name]() for wanted in replicates_wanted(settings)]
    return summarise(records), simulated_coverage(records)


def judge_subsets(
    subsets: Subsets,
    coverage: pd.DataFrame,
    simulation: Simulation,
    verdicts: Verdicts,
    settings: Settings,
) -> pd.DataFrame:
    levels = subsets.levels
    if simulation.is_conclusive and not coverage.empty:
        levels = levels.merge(coverage, how="left")
    return judge_levels(levels, verdicts.of, settings.confidence)
