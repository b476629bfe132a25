"""Nested split-conformal prediction sets for a yes-or-no event (Gupta et al. 2022).

A set holds the true class with at least the chosen probability, provided that calibration rows
and new rows are exchangeable and that the model saw neither.
"""

import math

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats

CLASSES = ("no event", "event")
BOTH = "both"

# Keeps 1 - 0.9, which is a little under 0.1 in binary, from moving a row across the level.
_SLACK = 1e-9


def rows_needed(coverage: float) -> int:
    """The fewest calibration rows that can rule a class out: n >= coverage / (1 - coverage)."""
    return math.ceil(coverage / (1 - coverage) - _SLACK)


def has_enough(events: Flags, *, coverage: float, by_class: bool = True) -> bool:
    rows = min(events.sum(), (~events).sum()) if by_class else len(events)
    return bool(rows >= rows_needed(coverage))


def p_values(
    probabilities: Floats, *, calibration: Floats, events: Flags, by_class: bool = True
) -> Floats:
    """For each row and class, (1 + calibration rows that fit their own class no better) / (n + 1).

    A row fits a class by the probability that the model gives to that class.
    """
    fit = np.where(events, calibration, 1 - calibration)
    columns = []
    for is_event, given in [(False, 1 - probabilities), (True, probabilities)]:
        peers = np.sort(fit[events == is_event] if by_class else fit)
        columns.append((1 + peers.searchsorted(given, side="right")) / (len(peers) + 1))
    return np.column_stack(columns)


def prediction_sets(
    probabilities: Floats,
    *,
    calibration: Floats,
    events: Flags,
    coverage: float,
    by_class: bool = True,
) -> Flags:
    """Whether each row's set holds `no event` (column 0) and `event` (column 1).

    `calibration` and `events` are the held-out rows' probabilities and outcomes. A class is in
    when its p-value exceeds 1 - coverage. The class with the larger one always is, so that no set
    is empty and a higher coverage only ever adds to a set. Too few rows give both classes.
    """
    if not has_enough(events, coverage=coverage, by_class=by_class):
        return np.ones((len(probabilities), 2), dtype=bool)
    p = p_values(probabilities, calibration=calibration, events=events, by_class=by_class)
    sets: Flags = (p > 1 - coverage + _SLACK) | (p == p.max(axis=1, keepdims=True))
    return sets


def set_names(sets: Flags) -> list[str]:
    """`no event`, `event` or `both` for each row."""
    return [BOTH if calm and event else CLASSES[event] for calm, event in sets.tolist()]


def achieved_coverage(sets: Flags, events: Flags) -> pd.DataFrame:
    """For each true class and for `all`: rows, the share covered, and the sets' mean size."""
    covered, size = np.where(events, sets[:, 1], sets[:, 0]), sets.sum(axis=1)
    rows = pd.DataFrame({"covered": covered, "size": size})
    groups = {CLASSES[1]: rows[events], CLASSES[0]: rows[~events], "all": rows}
    return pd.DataFrame(
        [(name, len(g), g["covered"].mean(), g["size"].mean()) for name, g in groups.items()],
        columns=["outcome", "rows", "achieved", "mean_size"],
    )
