"""Records drawn from a fit, on the real record's years. Their truth is known."""

from dataclasses import replace

import numpy as np

from butfor.arrays import Floats
from butfor.kinds.extremes.model import Model
from butfor.kinds.extremes.records import Records


def drawn(model: Model, theta: Floats, like: Records, rng: np.random.Generator) -> Records:
    """A record for each row of `theta`. `like` holds one."""
    if model.distribution == "gpd":
        return _drawn_peaks(model, theta, like, rng)
    copies = like[[0] * len(theta)]
    chances = rng.uniform(size=copies.values.shape)
    return replace(copies, values=model.level(theta, chances, like.covariates))


def _drawn_peaks(model: Model, theta: Floats, like: Records, rng: np.random.Generator) -> Records:
    """Each year's threshold is passed by a Poisson number of peaks, as many as in the record."""
    yearly, count = np.flatnonzero(like.ceiling[0]), len(theta)
    totals = rng.poisson(like.seen.sum(), (count, 1))
    below = rng.choice(yearly, (count, totals.max()))
    points = np.hstack([np.tile(yearly, (count, 1)), below])
    place = np.arange(points.shape[1]) - len(yearly)
    rates = like.seen.sum() / len(yearly) * np.where(place < 0, 1, rng.uniform(size=points.shape))
    return Records(
        values=model.level(theta, -np.expm1(-rates), like.covariates[0, points]),
        covariates=like.covariates[0, points],
        seen=1.0 * ((place >= 0) & (place < totals)),
        ceiling=like.ceiling[0, points] * (place < 0),
        years=like.years[0, points],
        is_event=like.is_event[0, points],
        unit=np.repeat(like.unit, count),
    )
