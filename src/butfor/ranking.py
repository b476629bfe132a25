"""How well scores put events above non-events."""

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats


class Ranking:
    """Rows sorted once by their scores, so that any weights on them are cheap to score."""

    def __init__(self, events: Flags, scores: Floats) -> None:
        negated, rank = np.unique(-scores, return_inverse=True)
        self.levels, self._cell = -negated, 2 * rank + events

    def counts(self, weights: Floats | None = None) -> Floats:
        """The non-events (row 0) and the events (row 1) at each level, from the highest down."""
        found = np.bincount(self._cell, weights, 2 * len(self.levels))
        return found.reshape(-1, 2).T.astype(float)


def wins_and_pairs(counts: Floats) -> tuple[float, float]:
    """How often an event outscores a non-event, with a tie as half; and how often they meet."""
    calm, events = counts
    return float(calm @ (events.cumsum() - events / 2)), float(calm.sum() * events.sum())


def auc(events: Flags, probabilities: Floats, blocks: pd.Categorical | None = None) -> float:
    """The chance that an event outscores a non-event of the same block.

    Held-out models differ between blocks, and so do event rates. Comparing across blocks would
    give even a constant model a score other than 0.5.
    """
    codes = np.zeros(len(events), int) if blocks is None else blocks.codes
    parts = (codes == code for code in range(codes.max() + 1))
    counts = (Ranking(events[rows], probabilities[rows]).counts() for rows in parts)
    wins, pairs = np.sum([wins_and_pairs(each) for each in counts], axis=0)
    return float(wins / pairs) if pairs else np.nan


def average_precision(counts: Floats) -> float:
    """The mean, over the events, of the share of events among the rows that score as high."""
    calm, hits = counts
    return float(hits @ (hits.cumsum() / (calm + hits).cumsum().clip(1)) / max(hits.sum(), 1))
