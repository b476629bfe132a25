"""Generated daily weather for the fire-weather indices."""

import numpy as np
import pandas as pd

from butfor.climate.fire_weather import read_history
from butfor.schema import parse
from butfor.study.fire_weather import FIRE_INDICES, FireWeather
from butfor.study.table import TableStudy
from butfor.study.weather import Weather

LATITUDES = (54, 22, 3, -20, -37)
WEATHER = {
    "temperature": {"column": "temp", "units": "degC"},
    "relative_humidity": {"column": "rh", "units": "percent"},
}
FIRE = {
    "rain": {"column": "rain", "units": "mm"},
    "wind": {"column": "wind", "units": "km/h"},
    "latitude": "lat",
}


def daily_weather(years=2, latitudes=LATITUDES, *, last=2020, seed=0):
    """Seasons, spells of rain, frost, drought and saturated air, at a station for each latitude."""
    rng = np.random.default_rng(seed)
    dates = pd.date_range(f"{last - years + 1}-01-01", f"{last}-12-31")
    n, stations = len(dates), []
    for latitude in latitudes:
        summer = -np.cos(2 * np.pi * (dates.day_of_year.to_numpy() - 15) / 365) * np.sign(latitude)
        spell = np.convolve(rng.normal(size=n + 3), np.full(4, 0.5), "valid")
        is_wet = spell > 0.7 + 0.8 * summer
        heat = 32 - 0.45 * abs(latitude) + 0.3 * abs(latitude) * summer
        readings = {
            "temp": heat - 2 * spell + rng.normal(0, 3, n),
            "rh": np.clip(50 - 12 * summer + 15 * spell + rng.normal(0, 10, n), 5, 100),
            "wind": rng.gamma(3, 5, n),
            "rain": is_wet * rng.gamma(0.7, 12, n),
        }
        place = {"station": f"at {latitude}", "lat": latitude, "date": dates}
        stations.append(pd.DataFrame(place | {k: v.round(1) for k, v in readings.items()}))
    return pd.concat(stations, ignore_index=True)


def history_of(table, indices=tuple(FIRE_INDICES), weather=WEATHER, **fire):
    return read_history(
        table,
        parse(TableStudy, {"time": "date"}),
        parse(Weather, weather),
        parse(FireWeather, FIRE | fire),
        indices,
        by=["station"] if "station" in table else [],
    )
