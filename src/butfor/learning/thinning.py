"""Fewer non-events to train on, where events are rare.

A non-event pulls on a fit in proportion to its risk, so most teach next to nothing. Each is kept
with a chance in step with a rough risk, and weighs one over that chance, which leaves the loss
unbiased (after Fithian and Hastie 2014). Every event is kept.
"""

import numpy as np
from scipy.special import expit

from butfor.arrays import Flags, Floats, Integers

# So much of the sample is drawn evenly, which bounds the weights where the rough risk is wrong.
EVEN_SHARE = 0.5
_ROUGH_ROWS = 2_000

# Rows, and their weights.
Draw = tuple[Integers, Floats]


def thin(x: Floats, events: Flags, training: Flags, rng: np.random.Generator) -> list[Draw]:
    """Two independent draws, or none if one would not halve the rows."""
    hits, calm = np.flatnonzero(training & events), np.flatnonzero(training & ~events)
    # Ten for each event. Among thousands of events, a tree no longer mistakes a few for a pattern.
    wanted = max(2_000, min(10 * len(hits), 2 * len(hits) + 20_000))
    if 2 * (len(hits) + wanted) > len(hits) + len(calm):
        return []
    risk = _rough_risks(x, hits, calm)
    shares = EVEN_SHARE / len(calm) + (1 - EVEN_SHARE) * risk / risk.sum()
    chances = training.astype(float)
    chances[calm] = np.minimum(1, wanted * shares)
    draws = (np.flatnonzero(rng.random(len(chances)) < chances) for _ in range(2))
    return [(rows, 1 / chances[rows]) for rows in draws]


def _rough_risks(x: Floats, hits: Integers, calm: Integers) -> Floats:
    """Of the calm rows, by Fisher's discriminant, which costs one solve."""
    groups = [x[rows[:: 1 + len(rows) // _ROUGH_ROWS]].astype(float) for rows in (hits, calm)]
    means = [group.mean(axis=0) for group in groups]
    centred = [group - mean for group, mean in zip(groups, means, strict=True)]
    spread = sum(each.T @ each / len(each) for each in centred) / 2
    slopes = np.linalg.solve(spread + 0.01 * np.eye(x.shape[1]), means[0] - means[1])
    level = np.log(len(hits) / len(calm)) - slopes @ (means[0] + means[1]) / 2
    risks: Floats = expit(((x @ slopes.astype(x.dtype))[calm] + level).clip(-30))
    return risks
