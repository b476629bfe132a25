"""What earlier fires say of a place and day: how many started lately, and when they usually do."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from butfor.arrays import Floats
from butfor.kinds.forecast.designs import SAME_FIRE_DAYS, SAME_FIRE_KM, VEGETATION
from butfor.kinds.forecast.geography import close_pairs, day_numbers, in_space

RADII_KM, RECENT_DAYS = (10, 50, 250), (1, 7, 30)
NEIGHBOURS, SEASON_DAYS, PRIOR_FIRES = (10, 30, 100), 15, 5
YEAR = 365.25


def earlier_fires(places: pd.DataFrame, detections: pd.DataFrame, lead: int) -> dict[str, Floats]:
    ordered = detections.sort_values("date", kind="stable")
    later, earlier = close_pairs(ordered, ordered, km=SAME_FIRE_KM, days=SAME_FIRE_DAYS)
    is_new = ~np.isin(np.arange(len(ordered)), later[earlier < later])  # as known on the day
    starts = ordered[is_new & (ordered["type"] == VEGETATION)]
    issued = places.assign(date=places["date"] - pd.Timedelta(days=lead))
    is_recorded = issued["date"] <= ordered["date"].max() + pd.Timedelta(days=SAME_FIRE_DAYS)
    recent = {name: np.where(is_recorded, n, np.nan) for name, n in _recent(issued, starts).items()}
    return recent | _usual(places, issued["date"].dt.year, starts)


def _recent(issued: pd.DataFrame, starts: pd.DataFrame) -> dict[str, Floats]:
    """Not at the place itself: a design draws it for its fire, which would give the order away."""
    reach = max(RECENT_DAYS) // 2
    middle = issued.assign(date=issued["date"] - pd.Timedelta(days=reach))
    row, fire = close_pairs(middle, starts, km=max(RADII_KM), days=reach)
    age = day_numbers(issued)[row] - day_numbers(starts)[fire]
    km = np.linalg.norm(in_space(issued)[row] - in_space(starts)[fire], axis=1)
    km[km <= SAME_FIRE_KM] = np.inf
    return {
        f"recent fires ({radius} km, {days} d)": np.log1p(
            np.bincount(row[(km <= radius) & (age < days)], minlength=len(issued))
        )
        for radius in RADII_KM
        for days in RECENT_DAYS
    }


def _usual(places: pd.DataFrame, years: pd.Series, starts: pd.DataFrame) -> dict[str, Floats]:
    """Of the nearest fires of earlier years: how they crowd about this date, and how far off."""
    crowding, distance = np.full((2, len(NEIGHBOURS), len(places)), np.nan)
    for year, rows in years.groupby(years).indices.items():
        past = starts[starts["date"] < pd.Timestamp(year, 1, 1)]
        if len(past) < max(NEIGHBOURS):
            continue
        km, nearest = KDTree(in_space(past)).query(in_space(places.iloc[rows]), max(NEIGHBOURS))
        apart = day_numbers(places.iloc[rows])[:, None] - day_numbers(past)[nearest]
        gap = ((apart + YEAR / 2) % YEAR - YEAR / 2) / SEASON_DAYS
        density = np.exp(-(gap**2) / 2) * YEAR / (SEASON_DAYS * np.sqrt(2 * np.pi))
        for place, count in enumerate(NEIGHBOURS):
            total = density[:, :count].sum(axis=1)
            crowding[place, rows] = np.log((total + PRIOR_FIRES) / (count + PRIOR_FIRES))
            distance[place, rows] = np.log(0.1 + km[:, count - 1] * np.sqrt(len(past) / 1000))
    return {
        f"{name} ({count} nearest)": values[place]
        for name, values in [("local season", crowding), ("earlier fires", distance)]
        for place, count in enumerate(NEIGHBOURS)
    }
