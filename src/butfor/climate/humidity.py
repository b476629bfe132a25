"""Measures of humidity. Temperatures are in degC, pressures in kPa and ratios in g/kg."""

import numpy as np
import pandas as pd

from butfor.study.weather import Weather

_MAGNUS_KPA, _MAGNUS_SLOPE, _MAGNUS_DEGC = 0.61094, 17.625, 243.04
_EPSILON = 622.0  # g/kg: the molar mass of water over that of dry air


def saturation_pressure(temperature: pd.Series) -> pd.Series:
    """es = 0.61094 exp(17.625 T / (T + 243.04)), over water (Alduchov and Eskridge 1996)."""
    return _MAGNUS_KPA * np.exp(_MAGNUS_SLOPE * temperature / (temperature + _MAGNUS_DEGC))


def dew_point(vapour: pd.Series) -> pd.Series:
    """The temperature at which this vapour pressure saturates: the inverse of es."""
    log_ratio = np.log(vapour / _MAGNUS_KPA)
    return _MAGNUS_DEGC * log_ratio / (_MAGNUS_SLOPE - log_ratio)


def vapour_pressure(columns: pd.DataFrame, weather: Weather, measure: str) -> pd.Series:
    """The vapour pressure e that one of the study's measures of humidity implies."""
    temperature, value, *pressure = (columns[name] for name in weather.humidity_columns(measure))
    match measure:
        case "relative_humidity":
            return saturation_pressure(temperature) * (value / 100)
        case "dew_point":
            return saturation_pressure(value)
        case "mixing_ratio":
            return pressure[0] * value / (_EPSILON + value)
        case "specific_humidity":
            return pressure[0] * value / (_EPSILON + (1 - _EPSILON / 1000) * value)
    return saturation_pressure(temperature) - value


def as_measure(
    vapour: pd.Series, columns: pd.DataFrame, weather: Weather, measure: str
) -> pd.Series:
    """The inverse of `vapour_pressure`, at the temperature and pressure in `columns`."""
    temperature, _, *pressure = (columns[name] for name in weather.humidity_columns(measure))
    match measure:
        case "relative_humidity":
            return 100 * (vapour / saturation_pressure(temperature))
        case "dew_point":
            return dew_point(vapour)
        case "mixing_ratio":
            return _EPSILON * vapour / (pressure[0] - vapour)
        case "specific_humidity":
            return _EPSILON * vapour / (pressure[0] - (1 - _EPSILON / 1000) * vapour)
    return saturation_pressure(temperature) - vapour


def relative_humidity(
    columns: pd.DataFrame, weather: Weather, measure: str | None = None
) -> pd.Series:
    """100 e / es, from one of the study's measures of humidity or else from the first."""
    measure = measure or next(iter(weather.humidities))
    if measure == "relative_humidity":
        return columns[weather.humidities[measure].column]
    saturation = saturation_pressure(columns[weather.temperature.column])
    # Rounded so that a conversion's last-digit noise cannot split rows that are really tied.
    return (100 * vapour_pressure(columns, weather, measure) / saturation).round(9)


def vapour_pressure_deficit(temperature: pd.Series, relative: pd.Series) -> pd.Series:
    """es (1 - RH / 100), and 0 in supersaturated air."""
    return saturation_pressure(temperature) * (1 - relative / 100).clip(lower=0)


def warmed_vapour(
    vapour: pd.Series, *, before: pd.Series, after: pd.Series, share: float
) -> pd.Series:
    """e (es' / es)^share: the vapour pressure once the temperature is `after`, not `before`.

    A share of 0 keeps the vapour, and 1 the relative humidity. Air that cools stops at saturation,
    or at the row's own overshoot of it.
    """
    growth = saturation_pressure(after) / saturation_pressure(before)
    return np.minimum(
        vapour * growth**share, np.maximum(saturation_pressure(after), vapour * growth)
    )
