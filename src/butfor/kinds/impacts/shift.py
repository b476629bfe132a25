"""How far each world lies from the observed one (Chou et al. 2025, section 4.2.5)."""

import numpy as np
import pandas as pd

from butfor.arrays import Flags
from butfor.climate.twins import OBSERVED
from butfor.learning.encoding import numeric_columns
from butfor.learning.sample import Sample

SCORE_EDGES = np.linspace(0, 1, 41)

# The share of rows at each end of a predictor that the bulk leaves out. One mistyped reading
# can stretch the full range far beyond what a model has learnt.
BULK_TAIL = 0.001


def proxy_a_distance(scores: pd.DataFrame) -> float:
    """2 - 4 e, where e is the share of rows that a threshold of 0.5 puts in the wrong world.

    It runs from 0, no better than guessing, to 2, perfect separation (Ben-David et al. 2006).
    """
    error = ((scores["observed"] < 0.5).mean() + (scores["counterfactual"] >= 0.5).mean()) / 2
    return max(0.0, float(2 - 4 * error))


def score_histogram(scores: pd.DataFrame) -> pd.DataFrame:
    """The share of each world's rows in each bin of the propensity score."""
    shares = {side: np.histogram(scores[side], SCORE_EDGES)[0] / len(scores) for side in scores}
    return pd.DataFrame({"lower": SCORE_EDGES[:-1], "upper": SCORE_EDGES[1:], **shares})


def separation(scores: pd.DataFrame) -> dict[str, float]:
    """`overlap` is the area that the two score histograms share: 1 for the same, 0 for disjoint."""
    overlap = float(score_histogram(scores)[list(scores)].min(axis=1).sum())
    return {"proxy_a_distance": proxy_a_distance(scores), "overlap": overlap}


def is_outside(sample: Sample, world: str, tail: float) -> Flags:
    """The rows that the world moves outside the observed range, less its tails.

    Those that already lay outside do not count, or each further predictor would add its tails.
    """
    observed, outside = sample.predictors[OBSERVED], np.zeros(len(sample.events), bool)
    for name, there in sample.predictors.changes[world].items():
        if name in numeric_columns(observed):
            limits = observed[name].quantile([tail, 1 - tail])
            outside |= observed[name].between(*limits) & ~there.between(*limits) & there.notna()
        else:
            outside |= ~there.isin(observed[name]) & there.notna()
    return np.asarray(outside)
