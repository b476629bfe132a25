"""The study's weather columns after a warming."""

import pandas as pd

from butfor.climate.fuel import equilibrium_moisture, shifted_moisture
from butfor.climate.humidity import (
    as_measure,
    relative_humidity,
    vapour_pressure,
    warmed_vapour,
)
from butfor.study.weather import Weather


def warm(
    columns: pd.DataFrame, warming: pd.Series | float, weather: Weather, *, share: float
) -> pd.DataFrame:
    """Add each row's warming to its temperatures, and recompute humidity and fuel moisture.

    `share` is how far vapour pressure follows saturation, as in `warmed_vapour`.
    """
    warmed = columns.copy(deep=False)
    for reading in weather.temperatures:
        if reading.column in columns:
            warmed[reading.column] = columns[reading.column] + warming
    for measure, humidity in weather.humidities.items():
        if humidity.column in columns:
            warmed[humidity.column] = _humidity(columns, warmed, weather, measure, share)
    for fuel in weather.fuel_moisture:
        if fuel.column in columns:
            change = _equilibrium(warmed, weather) - _equilibrium(columns, weather)
            warmed[fuel.column] = shifted_moisture(columns[fuel.column], change)
    return warmed


def _humidity(
    columns: pd.DataFrame, warmed: pd.DataFrame, weather: Weather, measure: str, share: float
) -> pd.Series:
    before, after = columns[weather.temperature.column], warmed[weather.temperature.column]
    vapour = vapour_pressure(columns, weather, measure)
    new_vapour = warmed_vapour(vapour, before=before, after=after, share=share)
    # What the physics conserves is kept as recorded, not recomputed to within rounding error.
    conserved = after == before
    if measure == "relative_humidity":
        conserved |= share == 1
    elif measure != "vpd":
        conserved |= new_vapour == vapour
    recorded = columns[weather.humidities[measure].column]
    return recorded.where(conserved, as_measure(new_vapour, warmed, weather, measure))


def _equilibrium(columns: pd.DataFrame, weather: Weather) -> pd.Series:
    temperature = columns[weather.temperature.column]
    return equilibrium_moisture(temperature, relative_humidity(columns, weather))
