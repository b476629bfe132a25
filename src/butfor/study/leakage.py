"""Refusing predictors that give the outcome away."""

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from butfor.errors import ButforError
from butfor.messages import shown
from butfor.ranking import auc
from butfor.study.events import Study
from butfor.tables.headers import header_key

LEAKING_AUC = 0.99
_FEWEST_OF_A_CLASS = 5
_MOST_OF_A_CLASS = 20_000


def refuse_event_as_predictor(study: Study) -> None:
    if header_key(study.condition.column) in map(header_key, study.predictor_columns):
        raise ButforError(
            f"Leakage: {shown(study.condition.column)} defines the event, so it cannot be a "
            "predictor or go into one."
        )


def refuse_separating(columns: pd.DataFrame, event: pd.Series, key: str = "predictors") -> None:
    """Refuse a column whose values, or whose gaps, alone tell events from non-events."""
    for name, separation in separations(columns, event).items():
        if separation >= LEAKING_AUC:
            raise ButforError(
                f"Leakage: {shown(name)} alone separates events from non-events almost perfectly "
                f"(AUC {separation:.3f}), so it was probably recorded after the outcome. Take it "
                f"out of `{key}`."
            )


def refuse_tracking(columns: pd.DataFrame, cases: pd.DataFrame, key: str) -> None:
    """Refuse a column that alone picks out the largest tenth of a count or an amount."""
    rates = cases["event"] / cases["exposure"]
    for name, separation in separations(columns, rates > rates.quantile(0.9)).items():
        if separation >= LEAKING_AUC:
            raise ButforError(
                f"Leakage: {shown(name)} alone picks out the largest outcomes almost perfectly "
                f"(AUC {separation:.3f}). If it was recorded after them, take it out of "
                f"`{key}`. If it tells large places from small, give the outcome an `exposure`."
            )


def separations(columns: pd.DataFrame, event: pd.Series) -> dict[str, float]:
    """By column, the AUC of its values or of its gaps, whichever is larger."""
    classes = (np.flatnonzero(event), np.flatnonzero(~event))
    rows = np.concatenate([each[:: 1 + len(each) // _MOST_OF_A_CLASS] for each in classes])
    event, found = event.iloc[rows], {}
    for name in columns:
        values = columns[name].iloc[rows]
        score = values if is_numeric_dtype(values) else _level_rates(values, event)
        found[name] = _separation(score, event)
        if values.hasnans:
            found[name] = max(found[name], _separation(values.isna(), event))
    return found


def _separation(score: pd.Series, event: pd.Series) -> float:
    """The AUC, in whichever direction is larger."""
    values, events = score.dropna().to_numpy(float), event[score.notna()].to_numpy(bool)
    if min(events.sum(), (~events).sum()) < _FEWEST_OF_A_CLASS:
        return 0.5
    return 0.5 + abs(auc(events, values) - 0.5)


def _level_rates(levels: pd.Series, event: pd.Series) -> pd.Series:
    """Each level's event rate in the other half of the rows, so that rare levels cannot cheat."""
    is_even = np.arange(len(levels)) % 2 == 0
    levels = levels.fillna("")
    from_even, from_odd = (
        levels.map(event[half].groupby(levels[half]).mean()) for half in (is_even, ~is_even)
    )
    return from_odd.where(is_even, from_even).fillna(event.mean())
