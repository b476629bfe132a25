"""What climate models expect of an event's response to warming, and how a record updates it.

A response is the event's change for each K of global warming: in its units, or where changes are
relative, in its logarithm.
"""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from butfor.answers.interval import DRAWS, Interval, even_chances
from butfor.arrays import Floats
from butfor.climate.builtin import (
    MARGIN,
    extreme_scaling,
    in_regions,
    region_outlines,
    regional_pattern,
    regions,
)
from butfor.errors import ButforError
from butfor.kinds.extremes.answers import Change, Draws, Quantities, pooled, summarised
from butfor.kinds.extremes.settings import ExtremesStudy
from butfor.messages import shown

# How far real places stray from their region's models. benchmarks/extremes_decades.py tests it.
STRAY = {"heat": 0.8, "cold": 0.9, "precipitation": 0.06}
FREEDOM = 4  # of Student's t, whose heavy tails let a long record be heard
FAULT_CHANCE = 0.05  # that a record's trend is not the warming's at all, as in a growing town
FAULT_SPREAD = 5  # of such a trend, in scales of the prior
OWN = ""  # the `source` of the study's own models
SEASONAL = "the season's mean temperature"
HEAVIEST = 300  # mm: hardly anywhere is the wettest day of a usual year wetter
BRIEF = 10  # days: an index of more than these is of the season, and not of its extreme

_SCORES = np.linspace(-6, 6, 241)
_T_SCORES = np.sinh(np.linspace(-6, 6, 401))
_Z = ndtri(0.975)

D = TypeVar("D", bound=Draws)


class Prior(NamedTuple):
    mean: float
    spread: float
    """The models' standard deviation."""
    stray: float
    source: str
    """In words, the index and the place of the built-in models."""

    @property
    def scale(self) -> float:
        return float(np.hypot(self.spread, self.stray))

    def of_models(self, chances: Floats) -> Floats:
        """Quantiles of the models' own response."""
        return np.asarray(self.mean + self.spread * ndtri(chances))

    def of_places(self, chances: Floats) -> Floats:
        """Quantiles of a real place's."""
        return np.asarray(self.mean + self.scale * stdtrit(FREEDOM, chances))

    def disagreement(self, record: Interval, confidence: float) -> float:
        """The standard errors between a record's response and the models' own."""
        facing = record.upper if self.mean > record.estimate else record.lower
        error = (facing - record.estimate) / ndtri((1 + confidence) / 2)
        return float(abs(self.mean - record.estimate) / np.hypot(self.spread, error))

    def updated(self, record: Interval, chances: Floats) -> Floats:
        """Quantiles of the posterior, given the `record`'s own response with 95% limits.

        Its likelihood is a normal on each side, plus a floor for the chance that it is faulty.
        Where it contradicts the models, the posterior thus spans both.
        """
        below, above = np.diff([record.lower, record.estimate, record.upper]) / _Z
        near_record = record.estimate + _SCORES * np.where(_SCORES < 0, below, above)
        grid = np.union1d(near_record, self.mean + self.scale * _T_SCORES)
        errors = np.where(grid < record.estimate, below, above)
        sound = np.exp(-(((grid - record.estimate) / errors) ** 2) / 2) / errors
        faulty = 1 / np.hypot(FAULT_SPREAD * self.scale, (below + above) / 2)
        prior = (1 + ((grid - self.mean) / self.scale) ** 2 / FREEDOM) ** (-(FREEDOM + 1) / 2)
        density = prior * ((1 - FAULT_CHANCE) * sound + FAULT_CHANCE * faulty)
        mass = np.append(0, np.cumsum((density[1:] + density[:-1]) * np.diff(grid)))
        return np.asarray(np.interp(chances, mass / mass[-1], grid))


def in_force(
    record: Draws, changes: Sequence[Change], prior: Prior | None, rng: np.random.Generator
) -> Quantities:
    """One record's answers in other worlds, as they would be reported."""
    draws = weighed([record], prior, rng, len(record.response) - 1)[0] if prior else record
    return {(name, c.world): each for c in changes for name, each in draws.against(c).items()}


def weighed(
    records: Sequence[D], prior: Prior, rng: np.random.Generator, draws: int = DRAWS
) -> list[D]:
    own = summarised(pooled([each.response for each in records]), 0.95)
    response = prior.updated(own, np.r_[0.5, even_chances(rng, draws)])
    return [each.given(response, rng) for each in records]


def by_world(priors: pd.DataFrame) -> dict[str, Prior]:
    """Under WWA's synthesis none is applied, and they serve only to compare."""
    return {world: Prior(*rest) for world, *rest, is_applied in priors.to_numpy() if is_applied}


def usual_prior(series: pd.DataFrame, event: float, study: ExtremesStudy) -> Prior | None:
    """The built-in one, for the place where the series lies."""
    where = regions_of(study, *series.reindex(columns=["latitude", "longitude"]).iloc[0])
    return built_in(study, where, event, is_brief=is_brief(series, study))


def is_brief(series: pd.DataFrame, study: ExtremesStudy) -> bool:
    """Whether the index is of the year's few most extreme days, like the built-in models' own."""
    is_monthly = series["date"].dt.day.nunique() == 1
    days = series.loc[series["complete"], "days"].mean() if study.counts_days else study.index.days
    # A yearly table may hold whole years' rain, and not say so.
    is_total = study.accumulates and series["value"].median() > HEAVIEST * study.index.days**0.5
    return study.index.is_extreme and days <= BRIEF and not (is_monthly or is_total)


def stray_of(study: ExtremesStudy, event: float) -> float:
    """Nobody has measured it for drought or fire weather."""
    return STRAY.get(study.hazard, 0) * per_fraction(study, event)


def per_fraction(study: ExtremesStudy, event: float) -> float:
    """Rain's response is known as a fraction, which a shift needs as an amount."""
    return abs(event) if study.hazard == "precipitation" and not study.is_relative else 1


def regions_of(study: ExtremesStudy, latitude: float, longitude: float) -> tuple[str, ...]:
    """The study's own, or else the place's."""
    if not study.region:
        return regions_at(latitude, longitude)[0]
    region = regional_pattern(study.region).region
    if np.isfinite(latitude + longitude) and not in_regions(latitude, longitude, MARGIN)[region][0]:
        raise ButforError(
            f"`region` is {shown(study.region)}, but the record lies far outside it, at "
            f"{latitude:.1f}, {longitude:.1f}. Correct either, or leave `region` out."
        )
    return (region,)


def regions_at(latitudes: ArrayLike, longitudes: ArrayLike) -> list[tuple[str, ...]]:
    """Each place's. One on a border has two. One at sea has none, which stands for all land."""
    inside = in_regions(latitudes, longitudes)
    return [tuple(compress(inside.columns, row)) for row in inside.to_numpy()]


def built_in(
    study: ExtremesStudy, where: tuple[str, ...], event: float, *, is_brief: bool = True
) -> Prior | None:
    """CMIP6's response in these regions. None where butfor has none for such an index."""
    if study.hazard not in STRAY or study.weather or study.method == "wwa":
        return None
    if study.hazard != "precipitation":
        about, found = _of_temperature(study, where, is_brief=is_brief)
    elif is_brief and study.sign > 0:
        is_long = study.index.days > 2
        about = "the wettest five days" if is_long else "the wettest day"
        found = extreme_scaling("Rx5day" if is_long else "Rx1day", where) / 100
        found *= per_fraction(study, event)
    else:
        return None
    spread = np.sqrt((found["sd"] ** 2).mean() + found["mean"].var(ddof=0))
    place = f"in {' or '.join(regions()[each] for each in where)}" if where else "over all land"
    return Prior(found["mean"].mean(), spread, stray_of(study, event), f"{about} {place}")


def _of_temperature(
    study: ExtremesStudy, where: tuple[str, ...], *, is_brief: bool
) -> tuple[str, pd.DataFrame]:
    """A season without the year's extreme, or a mean, follows its months' mean temperature."""
    months, is_high = list(study.index.months), study.sign > 0
    # July is midsummer in the north and midwinter in the south. The tropics take either.
    _, south, _, north = shapely.total_bounds(region_outlines().filter(where or regions()))
    hemispheres = {1: north > 0, -1: south < 0}
    peaks = {7 if side == study.sign else 1 for side, is_met in hemispheres.items() if is_met}
    if is_brief and is_high == (study.hazard == "heat") and peaks & set(months):
        about = "the hottest day" if is_high else "the coldest night"
        return about, extreme_scaling("TXx" if is_high else "TNn", where)
    patterns = [regional_pattern(each) for each in where or regions()]
    means = np.array([each.by_month[months].mean() for each in patterns])
    spreads = means * [each.spread for each in patterns]
    return SEASONAL, pd.DataFrame({"mean": means, "sd": spreads})
