"""A generated panel whose heat waves have precursors, or have none. It describes no real place.

Every variable is noise that is smooth in space and persistent in time. Each summer has one heat
wave of four days, stronger to the east. Where precursors are planted, `ridge` jumps and
`soil_moisture` drops 15 days before it, in the same pattern, and both fade until it starts.
"""

import numpy as np
import pandas as pd

from butfor.arrays import Floats

ROWS, COLUMNS = 5, 6
YEARS = range(2001, 2021)
# These two end on a known day, so that a study can name them. Other summers' end on any day.
KNOWN_ENDS = {2015: "2015-07-25", 2020: "2020-07-20"}
PRECURSORS = {"ridge": 5.0, "soil_moisture": -5.0}
BYSTANDERS = ("wind", "cloud", "humidity")
REACH = 3.0  # cells, over which noise stays correlated
MEMORY = 0.7  # the correlation of one day's noise with the next's

HEAT = dict.fromkeys(range(4), 8.0)  # K, by day from the heat wave's start
WARNING = {-before: min(before, 13) / 13 for before in range(1, 16)}


def synthetic_panel(*, planted: bool, rng: np.random.Generator) -> pd.DataFrame:
    """`temperature` in degC, a static `elevation`, and five predictors without units."""
    north, east = np.divmod(np.arange(ROWS * COLUMNS), COLUMNS)
    distances = np.hypot(north - north[:, None], east - east[:, None])
    smoothing = np.linalg.cholesky(np.exp(-distances / REACH))
    pattern, elevation = 0.6 + 0.8 * east / (COLUMNS - 1), 200.0 * north
    places = [f"synthetic {row}-{column}" for row, column in zip(north, east, strict=True)]
    summers = []
    for year in YEARS:
        days = pd.date_range(f"{year}-04-01", f"{year}-10-15")
        drawn = pd.Timestamp(year, 6, 15) + pd.Timedelta(days=int(rng.integers(70)))
        since = (days - pd.Timestamp(KNOWN_ENDS.get(year, drawn))).days + 3
        heat, warning = (np.outer([by.get(n, 0) for n in since], pattern) for by in (HEAT, WARNING))
        usual = 22 + 6 * np.cos((days.day_of_year.to_numpy() - 205) * 2 * np.pi / 365)
        noise = {n: _noise(len(days), smoothing, rng) for n in ("t", *PRECURSORS, *BYSTANDERS)}
        fields = {
            "temperature": usual[:, None] - 0.0065 * elevation + 1.5 * noise["t"] + heat,
            "elevation": np.tile(elevation, (len(days), 1)),
            **{name: noise[name] + planted * size * warning for name, size in PRECURSORS.items()},
            **{name: noise[name] for name in BYSTANDERS},
        }
        index = pd.MultiIndex.from_product([days, places], names=["date", "place"])
        summers.append(pd.DataFrame({name: f.ravel() for name, f in fields.items()}, index=index))
    return pd.concat(summers).round(3).reset_index()


def _noise(days: int, smoothing: Floats, rng: np.random.Generator) -> Floats:
    """Of variance 1, by day and place."""
    noise = rng.standard_normal((days, len(smoothing))) @ smoothing.T
    for day in range(1, days):
        noise[day] = MEMORY * noise[day - 1] + np.sqrt(1 - MEMORY**2) * noise[day]
    return noise
