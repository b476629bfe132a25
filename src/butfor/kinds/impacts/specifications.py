"""The estimates with the surrounding days and without them, and each world's answer from both."""

from dataclasses import dataclass
from typing import Annotated

import pandas as pd

from butfor.kinds.impacts.changes import Changes
from butfor.kinds.impacts.columns import EFFECTS, RATIOS
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.estimate import RATIO, with_excess
from butfor.kinds.impacts.estimator import Recalibration
from butfor.kinds.impacts.headline import headline


@dataclass(frozen=True)
class Estimates:
    """One specification's, by learner and scenario."""

    whole: pd.DataFrame
    levels: list[pd.DataFrame]
    """For each partition."""
    emitters: dict[str, pd.DataFrame]
    """By world."""
    log_loss: float
    """The median learner's."""


@dataclass(frozen=True)
class Specifications:
    every: list[Estimates]
    """The headline's and then, if that has the surrounding days, those without them."""
    spanned: list[Estimates]
    """Those that an interval holds."""
    scenarios: pd.DataFrame
    cases: pd.DataFrame
    comparison: Comparison
    """This and the fits are the headline's, in each world's main scenario."""
    fits: dict[str, Recalibration]
    no_learner: Recalibration

    @property
    def changes(self) -> Changes:
        return self.no_learner.changes


@dataclass(frozen=True)
class Totals:
    totals: Annotated[
        pd.DataFrame, EFFECTS, "world far sampling_risk_ratio_lower sampling_risk_ratio_upper"
    ]
    """A row per world: the headline, whose interval holds every source of uncertainty."""
    both_ways: Annotated[pd.DataFrame, RATIOS, "world surrounding_days log_loss"]
    """By world, RR and the median learner's log loss with the `surrounding_days` and without.
    It is empty where there are none."""


def join_uncertainties(found: Specifications) -> Totals:
    comparison, assumed = found.comparison, (found.scenarios, found.comparison.confidence)
    totals = headline([own.whole for own in found.spanned], *assumed)
    observed, is_warmer = comparison.sample.events.sum(), totals["world"].map(comparison.worlds)
    totals = with_excess(
        comparison.with_effects(totals, "world"), "attributable", observed, is_warmer
    )
    both = pd.concat(
        headline([own.whole], *assumed)[["world", *RATIO]].assign(
            surrounding_days=own is found.every[0], log_loss=own.log_loss
        )
        for own in reversed(found.every)
    )
    return Totals(totals, both.reset_index(drop=True) if found.every[1:] else both[:0])
