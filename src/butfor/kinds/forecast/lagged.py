"""Weather predictors. Each frame has a row for every calendar day and a column for each station.

A day's row sums up the weather to the end of that day, which is lag 1 of the next.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from butfor.climate import fire_codes as codes
from butfor.climate.humidity import saturation_pressure
from butfor.climate.lags import lagged_mean
from butfor.frames import Frames

LAGS = 7
WINDOWS = {"weekly": 7, "monthly": 30, "quarterly": 91, "yearly": 365}
NORMAL_YEARS = 3
WETTING_RAIN_MM = 3.0

Named = Iterator[tuple[str, pd.DataFrame]]


def summaries(daily: Frames) -> Named:
    for name, values in daily.items():
        yield from ((f"{name}_lag_{lag + 1}", values.shift(lag)) for lag in range(LAGS))
        yield from _means_and_anomalies(name, values)
    if "precipitation" in daily:
        yield "days_since_rain", _since_rain(daily["precipitation"] * 0 + 1, daily["precipitation"])
    if {"maximum_temperature", "dew_point"} <= set(daily):
        yield from _dryness(daily)


def _means_and_anomalies(name: str, values: pd.DataFrame) -> Named:
    means = {window: lagged_mean(values, range(days)) for window, days in WINDOWS.items()}
    yield from ((f"{name}_{window}_mean", mean) for window, mean in means.items())
    yield f"{name}_daily_anomaly", values - means["monthly"]
    yield f"{name}_monthly_anomaly", means["monthly"] - _normal(means["monthly"])


def _dryness(daily: Frames) -> Named:
    heat, dew = daily["maximum_temperature"], daily["dew_point"]
    deficit = (saturation_pressure(heat) - saturation_pressure(dew)).clip(lower=0)
    yield "vpd_lag_1", deficit
    yield from _means_and_anomalies("vpd", deficit)
    if "precipitation" in daily:
        # Nesterov's index: the sum of T (T - Td) since the last wetting rain.
        drying = heat.clip(lower=0) * (heat - dew).clip(lower=0)
        yield "nesterov_index", _since_rain(drying, daily["precipitation"])
        yield from _fire_weather(daily, 100 * (1 - deficit / saturation_pressure(heat)))


def _fire_weather(daily: Frames, humidity: pd.DataFrame) -> Named:
    """Canada's codes, of which the first three remember drought. A gap repeats the day before."""
    (days, stations), rain = humidity.shape, daily["precipitation"].fillna(0)
    readings = {"temperature": daily["maximum_temperature"], "humidity": humidity, "rain": rain}
    indices = ["dmc", "dc", "bui"]
    if "wind_speed" in daily:
        readings["wind"], indices = daily["wind_speed"], [*indices, "ffmc", "isi", "fwi"]
    found = codes.computed(
        indices,
        runs=codes.Runs(np.full(days, stations)),
        month=humidity.index.month.to_numpy().repeat(stations)[:, None],
        latitude=np.tile(humidity.columns.get_level_values(0), days)[:, None],
        **{name: each.ffill().fillna(0).values.reshape(-1, 1) for name, each in readings.items()},
    )
    for name, values in found.items():
        yield f"fire weather ({name})", 0 * humidity + values.reshape(days, stations)


def _normal(values: pd.DataFrame) -> pd.DataFrame:
    """The mean on this day of the last few years, as far as the record goes back."""
    earlier = [values.shift(round(365.25 * years)) for years in range(1, NORMAL_YEARS + 1)]
    return pd.concat(earlier).groupby(level=0).mean()


def _since_rain(amounts: pd.DataFrame, precipitation: pd.DataFrame) -> pd.DataFrame:
    """The sum since the last wetting rain, or since the record began. A gap adds nothing."""
    total = amounts.fillna(0).cumsum()
    at_rain = total.where(precipitation >= WETTING_RAIN_MM).ffill().fillna(0)
    return (total - at_rain).where(amounts.notna(), np.nan)
