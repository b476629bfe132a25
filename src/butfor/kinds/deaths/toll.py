"""An episode's own toll: how many more died than would have, had it not been hot or cold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from butfor.arrays import Floats
from butfor.kinds.deaths.curves import Response

DAYS_AFTER = 3  # that count too, since heat kills with a delay


class Toll(NamedTuple):
    by_curve: float
    """What the model expects of such weather."""
    residual: float
    """Those who died beyond that."""
    error: float
    """The residual's, by chance alone."""

    @property
    def excess(self) -> float:
        return self.by_curve + self.residual


def toll_of(response: Response, counted: Sequence[Floats]) -> Toll | None:
    """`counted` marks each place's rows of the episode. None if the model fitted none of them."""
    if not response.expected:
        return None
    residual, expected, effect, squares, rows = np.zeros(5)
    everything = zip(response.places, response.own, response.expected, counted, strict=True)
    for series, curve, means, own in everything:
        is_near = np.convolve(own, np.ones(1 + DAYS_AFTER // series.step))[: len(own)] > 0
        pearson = (series.deaths - means) / np.sqrt(means)
        squares, rows = squares + np.nansum(pearson**2), rows + (means > 0).sum()
        residual += np.nansum((series.deaths - means)[is_near])
        expected += np.nansum(means[is_near])
        fractions = -np.expm1(-curve.log_risk(series.temperature, response.side))
        effect += np.nansum(is_near * means * fractions)
    return Toll(effect, residual, np.sqrt(expected * squares / rows)) if expected else None
