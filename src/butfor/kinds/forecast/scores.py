"""The five scores of Jadouli and El Amrani (2024), with block-bootstrap intervals."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats, Integers
from butfor.learning.metrics import log_losses

METRICS = ["accuracy", "auc", "precision", "recall", "auc_pr", "log_loss"]
COMPARED = ["auc", "auc_pr", "accuracy"]
RESAMPLES = 1000
FEWEST_BLOCKS = 10  # that hold each outcome; with fewer, a bootstrap interval is far too narrow
_EPSILON = 1e-8  # the recipe's, which makes the precision of no alarms 0


class Scorer:
    """Scores one set of probabilities under any weights, having sorted it once."""

    def __init__(self, events: Flags, probabilities: Floats, alarm: float) -> None:
        negated, rank = np.unique(-probabilities, return_inverse=True)
        self._cell, self._cells = 2 * rank + events, 2 * len(negated)
        self._is_alarm = -negated >= alarm
        self._losses = log_losses(events, probabilities)

    def __call__(self, weights: Floats) -> list[float]:
        """In the order of `METRICS`. AUC-PR is the mean precision at each event's own score."""
        calm, events = np.bincount(self._cell, weights, self._cells).reshape(-1, 2).T
        caught, false_alarms = events.cumsum(), calm.cumsum()
        all_events, all_calm = caught[-1], false_alarms[-1]
        if not all_events or not all_calm:
            return [np.nan] * len(METRICS)
        hits, wrong = events[self._is_alarm].sum(), calm[self._is_alarm].sum()
        precisions = caught / np.maximum(caught + false_alarms, _EPSILON)
        return [
            (hits + all_calm - wrong) / (all_events + all_calm),
            (calm * (caught - events / 2)).sum() / (all_events * all_calm),
            hits / (hits + wrong + _EPSILON),
            hits / (all_events + _EPSILON),
            (events * precisions).sum() / all_events,
            (self._losses * weights).sum() / (all_events + all_calm),
        ]


def resampled_scores(
    events: Flags,
    probabilities: Mapping[str, Floats],
    blocks: Integers,
    rng: np.random.Generator,
    *,
    alarm: float,
) -> dict[str, pd.DataFrame]:
    """By model, the scores of the rows as they are, then of each resample of whole blocks.

    All models see the same resamples, so that their differences are paired.
    """
    count = blocks.max() + 1
    is_enough = min(len(np.unique(blocks[rows])) for rows in (events, ~events)) >= FEWEST_BLOCKS
    drawn = rng.multinomial(count, np.full(count, 1 / count), RESAMPLES * is_enough)
    times = np.vstack([np.ones(count), drawn])
    scorers = {name: Scorer(events, values, alarm) for name, values in probabilities.items()}
    return {
        name: pd.DataFrame([score(each[blocks]) for each in times], columns=METRICS)
        for name, score in scorers.items()
    }


def with_interval(resampled: pd.Series, confidence: float) -> dict[str, float]:
    """The first value, and the percentile interval of the rest."""
    lower, upper = resampled.iloc[1:].quantile([(1 - confidence) / 2, (1 + confidence) / 2])
    return {"estimate": resampled.iloc[0], "lower": lower, "upper": upper}


def gains(
    learner: pd.DataFrame, baselines: Mapping[str, pd.DataFrame], confidence: float
) -> pd.DataFrame:
    """What the learner adds to whichever baseline does best on the test rows, metric by metric."""
    best = {
        m: pd.Series({n: b[m].iloc[0] for n, b in baselines.items()}).idxmax() for m in COMPARED
    }
    return pd.DataFrame(
        {
            "metric": metric,
            "learner_score": learner[metric].iloc[0],
            "baseline": name,
            "baseline_score": baselines[name][metric].iloc[0],
            **with_interval(learner[metric] - baselines[name][metric], confidence),
        }
        for metric, name in best.items()
    )
