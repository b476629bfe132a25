"""Two ways to turn satellite detections into places and days with and without fire.

`published` follows Jadouli and El Amrani (2024): every detection, against places and days drawn
uniformly. It rewards knowing where fires occur. `strict` sets the start of each vegetation fire
against the same place on another day, so that only knowing when is rewarded.
"""

from datetime import date

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from butfor.kinds.forecast.geography import area_of, close_pairs, nearest_sites, points_inside
from butfor.seeds import rng_for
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
    parts, anywhere = [], border if design == "published" else None
    for (year, is_test), period in days.groupby([days.dt.year, days >= pd.Timestamp(cutoff)]):
        fires = known = detections[detections["date"] <= period.max()]
        if design == "strict":
            fires = vegetation_fires(known)
            fires = onsets(fires[fires["date"] >= period.min() - pd.Timedelta(days=SAME_FIRE_DAYS)])
        fires = fires[fires["date"] >= period.min()]
        places = area_of(anywhere) / max(len(fires), 1) if anywhere else 1
        rng = rng_for(seed, design, int(year), bool(is_test))
        for part in _with_negatives(fires, anywhere, known, period, rng):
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


def _with_negatives(
    fires: pd.DataFrame,
    anywhere: Shape | None,
    known: pd.DataFrame,
    period: pd.Series,
    rng: np.random.Generator,
) -> list[pd.DataFrame]:
    """For each fire a uniform day, `anywhere` or at its own place. Without one it is left out."""
    parts, waiting = [], fires[PLACE_AND_DAY]
    known = known[known["date"] >= period.min() - pd.Timedelta(days=SAME_FIRE_DAYS)]
    for _ in range(_REDRAWS):
        if waiting.empty:
            break
        drawn = points_inside(anywhere, len(waiting), rng) if anywhere else waiting[POSITION]
        drawn = drawn.assign(date=rng.choice(period, len(waiting)))
        burning, _ = close_pairs(drawn, known, km=SAME_FIRE_KM, days=SAME_FIRE_DAYS)
        is_clear = ~np.isin(np.arange(len(drawn)), burning)
        parts += [waiting[is_clear].assign(is_fire=1), drawn[is_clear].assign(is_fire=0)]
        waiting = waiting[~is_clear]
    return parts
