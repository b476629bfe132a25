"""Distances and points on a spherical Earth. Places are frames with a latitude and a longitude."""

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from butfor.arrays import Floats, Integers
from butfor.sources.areas import on_the_globe
from butfor.sources.shapes import Shape

EARTH_RADIUS_KM = 6371.0
_COAST_STEP_DEGREES = 0.01


def in_space(places: pd.DataFrame) -> Floats:
    """x, y and z in km, in which a search tree can find neighbours."""
    return EARTH_RADIUS_KM * on_the_globe(places[["latitude", "longitude"]])


def nearest_sites(
    places: pd.DataFrame, sites: pd.DataFrame, *, count: int = 1
) -> tuple[Floats, Integers]:
    """For each place, the great-circle km to its nearest sites, and their positions in `sites`."""
    ranks = list(range(1, min(count, len(sites)) + 1))
    chords, positions = KDTree(in_space(sites)).query(in_space(places), k=ranks)
    return 2 * EARTH_RADIUS_KM * np.arcsin(chords / (2 * EARTH_RADIUS_KM)), positions


def close_pairs(
    left: pd.DataFrame, right: pd.DataFrame, *, km: float, days: int
) -> tuple[Integers, Integers]:
    """The positions of every left and right row that are this close in both space and `date`."""
    a, b = (
        np.column_stack([in_space(rows) / km, day_numbers(rows) / (days + 0.5)])
        for rows in (left, right)
    )
    boxed = KDTree(a).sparse_distance_matrix(KDTree(b), 1, p=np.inf, output_type="ndarray")
    is_close = np.linalg.norm(a[boxed["i"], :3] - b[boxed["j"], :3], axis=1) <= 1
    return boxed["i"][is_close], boxed["j"][is_close]


def coast_points(coastline: list[Floats]) -> pd.DataFrame:
    """Points about 1 km apart along the lines, whose own corners can be far apart."""
    points = []
    for line in coastline:
        along = np.r_[0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()]
        steps = np.r_[np.arange(0, along[-1], _COAST_STEP_DEGREES), along[-1]]
        points.append(np.column_stack([np.interp(steps, along, side) for side in line.T]))
    return pd.DataFrame(np.concatenate(points), columns=["longitude", "latitude"])


def points_inside(border: Shape, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Uniform by area, for which the sine of the latitude must be uniform."""
    west, south, east, north = border.bounds
    lowest, highest = np.sin(np.radians([south, north]))
    points = np.empty((0, 2))
    while len(points) < count:
        sines = rng.uniform(lowest, highest, 4 * count)
        drawn = np.column_stack([rng.uniform(west, east, 4 * count), np.degrees(np.arcsin(sines))])
        points = np.concatenate([points, drawn[shapely.contains_xy(border, drawn)]])
    return pd.DataFrame({"latitude": points[:count, 1], "longitude": points[:count, 0]})


def area_of(border: Shape) -> float:
    """In square kilometres, on Lambert's projection, which keeps areas."""

    def projected(points: Floats) -> Floats:
        east, north = np.radians(points).T
        return np.asarray(EARTH_RADIUS_KM * np.column_stack([east, np.sin(north)]))

    return float(shapely.transform(border, projected).area)


def day_numbers(rows: pd.DataFrame) -> Integers:
    days: Integers = rows["date"].to_numpy("datetime64[D]").astype(int)
    return days
