"""Weather predictors. Each frame has a row for every calendar day and a column for each station.

A predictor on a day is made only from the days before it.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from butfor.climate.humidity import saturation_pressure

LAGS = 7
WINDOWS = {"weekly": 7, "monthly": 30, "quarterly": 91, "yearly": 365}
NORMAL_YEARS = 3
WETTING_RAIN_MM = 3.0
_LEAST_COVERED = 0.8

Named = Iterator[tuple[str, pd.DataFrame]]


def lagged_predictors(daily: Mapping[str, pd.DataFrame]) -> Named:
    for name, through_today in _summaries(daily):
        yield name, through_today.shift(1)


def _summaries(daily: Mapping[str, pd.DataFrame]) -> Named:
    for name, values in daily.items():
        yield from ((f"{name}_lag_{lag + 1}", values.shift(lag)) for lag in range(LAGS))
        yield from _means_and_anomalies(name, values)
    if "precipitation" in daily:
        yield "days_since_rain", _since_rain(daily["precipitation"] * 0 + 1, daily["precipitation"])
    if {"maximum_temperature", "dew_point"} <= set(daily):
        yield from _dryness(daily)


def _means_and_anomalies(name: str, values: pd.DataFrame) -> Named:
    means = {
        window: values.rolling(days, min_periods=round(_LEAST_COVERED * days)).mean()
        for window, days in WINDOWS.items()
    }
    yield from ((f"{name}_{window}_mean", mean) for window, mean in means.items())
    yield f"{name}_daily_anomaly", values - means["monthly"]
    yield f"{name}_monthly_anomaly", means["monthly"] - _normal(means["monthly"])


def _dryness(daily: Mapping[str, pd.DataFrame]) -> Named:
    heat, dew = daily["maximum_temperature"], daily["dew_point"]
    deficit = (saturation_pressure(heat) - saturation_pressure(dew)).clip(lower=0)
    yield "vpd_lag_1", deficit
    yield from _means_and_anomalies("vpd", deficit)
    if "precipitation" in daily:
        # Nesterov's index: the sum of T (T - Td) since the last wetting rain.
        drying = heat.clip(lower=0) * (heat - dew).clip(lower=0)
        yield "nesterov_index", _since_rain(drying, daily["precipitation"])


def _normal(values: pd.DataFrame) -> pd.DataFrame:
    """The mean on this day of the last few years, as far as the record goes back."""
    earlier = [values.shift(round(365.25 * years)) for years in range(1, NORMAL_YEARS + 1)]
    return pd.concat(earlier).groupby(level=0).mean()


def _since_rain(amounts: pd.DataFrame, precipitation: pd.DataFrame) -> pd.DataFrame:
    """The sum since the last wetting rain, or since the record began. A gap adds nothing."""
    total = amounts.fillna(0).cumsum()
    at_rain = total.where(precipitation >= WETTING_RAIN_MM).ffill().fillna(0)
    return (total - at_rain).where(amounts.notna(), np.nan)
