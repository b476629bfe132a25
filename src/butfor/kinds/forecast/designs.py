"""Two ways to turn satellite detections into places and days with and without fire.

`published` follows Jadouli and El Amrani (2024): every detection, against places and days drawn
uniformly. It rewards knowing where fires occur. `strict` sets the start of each vegetation fire
against the same place on another day, so that only knowing when is rewarded.
"""

from collections.abc import Callable
from datetime import date
from functools import partial
from operator import itemgetter

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from butfor.kinds.forecast.geography import area_of, close_pairs, nearest_sites, points_inside
from butfor.learning.seeds import rng_for
from butfor.sources.fires import PLACE_AND_DAY, POSITION
from butfor.sources.shapes import Shape
from butfor.study.forecast import Sampling

# Detections this close belong to one fire, and no negative lies this close to one.
SAME_FIRE_KM, SAME_FIRE_DAYS = 2.0, 7
VEGETATION, STATIC_SOURCE = 0, 2  # FIRMS's `type`
STANDS_FOR = "stands_for"
_REDRAWS = 20


def sample_design(
    design: Sampling, detections: pd.DataFrame, border: Shape, *, cutoff: date, seed: int
) -> pd.DataFrame:
    """Places and days with `is_fire`, balanced within each year and on each side of the cut-off.

    A period is sampled from the detections up to its end, so that later ones cannot change it.
    A negative `stands_for` so many days: of a square kilometre, or of a place that burnt that year.
    """
    days = pd.Series(pd.date_range(detections["date"].min(), detections["date"].max()))
    parts = []
    place: Callable[[pd.DataFrame], pd.DataFrame]
    for (year, is_test), period in days.groupby([days.dt.year, days >= pd.Timestamp(cutoff)]):
        known = detections[detections["date"] <= period.max()]
        rng = rng_for(seed, design, int(year), bool(is_test))
        if design == "published":
            fires, place = known, partial(_anywhere, border, rng)
        else:
            fires, place = vegetation_fires(known), itemgetter(POSITION)
            fires = onsets(fires[fires["date"] >= period.min() - pd.Timedelta(days=SAME_FIRE_DAYS)])
        fires = fires[fires["date"] >= period.min()]
        places = area_of(border) / max(len(fires), 1) if design == "published" else 1
        for part in _with_negatives(fires, place, known, period, rng):
            parts.append(part.assign(**{STANDS_FOR: max(places * len(period) - 1, 1)}))
    return pd.concat(parts).sort_values(["date", *POSITION], ignore_index=True)


def onsets(detections: pd.DataFrame) -> pd.DataFrame:
    """The first detection of each fire, where a fire is a chain of close detections."""
    ordered = detections.sort_values("date", kind="stable")
    pairs = close_pairs(ordered, ordered, km=SAME_FIRE_KM, days=SAME_FIRE_DAYS)
    links = coo_array((np.ones(len(pairs[0])), pairs), shape=(len(ordered), len(ordered)))
    _, fire = connected_components(links, directed=False)
    return ordered[~pd.Index(fire).duplicated()]


def vegetation_fires(detections: pd.DataFrame) -> pd.DataFrame:
    """Without those beside a static heat source: FIRMS marks only some of a factory's own."""
    fires = detections[detections["type"] == VEGETATION]
    static = detections[detections["type"] == STATIC_SOURCE]
    if static.empty:
        return fires
    return fires[nearest_sites(fires, static)[0][:, 0] > SAME_FIRE_KM]


def _anywhere(border: Shape, rng: np.random.Generator, fires: pd.DataFrame) -> pd.DataFrame:
    return points_inside(border, len(fires), rng).set_axis(fires.index)


def _with_negatives(
    fires: pd.DataFrame,
    place: Callable[[pd.DataFrame], pd.DataFrame],
    known: pd.DataFrame,
    period: pd.Series,
    rng: np.random.Generator,
) -> list[pd.DataFrame]:
    """A negative for each fire, on a uniform day. A fire for which none is found is left out."""
    parts, waiting = [], fires[PLACE_AND_DAY]
    for _ in range(_REDRAWS):
        if waiting.empty:
            break
        drawn = place(waiting).assign(date=rng.choice(period, len(waiting)))
        burning, _ = close_pairs(drawn, known, km=SAME_FIRE_KM, days=SAME_FIRE_DAYS)
        is_clear = ~np.isin(np.arange(len(drawn)), burning)
        parts += [waiting[is_clear].assign(is_fire=1), drawn[is_clear].assign(is_fire=0)]
        waiting = waiting[~is_clear]
    return parts
