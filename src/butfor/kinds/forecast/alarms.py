"""Choosing the level at which a forecast raises an alarm, when the study states no costs."""

import numpy as np

from butfor.arrays import Flags, Floats
from butfor.learning.weights import decision_threshold

# Round numbers read well, and a finer search would only fit the few events more closely.
ROUND_RATIOS = [
    float(f"{digits}e{power}") for power in range(-2, 7) for digits in (1, 1.5, 2, 3, 5, 7)
]
FEWEST_EVENTS = 10


def best_cost_ratio(events: Flags, probabilities: Floats, *, event_rate: float) -> float:
    """The ratio whose alarms have most Peirce skill: the hit rate less the false-alarm rate.

    For calibrated probabilities that alarms from the event rate up, so the ratio nearest to that
    wins a tie, and stands when there are too few events to choose by.
    """
    odds_against = (1 - event_rate) / event_rate
    ratios = sorted(ROUND_RATIOS, key=lambda ratio: abs(np.log(ratio / odds_against)))
    if min(events.sum(), (~events).sum()) < FEWEST_EVENTS:
        return ratios[0]

    def skill(ratio: float) -> float:
        is_alarm = probabilities >= decision_threshold(ratio)
        return float(is_alarm[events].mean() - is_alarm[~events].mean())

    return max(ratios, key=skill)
