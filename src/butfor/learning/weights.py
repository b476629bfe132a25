"""Over-sampled events and unequal costs (Berk and Braverman 2024, section 10)."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from butfor.arrays import Flags, Floats


def population_weights(events: Flags | Floats, *, population_rate: float) -> Floats:
    """Q / H for events and (1 - Q) / (1 - H) for the rest (Manski and Lerman 1977).

    Q is the population's event rate and H the sample's. The weights average 1, and `events` may
    be probabilities.
    """
    rate = float(events.mean())
    return events * population_rate / rate + (1 - events) * (1 - population_rate) / (1 - rate)


def with_odds_raised(probabilities: Any, by: float) -> Any:
    """Add to the log odds of an array or a table."""
    if not by:
        return probabilities
    raised = probabilities.astype(float) * np.exp(by)
    return raised / (raised + 1 - probabilities)


def at_population_rate(
    probabilities: Floats, *, sample_rate: float, population_rate: float
) -> Floats:
    """Multiply the odds by the ratio of the two weights: what a weighted fit estimates."""
    return np.asarray(with_odds_raised(probabilities, logit(population_rate) - logit(sample_rate)))


def decision_threshold(cost_ratio: float) -> float:
    """1 / (1 + c), where a miss costs c false alarms. From there up, an alarm costs less."""
    return 1 / (1 + cost_ratio)


def error_table(
    events: Flags,
    probabilities: Floats,
    *,
    cost_ratios: Iterable[float],
    weights: Floats | None = None,
) -> pd.DataFrame:
    """The errors of deciding at each cost ratio. With `weights`, rows count by their weight.

    `value` is the share of the cost of always or never warning, whichever is less, that is saved
    (Richardson 2000).
    """
    counts = np.ones(len(events)) if weights is None else weights
    thresholds = {ratio: decision_threshold(ratio) for ratio in cost_ratios}
    table = pd.DataFrame(
        {
            "cost_ratio": ratio,
            "threshold": threshold,
            "false_positives": counts[(probabilities >= threshold) & ~events].sum(),
            "false_negatives": counts[(probabilities < threshold) & events].sum(),
        }
        for ratio, threshold in thresholds.items()
    )
    alarms, misses = table["false_positives"], table["false_negatives"]
    ratios = table["cost_ratio"]
    uninformed = np.minimum(counts[~events].sum(), ratios * counts[events].sum())
    return table.assign(
        error_rate=(alarms + misses) / counts.sum(),
        false_alarm_rate=alarms / counts[~events].sum(),
        miss_rate=misses / counts[events].sum(),
        positives_per_negative=alarms / misses,
        value=1 - (alarms + ratios * misses) / uninformed,
    )
