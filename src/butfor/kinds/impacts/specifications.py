"""The estimates with the surrounding days and without them, and each world's answer from both."""

from dataclasses import dataclass
from statistics import median

import pandas as pd

from butfor.climate.twins import OBSERVED
from butfor.climate.worlds import Worlds
from butfor.kinds.impacts.comparison import Comparison, Specification, sample_of
from butfor.kinds.impacts.estimate import NO_LEARNER, RATIO, with_excess
from butfor.kinds.impacts.estimator import Recalibration
from butfor.kinds.impacts.headline import headline
from butfor.kinds.impacts.surroundings import Surroundings, is_spanned
from butfor.kinds.impacts.training import Training, by_learner, held_out_by_each
from butfor.learning.blocks import Folds
from butfor.learning.parallel import Compute
from butfor.study.settings import Settings


@dataclass(frozen=True)
class Specifications:
    """The fits that every part of the answer is read from."""

    every: list[Specification]
    """The headline's and then, if that has the surrounding days, the one without them."""
    is_spanned: bool
    no_learner: Recalibration
    scenarios: pd.DataFrame
    cases: pd.DataFrame

    @property
    def main(self) -> Specification:
        return self.every[0]

    @property
    def spanned(self) -> list[Specification]:
        """Those that an interval holds."""
        return self.every if self.is_spanned else [self.main]


@dataclass(frozen=True)
class Totals:
    totals: pd.DataFrame
    """A row per world: the headline, whose interval holds every source of uncertainty."""
    both_ways: pd.DataFrame
    """By world, RR and the median learner's log loss with the `surrounding_days` and without.
    It is empty where there are none."""


def predict_without_windows(
    worlds: Worlds, folds: Folds, training: Training, around: Surroundings, settings: Settings
) -> pd.DataFrame:
    """Every learner is refitted, with the hyperparameters that it had."""
    if not around["windows"]:
        return pd.DataFrame()
    sample = sample_of(worlds, folds).without(around["windows"])
    return held_out_by_each(sample, training.hyperparameters(), settings)


def gather_specifications(
    worlds: Worlds,
    folds: Folds,
    training: Training,
    around: Surroundings,
    without_windows: pd.DataFrame,
    settings: Settings,
) -> Specifications:
    comparison = Comparison.of(worlds, folds, settings)
    every = [_fitted(comparison, training.predictions, settings)]
    if around["windows"]:
        every.append(_fitted(comparison.without(around["windows"]), without_windows, settings))
    no_learner = comparison.recalibrate(None)
    return Specifications(every, is_spanned(around), no_learner, worlds.scenarios, folds.cases)


def _fitted(comparison: Comparison, table: pd.DataFrame, settings: Settings) -> Specification:
    predictions, model = by_learner(table), comparison.model

    def fitted(given: Comparison, learner: str) -> Recalibration:
        return given.recalibrate(predictions[learner], model=model)

    fits = Compute.here(settings).map(fitted, comparison, list(predictions), label="Recalibrating")
    return Specification(comparison, predictions, fits)


def estimate_ratios(specifications: Specifications, settings: Settings) -> pd.DataFrame:
    """A row per `specification` (0 is the headline's), learner and scenario. One has no learner."""
    comparison, every = specifications.main.comparison, specifications.every
    tasks = [(n, scenario) for n in range(len(every)) for scenario in comparison.is_warmer]
    found = Compute.here(settings).map(_estimates, every, tasks, label="Estimating")
    plain = comparison.estimates({NO_LEARNER: specifications.no_learner}, comparison.worlds)
    table = pd.concat([*found.values(), plain.assign(specification=0)]).drop(columns="part")
    table = pd.concat(own for _, own in table.groupby(["specification", "learner"], sort=False))
    return comparison.with_effects(table.reset_index(drop=True))


def _estimates(every: list[Specification], task: tuple[int, str]) -> pd.DataFrame:
    own = every[task[0]]
    return own.comparison.estimates(own.fits, [task[1]]).assign(specification=task[0])


def by_specification(targeted: pd.DataFrame) -> list[pd.DataFrame]:
    """The learners' estimates."""
    of_learners = targeted[targeted["learner"] != NO_LEARNER]
    return [own.drop(columns="specification") for _, own in of_learners.groupby("specification")]


def join_uncertainties(specifications: Specifications, targeted: pd.DataFrame) -> Totals:
    comparison, each = specifications.main.comparison, by_specification(targeted)
    assumed = specifications.scenarios, comparison.confidence
    totals = comparison.with_effects(
        headline(each[: len(specifications.spanned)], *assumed), "world"
    )
    observed, is_warmer = comparison.sample.events.sum(), totals["world"].map(comparison.worlds)
    both = pd.concat(
        headline([estimates], *assumed)[["world", *RATIO]].assign(
            surrounding_days=own is specifications.main, log_loss=_median_loss(own)
        )
        for estimates, own in zip(each, specifications.every, strict=True)
    ).sort_values("surrounding_days", kind="stable", ignore_index=True)
    totals = with_excess(totals, "attributable", observed, is_warmer)
    return Totals(totals, both if each[1:] else both[:0])


def _median_loss(own: Specification) -> float:
    sample, observed = own.comparison.sample, (p[OBSERVED] for p in own.predictions.values())
    return median(sample.family.losses(sample.events, p.to_numpy()).mean() for p in observed)
