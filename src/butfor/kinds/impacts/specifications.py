"""The estimates with the surrounding days and without them, and each world's answer from both."""

from dataclasses import dataclass

import pandas as pd

from butfor.climate.worlds import Worlds
from butfor.kinds.impacts.comparison import Comparison, Specification, sample_of
from butfor.kinds.impacts.estimate import NO_LEARNER, RATIO, with_excess
from butfor.kinds.impacts.headline import headline
from butfor.kinds.impacts.surroundings import Surroundings, is_spanned
from butfor.kinds.impacts.training import Training, held_out, metrics_by_learner
from butfor.learning.blocks import Folds
from butfor.learning.crossfit import Choices
from butfor.learning.parallel import Compute
from butfor.learning.sample import Sample
from butfor.study.settings import Settings


@dataclass(frozen=True)
class Specifications:
    every: list[Specification]
    """The headline's and then, if that has the surrounding days, the one without them."""
    is_spanned: bool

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
    shared = sample, training.hyperparameters(), settings.seed
    found = Compute.of(settings).map(_refit, shared, list(shared[1]), label="Surrounding days")
    return pd.concat(found, names=["learner"])


def _refit(shared: tuple[Sample, Choices, int], learner: str) -> pd.DataFrame:
    sample, choices, seed = shared
    return held_out(sample, sample.events, {learner: choices[learner]}, seed=seed)[learner]


def gather_specifications(
    worlds: Worlds,
    folds: Folds,
    training: Training,
    around: Surroundings,
    without_windows: pd.DataFrame,
    settings: Settings,
) -> Specifications:
    comparison = Comparison.of(worlds, folds, settings)
    every = [Specification(comparison, training.predictions)]
    if around["windows"]:
        every.append(Specification(comparison.without(around["windows"]), without_windows))
    return Specifications(every, is_spanned(around))


def estimate_ratios(specifications: Specifications, settings: Settings) -> pd.DataFrame:
    """A row per `specification` (0 is the headline's), learner and scenario. One has no learner."""
    tasks = [(n, name) for n in range(len(specifications.every)) for name in settings.learners]
    found = Compute.of(settings).map(
        _targeted, specifications, [*tasks, (0, NO_LEARNER)], label="Estimating"
    )
    names = ["specification", "learner"]
    return pd.concat(found, names=names).reset_index(names).reset_index(drop=True)


def _targeted(specifications: Specifications, task: tuple[int, str]) -> pd.DataFrame:
    own, learner = specifications.every[task[0]], task[1]
    return own.comparison.targeted(None if learner == NO_LEARNER else own.predictions.loc[learner])


def by_specification(targeted: pd.DataFrame) -> list[pd.DataFrame]:
    """The learners' estimates."""
    of_learners = targeted[targeted["learner"] != NO_LEARNER]
    return [own.drop(columns="specification") for _, own in of_learners.groupby("specification")]


def join_uncertainties(
    specifications: Specifications, targeted: pd.DataFrame, worlds: Worlds
) -> Totals:
    comparison, each = specifications.main.comparison, by_specification(targeted)
    totals = headline(each[: len(specifications.spanned)], worlds.scenarios, comparison.confidence)
    observed, is_warmer = comparison.sample.events.sum(), totals["world"].map(comparison.worlds)
    totals = with_excess(
        comparison.with_effects(totals, "world"), "attributable", observed, is_warmer
    )
    both = pd.concat(
        headline([estimates], worlds.scenarios, comparison.confidence)[["world", *RATIO]].assign(
            surrounding_days=own is specifications.main,
            log_loss=metrics_by_learner(own.comparison.sample, own.predictions)[
                "log_loss"
            ].median(),
        )
        for estimates, own in zip(each, specifications.every, strict=True)
    )
    both = both.sort_values("surrounding_days", kind="stable", ignore_index=True)
    return Totals(totals, both if each[1:] else both[:0])
