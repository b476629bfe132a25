"""Small tables of fires whose true risk is known."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from butfor.climate.humidity import vapour_pressure_deficit

SLOPE = 0.12  # log odds per K


def true_risk(table, warming=0.0):
    fuel = table["fuel"].map({"grass": 0.0, "pine": 0.6, "spruce": -0.4})
    heat = SLOPE * (table["temperature"] + warming - 20)
    return expit(-2.4 + heat + 0.06 * (table["wind"] - 12) + fuel)


def fires(rows=1500, *, seed=0, years=9):
    """Whole degrees, as real readings are. Humidity has no effect of its own."""
    rng = np.random.default_rng(seed)
    summer = pd.to_datetime([f"{year}-05-01" for year in rng.integers(2010, 2010 + years, rows)])
    table = pd.DataFrame(
        {
            "fire": [f"F{number:05d}" for number in range(rows)],
            "date": summer + pd.to_timedelta(rng.integers(0, 150, rows), unit="D"),
            "temperature": rng.normal(20, 6, rows).round(),
            "humidity": rng.integers(15, 80, rows),
            "wind": rng.gamma(4, 3, rows).round(1),
            "fuel": rng.choice(["grass", "pine", "spruce"], rows),
        }
    )
    return table.assign(large=(rng.random(rows) < true_risk(table)).astype(int))


def study(**changes):
    """The `study:` section for `fires`."""
    return {
        "title": "Generated fires",
        "hazard": "wildfire",
        "id": "fire",
        "time": "date",
        "cluster": "date",
        "event": {"column": "large"},
        "weather": {
            "temperature": {"column": "temperature", "units": "degC"},
            "relative_humidity": {"column": "humidity", "units": "percent"},
        },
        "predictors": ["temperature", "vpd", "wind", "fuel"],
        "categorical": ["fuel"],
        "worlds": {"past": {"warming": -1.5, "range": [0.6, 1.5]}, "future": {"warming": 3}},
    } | changes


# Enough to exercise every path, in a second or two.
SMALL = {"effort": "quick", "trees": 8, "learners": ["lightgbm", "logistic"], "workers": 1}


def lasting_fires(rows=5000, *, effect, season=0.0, seed=0):
    """Fires that share their day's weather, that weather, and the true ratio to 1.5 K cooler.

    `effect` is that of the next three days' deficit, and `season` that of the time of year.
    """
    rng = np.random.default_rng(seed)
    dates = np.concatenate(
        [pd.date_range(f"{year}-05-01", periods=150) for year in range(2010, 2019)]
    )
    summer = np.tile(np.sin(np.linspace(0, np.pi, 150)) - 0.64, 9) / 0.31
    daily = pd.DataFrame(
        {
            "date": dates,
            "temperature": (rng.normal(20, 4, len(dates)) + 4 * season * summer).round(),
            "humidity": rng.integers(25, 70, len(dates)),
        }
    )
    day = rng.choice(np.flatnonzero(np.arange(len(dates)) % 150 < 147), rows)
    table = fires(rows, seed=seed).assign(
        date=dates[day],
        temperature=daily["temperature"].to_numpy()[day] + rng.normal(0, 2, rows).round(),
        humidity=daily["humidity"].to_numpy()[day] + rng.integers(-8, 9, rows),
    )

    def following(warming):
        deficit = vapour_pressure_deficit(daily["temperature"] + warming, daily["humidity"])
        return deficit.rolling(3).mean().shift(-3).to_numpy()[day]

    def risk(warming):
        later = (following(warming) - following(0).mean()) / following(0).std()
        return expit(logit(true_risk(table, warming)) + effect * later + season * summer[day] - 0.5)

    table["large"] = (rng.random(rows) < risk(0)).astype(int)
    return table, daily, risk(0).mean() / risk(-1.5).mean()
