"""Generated stand-ins for the Morocco data: the published table, and the public records."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.special import expit

ROOT = Path(__file__).parents[1]
PUBLISHED_FILE = "data/raw/Date_final_dataset_balanced_float32.parquet"
PUBLISHED_ROWS = 934_586

DAILY = [
    *("average_temperature", "maximum_temperature", "minimum_temperature", "precipitation"),
    *("snow_depth", "wind_speed", "maximum_sustained_wind_speed", "wind_gust", "dew_point"),
    *("fog", "thunder", "lat", "lon"),
]
AVERAGED = [*DAILY[:5], "wind_gust", "dew_point"]
PUBLISHED_COLUMNS = [
    *("acq_date", "latitude", "longitude", "is_holiday", "day_of_week", "day_of_year"),
    *("is_weekend", "NDVI", "SoilMoisture", "sea_distance", "station_lat", "station_lon"),
    *(f"{name}_lag_{lag}" for name in DAILY for lag in range(1, 16)),
    *(f"{name}_weekly_mean" for name in AVERAGED),
    *(f"{name}_last_{n}_year" for name in AVERAGED for n in (1, 2, 3)),
    *(f"{name}_monthly_mean" for name in AVERAGED),
    *(f"{name}_last_{n}_year_monthly_mean" for name in AVERAGED for n in (1, 2, 3)),
    *(f"{name}_{window}_mean" for window in ("quarterly", "yearly") for name in AVERAGED),
    "is_fire",
]


def published_table(rows, *, seed=0):
    """The published columns and types, with the faults that make it hard to fit.

    Lags are correlated, the station's position repeats exactly, 999.9 marks gaps, and the depth
    of snow is never known.
    """
    rng = np.random.default_rng(seed)

    def noise(scale=1.0):
        return scale * rng.standard_normal(rows, dtype=np.float32)

    days = pd.date_range("2012-07-05", "2022-12-23")
    dates = days[rng.integers(len(days), size=rows)]
    latitude, longitude = rng.uniform(22, 36, rows), rng.uniform(-16, -2, rows)
    heat = 12 * np.cos(2 * np.pi * (dates.day_of_year.to_numpy() - 205) / 365) + noise(6)
    known = {
        "latitude": latitude,
        "longitude": longitude,
        "is_holiday": rng.random(rows) < 0.03,
        "day_of_week": dates.day_of_week,
        "day_of_year": dates.day_of_year,
        "is_weekend": dates.day_of_week >= 5,
        "is_fire": rng.random(rows) < expit(0.5 * (latitude - 29) + 0.08 * heat),
    }

    def values(name):
        if name in known:
            return known[name]
        if name.startswith(("station_lat", "lat_", "station_lon", "lon_")):
            return (latitude if "lat" in name else longitude).round()
        if name.startswith(("fog", "thunder")):
            return rng.random(rows) < 0.02
        if name.startswith("snow_depth"):
            return np.full(rows, 999.9)
        if "wind" in name:
            return np.where(
                rng.random(rows) < (0.6 if "gust" in name else 0.01), 999.9, abs(noise(9))
            )
        return 65 + heat + noise(3) if "temperature" in name or "dew" in name else abs(noise())

    columns = {name: np.asarray(values(name), np.float32) for name in PUBLISHED_COLUMNS[1:]}
    return pd.DataFrame({"acq_date": dates} | columns, copy=False)


TOWNS = {"north": (34.5, -6.0), "south": (31.0, -6.0)}
FACTORY = (33.0, -7.0)
BORDER = [[-8, 30], [-4, 30], [-4, 36], [-8, 36], [-8, 30]]


def records_study():
    """The bundled study, with only the weather that `write_records` writes."""
    written = yaml.safe_load((ROOT / "conf/morocco/parameters.yml").read_bytes())
    weather = written["forecast"]["fires"]["weather"]
    kept = ("maximum_temperature", "dew_point", "precipitation")
    weather["variables"] = {name: weather["variables"][name] for name in kept}
    written["forecast"]["cutoff"] = "2022-01-01"
    return written


def write_records(folder, *, seed=0):
    """Laid out as conf/morocco expects. Fires burn in the north, on the day after a hot one."""
    rng = np.random.default_rng(seed)
    days = pd.date_range("2018-01-01", "2022-12-31")
    heat = rng.normal(25, 6, len(days)).round()
    for name in ("firms", "weather", "natural_earth"):
        (folder / name).mkdir(parents=True)
    for town, (latitude, longitude) in TOWNS.items():
        weather = {
            "DATE": days.strftime("%Y-%m-%d"),
            "MAX_TEMPERATURE_C": heat,
            "DEWPOINT_MAX_C": rng.integers(0, 12, len(days)),
            "PRECIP_TOTAL_DAY_MM": rng.choice([0, 0, 0, 0, 6], len(days)),
        }
        title = f'#### METEO POUR "{town}" (LAT/LON: {latitude}/{longitude})\n#### CREDIT\n'
        text = title + pd.DataFrame(weather).to_csv(index=False)
        (folder / "weather" / f"{town}.csv").write_text(text, encoding="utf-8")

    burning = days[1:][rng.random(len(days) - 1) < expit((heat[:-1] - 31) / 2)]
    fires = pd.DataFrame({"acq_date": burning, "type": 0})
    fires["latitude"] = rng.uniform(33.5, 35.9, len(fires)).round(4)
    fires["longitude"] = rng.uniform(-7.9, -4.1, len(fires)).round(4)
    next_day = fires.assign(acq_date=fires["acq_date"] + pd.Timedelta(days=1))
    factory = {"acq_date": days[5::20], "type": 2, "latitude": FACTORY[0], "longitude": FACTORY[1]}
    detections = pd.concat([fires, next_day, pd.DataFrame(factory)])
    detections.to_csv(folder / "firms" / "modis.csv", index=False)

    country = {"type": "Polygon", "coordinates": [BORDER]}
    coast = {"type": "LineString", "coordinates": [[-8, 30], [-8, 36]]}
    for name, geometry in [("110m_admin_0_countries", country), ("50m_coastline", coast)]:
        features = [{"properties": {"ADMIN": "Morocco"}, "geometry": geometry}]
        path = folder / "natural_earth" / f"ne_{name}.json"
        path.write_text(json.dumps({"features": features}), encoding="utf-8")
