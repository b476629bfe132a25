"""What earlier fires say of a place and day: how many started lately, and when they usually do."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.stats import norm

from butfor.kinds.forecast.designs import SAME_FIRE_DAYS, SAME_FIRE_KM, VEGETATION
from butfor.kinds.forecast.geography import close_pairs, day_numbers, in_space

RADII_KM, RECENT_DAYS = (10, 50, 250), (1, 7, 30)
NEIGHBOURS, REACHES_KM, SEASON_DAYS, PRIOR_FIRES = 200, (3, 10, 30, 100), (10, 30), 2
YEAR = 365


def earlier_fires(places: pd.DataFrame, detections: pd.DataFrame, lead: int) -> pd.DataFrame:
    ordered = detections.sort_values("date", kind="stable")
    later, earlier = close_pairs(ordered, ordered, km=SAME_FIRE_KM, days=SAME_FIRE_DAYS)
    is_new = ~np.isin(np.arange(len(ordered)), later[earlier < later])  # as known on the day
    starts = ordered[is_new & (ordered["type"] == VEGETATION)]
    issued = places.assign(date=places["date"] - pd.Timedelta(days=lead))
    is_recorded = issued["date"] <= ordered["date"].max() + pd.Timedelta(days=SAME_FIRE_DAYS)
    by_year = places.groupby(issued["date"].dt.year)
    usual = pd.concat(_usual(rows, starts[starts["date"].dt.year < year]) for year, rows in by_year)
    return _recent(issued, starts).where(is_recorded, axis=0).join(usual)


def _recent(issued: pd.DataFrame, starts: pd.DataFrame) -> pd.DataFrame:
    """Not at the place itself: a design draws it for its fire, which would give the order away."""
    reach = max(RECENT_DAYS) // 2
    middle = issued.assign(date=issued["date"] - pd.Timedelta(days=reach))
    row, fire = close_pairs(middle, starts, km=max(RADII_KM), days=reach)
    age = day_numbers(issued)[row] - day_numbers(starts)[fire]
    km = np.linalg.norm(in_space(issued)[row] - in_space(starts)[fire], axis=1)
    km[km <= SAME_FIRE_KM] = np.inf
    counts = {
        f"recent fires ({r} km, {d} d)": np.bincount(row, (km <= r) & (age < d), len(issued))
        for r in RADII_KM
        for d in RECENT_DAYS
    }
    return np.log1p(pd.DataFrame(counts, issued.index))


def _usual(places: pd.DataFrame, past: pd.DataFrame) -> pd.DataFrame:
    """Of the fires of earlier years, weighed by nearness: their share, and their season.

    The season is the log of how much they crowd about this day of the year. 0 is not at all.
    """
    # With no such fires every neighbour is missing, which the tree gives as infinitely far.
    km, nearest = KDTree(in_space(past)).query(in_space(places), NEIGHBOURS)
    days = np.r_[past["date"].dt.day_of_year, 0][nearest]
    apart = (places["date"].dt.day_of_year.to_numpy()[:, None] - days) % YEAR
    gaps = np.minimum(np.arange(YEAR), YEAR - np.arange(YEAR))
    densities = {width: (YEAR * norm.pdf(gaps, scale=width))[apart] for width in SEASON_DAYS}
    found = {}
    for reach in REACHES_KM:
        weights = (1 + (km / reach) ** 2) ** -2
        total = weights.sum(axis=1)
        found[f"earlier fires ({reach} km)"] = np.log(1e-9 + total / max(len(past), 1))
        for width, density in densities.items():
            crowding = (np.vecdot(weights, density) + PRIOR_FIRES) / (total + PRIOR_FIRES)
            found[f"local season ({reach} km, {width} d)"] = np.log(crowding)
    return pd.DataFrame(found, places.index) * (1 if len(past) else np.nan)
