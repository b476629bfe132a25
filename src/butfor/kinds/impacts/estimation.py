"""Every learner's estimates in every scenario, with the surrounding days and without them.

The two are worked out one after the other, since either takes most of a long table's memory.
"""

from dataclasses import replace
from statistics import median

import pandas as pd

from butfor.climate.twins import OBSERVED
from butfor.climate.worlds import Worlds
from butfor.frames import Frames
from butfor.kinds.impacts.comparison import Comparison, sample_of
from butfor.kinds.impacts.emitters import emitter_fractions
from butfor.kinds.impacts.estimate import NO_LEARNER
from butfor.kinds.impacts.estimator import Recalibration, ResponseModel
from butfor.kinds.impacts.partitions import partitions_of
from butfor.kinds.impacts.specifications import Estimates, Specifications
from butfor.kinds.impacts.subsets import targeted_levels
from butfor.kinds.impacts.surroundings import Surroundings, is_spanned
from butfor.kinds.impacts.training import Training, by_learner
from butfor.learning.blocks import Folds
from butfor.learning.crossfit import cross_fit_each
from butfor.learning.parallel import Compute
from butfor.study.settings import Settings


def predict_without_windows(
    worlds: Worlds, folds: Folds, training: Training, around: Surroundings, settings: Settings
) -> pd.DataFrame:
    """Every learner is refitted, with the hyperparameters that it had."""
    if not around["windows"]:
        return pd.DataFrame()
    sample = sample_of(worlds, folds).without(around["windows"])
    choices, seed, compute = training.hyperparameters(), settings.seed, Compute.here(settings)
    ((_, tables),) = cross_fit_each(sample, [choices], seed=seed, compute=compute, label="Refits")
    return pd.concat(tables, names=["learner"])


def estimate_without_windows(
    worlds: Worlds,
    folds: Folds,
    predictions: pd.DataFrame,
    around: Surroundings,
    tables: Frames,
    settings: Settings,
) -> list[Estimates]:
    """Or none, where there are no windows."""
    if not around["windows"]:
        return []
    comparison = Comparison.of(worlds, folds, settings).without(around["windows"])
    fits = _fits(comparison, by_learner(predictions), settings)
    return [_estimates(comparison, fits, folds.cases, tables, settings)]


def estimate_ratios(
    worlds: Worlds,
    folds: Folds,
    training: Training,
    around: Surroundings,
    tables: Frames,
    without_windows: list[Estimates],
    settings: Settings,
) -> tuple[Specifications, pd.DataFrame]:
    """With a row per `specification` (0 is the headline's), learner and scenario, or no learner."""
    comparison = Comparison.of(worlds, folds, settings)
    fits = _fits(comparison, by_learner(training.predictions), settings)
    every = [_estimates(comparison, fits, folds.cases, tables, settings), *without_windows]
    spanned, main = every if is_spanned(around) else every[:1], list(comparison.worlds)
    changes = comparison.model.changes.in_scenarios(main)
    plain = replace(comparison.recalibrate(None), changes=changes)
    for learner, own in by_learner(training.predictions[[OBSERVED, *main]].copy()).items():
        fits[learner] = replace(fits[learner], changes=changes, predictions=own)
    rows = worlds.scenarios, folds.cases, comparison.in_main_scenarios()
    targeted = [own.whole.assign(specification=n) for n, own in enumerate(every)]
    alone = comparison.with_effects(comparison.estimates({NO_LEARNER: plain}, main))
    targeted.append(alone.drop(columns="part").assign(specification=0))
    return Specifications(every, spanned, *rows, fits, plain), pd.concat(
        targeted, ignore_index=True
    )


def _fits(
    comparison: Comparison, predictions: Frames, settings: Settings
) -> dict[str, Recalibration]:
    def fitted(model: ResponseModel, learner: str) -> Recalibration:
        return comparison.recalibrate(predictions[learner], model=model)

    return Compute.here(settings).map(fitted, comparison.model, list(predictions), label="Fitting")


def _estimates(
    comparison: Comparison,
    fits: dict[str, Recalibration],
    cases: pd.DataFrame,
    tables: Frames,
    settings: Settings,
) -> Estimates:
    def of(fits: dict[str, Recalibration], scenario: str) -> pd.DataFrame:
        return comparison.estimates(fits, [scenario]).drop(columns="part")

    sample, scenarios = comparison.sample, list(comparison.is_warmer)
    whole = pd.concat(Compute.here(settings).map(of, fits, scenarios, label="Estimating").values())
    whole = pd.concat([own for _, own in whole.groupby("learner", sort=False)], ignore_index=True)
    predictions = [each.predictions for each in fits.values() if each.predictions is not None]
    partitions = partitions_of(cases, sample.predictors, settings.study)
    emitters = {}
    for world, fractions in emitter_fractions(cases, tables, settings.study):
        own = [name for name in scenarios if name.partition("/")[0] == world]
        emitters[world] = comparison.estimates(fits, own, fractions=fractions)
    return Estimates(
        comparison.with_effects(whole),
        [targeted_levels(comparison, each, predictions) for each in partitions],
        emitters,
        median(
            sample.family.losses(sample.events, p[OBSERVED].to_numpy()).mean() for p in predictions
        ),
    )
