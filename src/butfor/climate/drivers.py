"""What the data show of an event: that it is the weather itself, or that it comes with rain."""

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.messages import shown
from butfor.study.columns import declared
from butfor.study.conditions import holds
from butfor.study.events import Study
from butfor.study.hazards import (
    COLD,
    names_impact,
    names_rain,
    names_weather,
    rain_refusal,
    weather_refusal,
)
from butfor.study.leakage import LEAKING_AUC, separations

COOLER_BY_CHANCE = 3.0  # standard errors
LIKE_STRETCH, LIKE_SHIFT = 2.0, 20.0  # how far two temperatures differ: in spread, and in K
_FEWEST_ROWS = 50


def refuse_weather_as_event(table: pd.DataFrame, study: Study) -> None:
    """Look at the event's column, and at any other of which the event is just a threshold."""
    table = table.reset_index(drop=True)
    is_warmed = not all(world.is_supplied for world in study.worlds.values())
    for name in _defining_columns(table, study):
        subject = f"The event is a threshold on {shown(name)}"
        if is_warmed and names_rain(name):
            raise rain_refusal(f"{subject}, and so comes of rain")
        if names_weather(name):
            raise weather_refusal(subject)
        if not names_impact(name) and (like := _temperature_like(name, table, study)):
            refusal = weather_refusal(f"{subject}, which reads as a temperature like {shown(like)}")
            raise ButforError(
                f"{refusal} If it is no temperature, end its name in `_count` or `_amount`."
            )


def refuse_cooler_events(cases: pd.DataFrame, columns: pd.DataFrame, study: Study) -> None:
    """Rain, cloud and storms cool a day, and a model would take that for temperature's doing."""
    # The deaths of a year mostly come with the cold, whatever heat does.
    if study.hazard == COLD or study.splits_heat_from_cold or not study.weather:
        return
    if (score := warmth_of_events(cases, columns, study)) < -COOLER_BY_CHANCE:
        raise ButforError(
            f"The event's risk falls as temperature rises, by {-score:.1f} standard errors. That "
            "is the mark of rain or cloud, which cool the days on which they fall, so a world "
            "that is only warmer says nothing of this event.\nFor weather, use `kind: extremes` "
            "(docs/how-to/extremes.md). For its impacts, supply each world as a `table` from a "
            "physical model. If the cold itself causes the event, set `hazard: cold`."
        )


def warmth_of_events(cases: pd.DataFrame, columns: pd.DataFrame, study: Study) -> float:
    """The slope of the event on temperature, in standard errors clustered by day.

    The month and the predictors that no warming changes are taken out of both first, so that
    neither spring fires nor northern ones look cool.
    """
    readings = study.weather.temperatures if study.weather else []
    warmth = columns[[each.column for each in readings if each.column in columns]].mean(axis=1)
    fixed = columns[[n for n in study.predictor_columns if n not in study.warmed_columns]]
    rates = cases["event"] / cases.get("exposure", 1.0)
    both = pd.DataFrame({"warmth": warmth.fillna(warmth.mean()), "event": rates})
    numbers = fixed.select_dtypes("number").astype(float)
    left = pd.concat([both, numbers.fillna(numbers.mean())], axis=1, ignore_index=True)
    # Sweeping out each category's means in turn needs no column for each of its levels.
    for _ in range(3):
        for levels in (cases["month"], *(fixed[n] for n in fixed if n not in numbers)):
            left -= left.groupby(levels, dropna=False).transform("mean")
    ours, others = np.hsplit(left.to_numpy(), [2])
    residuals = ours - others @ np.linalg.lstsq(others, ours)[0]
    products = pd.Series(residuals.prod(axis=1), index=cases.index)
    day = cases["date"].dt.floor("D")
    units = np.where(day.isna(), -1 - cases["cluster"], pd.factorize(day)[0])
    error = np.linalg.norm((products - products.mean()).groupby(units).sum())
    return float(products.sum() / error) if error > 1e-9 else 0.0


def _defining_columns(table: pd.DataFrame, study: Study) -> list[str]:
    event = holds(declared(table, study.condition.column, study), study.condition).dropna()
    numbers = table.loc[event.index, ~table.columns.duplicated(keep=False)].select_dtypes("number")
    found = separations(numbers, event.astype(bool))
    others = [str(name) for name, auc in found.items() if auc >= LEAKING_AUC]
    return [study.condition.column, *others]


def _temperature_like(name: str, table: pd.DataFrame, study: Study) -> str | None:
    """The study's temperature that a column resembles, if any."""
    for reading in study.weather.temperatures if study.weather else []:
        if reading.column in study.warmed_columns:
            given = [declared(table, each, study) for each in (name, reading.column)]
            both = pd.concat(given, axis=1, ignore_index=True).apply(pd.to_numeric, errors="coerce")
            if _are_alike(both.astype(float).dropna() * reading.unit.size):
                return reading.column
    return None


def _are_alike(both: pd.DataFrame) -> bool:
    """Whether column 0 is as near to column 1, as wide and as even as another temperature is.

    It must also follow it, though a summer's maxima follow its minima only loosely.
    """
    if len(both) < _FEWEST_ROWS:
        return False
    low, middle, high = both.quantile([0.1, 0.5, 0.9]).to_numpy()
    narrower, wider = sorted(high - low)
    is_even = high[0] - middle[0] <= LIKE_STRETCH * (middle[0] - low[0])
    if not (is_even and 0 < wider <= LIKE_STRETCH * narrower and np.ptp(middle) <= LIKE_SHIFT):
        return False
    is_one_sided = max((both[0] >= both[1]).mean(), (both[0] <= both[1]).mean()) >= 0.98
    return bool(both.corr("spearman").iloc[0, 1] >= (0.1 if is_one_sided else 0.5))
