"""A made-up table with the columns, date spelling and gaps of Fire_03_20.csv."""

import numpy as np
import pandas as pd


def california_table(*, rows=3000, seed=0):
    """Fire days, 2003-2020. About 3% grow by 10,000 acres, mostly in dry and windy weather."""
    rng = np.random.default_rng(seed)
    fires = rows // 4
    fire = np.sort(rng.integers(fires, size=rows))

    def per_fire(values):
        return np.asarray(values)[fire]

    years = pd.to_datetime(rng.integers(2003, 2021, fires).astype(str), format="%Y")
    day_of_year = per_fire(rng.normal(215, 45, fires).clip(0, 340).round())
    day_of_fire = pd.Series(fire).groupby(fire).cumcount()
    date = pd.Series(per_fire(years)) + pd.to_timedelta(day_of_year + day_of_fire, unit="D")
    height = per_fire(rng.uniform(20, 2600, fires))
    celsius = 22 + 8 * np.cos((day_of_year - 205) / 58) - 0.005 * height + rng.normal(0, 3, rows)
    humidity = (62 - 1.2 * celsius + rng.normal(0, 11, rows)).clip(4, 98)
    saturation = 611.2 * np.exp(17.67 * celsius / (celsius + 243.5))
    pressure = 101_325 * np.exp(-height / 8400)
    vapour = saturation * humidity / 100
    wind = rng.gamma(5, 0.7, rows)
    moisture = 0.04 + 0.0017 * humidity + rng.gamma(2, 0.006, rows)
    logit = -6.2 + 0.9 * (saturation - vapour) / 1000 + 0.45 * wind - 9 * moisture
    extreme = rng.random(rows) < 1 / (1 + np.exp(-logit))
    growth = np.where(
        extreme, 10_000 + rng.exponential(9000, rows), rng.lognormal(5, 1.6, rows).clip(max=9900)
    )
    weather = pd.DataFrame(
        {
            "T2": celsius + 273.15,
            "mean_RH": humidity,
            "Q2": 0.622 * vapour / (pressure - vapour),
            "PSFC": pressure,
            "WS": wind,
            "PREC_ACC_NC": rng.exponential(0.3, rows) * (rng.random(rows) < 0.1),
            "mean_wtd_moisture_100hr": moisture,
            "mean_wtd_moisture_1000hr": 0.05 + 0.6 * moisture + rng.gamma(2, 0.006, rows),
            "SLOPE": per_fire(rng.gamma(3, 3, fires)),
            "ASPECT": per_fire(rng.uniform(0, 360, fires)),
            "HGT": height,
            "LU_INDEX": per_fire(rng.choice([1, 1, 1, 2, 5, 6, 7, 7, 8, 8, 9, 10, 10, 12], fires)),
            "VEGFRA": per_fire(rng.uniform(5, 90, fires)),
        }
    )
    weather.loc[rng.random(rows) < 0.075] = np.nan
    identity = pd.DataFrame(
        {
            "Fire_ID": fire + 1,
            "Date": [f"{day.month}/{day.day}/{day:%y}" for day in date],
            "Ignition_lat": per_fire(rng.uniform(32.6, 42, fires)),
            "Ignition_lon": per_fire(rng.uniform(-124, -115, fires)),
            "Int_perim_24": np.where(rng.random(rows) < 0.155, np.nan, growth),
        }
    )
    return identity.join(weather).round(6)
