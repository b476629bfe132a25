"""Scores of forecasts, with paired intervals from a bootstrap over blocks of time."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import norm, t

from butfor.answers.bootstrap import Bootstrap
from butfor.answers.interval import Interval
from butfor.answers.table import Answer
from butfor.arrays import Flags, Floats, Integers
from butfor.learning.metrics import log_losses
from butfor.ranking import Ranking, average_precision, wins_and_pairs
from butfor.seeds import rng_for

RESAMPLES = 1000
FEWEST_BLOCKS = 6  # that hold each outcome, for any interval
_EPSILON = 1e-8  # the paper's, which makes the precision of no alarms 0


def blocks_of_rarer(events: Flags, blocks: Integers) -> int:
    return min(len(np.unique(blocks[rows])) for rows in (events, ~events))


class Resamples(Bootstrap):
    """Each statistic is an array: of the rows as they are, then of each resample.

    All forecasts see the same resamples, so that their differences are paired.
    """

    def __init__(self, events: Flags, blocks: Integers, confidence: float, seed: int) -> None:
        held = blocks_of_rarer(events, blocks)
        resamples = RESAMPLES if held >= FEWEST_BLOCKS else 0
        super().__init__(pd.factorize(blocks, sort=True)[0], resamples, rng_for(seed, "resample"))
        self.events, self._confidence = events, confidence
        # The bootstrap of n blocks is too narrow, by as much as Student's interval is wider.
        n = max(held, FEWEST_BLOCKS)
        self._widening = np.sqrt(n / (n - 1)) * t.ppf(0.975, n - 1) / norm.ppf(0.975)

    def scores(self, probabilities: Floats, alarm: float) -> pd.DataFrame:
        """The five of Jadouli and El Amrani (2024), and the log loss."""
        is_alarm = probabilities >= alarm
        hits, ranking = self.totals(is_alarm & self.events), Ranking(self.events, probabilities)
        areas = np.array([_areas(ranking.counts(weights)) for weights in self])
        return pd.DataFrame(
            {
                "accuracy": self.means(is_alarm == self.events),
                "auc": areas[:, 0],
                "precision": hits / (self.totals(is_alarm) + _EPSILON),
                "recall": hits / (self.totals(self.events) + _EPSILON),
                "auc_pr": areas[:, 1],
                "log_loss": self.means(log_losses(self.events, probabilities)),
            }
        )

    def brier_skill(self, probabilities: Floats, baseline: Floats) -> Floats:
        """The share of the baseline's squared error that is saved."""
        own, other = (self.totals((each - self.events) ** 2) for each in (probabilities, baseline))
        return 1 - own / other

    def answer(
        self, quantity: str, values: Floats, *, within: tuple[float, float] = (-np.inf, 1)
    ) -> Answer:
        """Still without its words and its verdict."""
        estimate, resampled = values[0], values[1:]
        draws = (estimate + self._widening * (resampled - estimate)).clip(*within)
        interval = Interval.of_draws(estimate, draws, self._confidence)
        return Answer(quantity, interval, units="", outcome="", verdict="", draws=draws)


def hardest_first(gains: Iterable[Answer]) -> list[Answer]:
    """Over the best baseline first, unless another one is less surely beaten."""
    return sorted(gains, key=lambda gain: (gain.interval.lower > 0, gain.interval.estimate))


def _areas(counts: Floats) -> tuple[float, float]:
    wins, pairs = wins_and_pairs(counts)
    return (wins / pairs, average_precision(counts)) if pairs else (np.nan, np.nan)
