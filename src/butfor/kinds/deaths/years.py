"""How much harder or softer the weather struck in each year than the common curve says.

A year's deaths follow (1 + a) times the curve. Each a is estimated from that year's residuals, and
shrunk towards none as a random effect (DerSimonian and Laird 1986). An episode lies in one year,
so its interval needs this, however well the common curve is known.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

from butfor.arrays import Floats
from butfor.kinds.deaths.series import Series

# How a day's effect is spread over the days that follow, roughly.
LAG_SHARES = {"heat": np.array([0.4, 0.3, 0.2, 0.1]), "cold": np.full(14, 1 / 14)}
_SEASON_DAYS = 60  # what lasts longer, the spline of time has taken up


def signal(series: Series, log_risks: Floats, side: str) -> Floats:
    """What one side of the curve adds to each row's log deaths, beyond what the season takes up."""
    shares = np.add.reduceat(LAG_SHARES[side], range(0, len(LAG_SHARES[side]), series.step))
    grid = series.on_grid(log_risks)
    is_known, width = ~np.isnan(grid), _SEASON_DAYS // series.step | 1
    lagged = np.convolve(np.nan_to_num(grid), shares)[: len(grid)] * is_known
    usual, known = (
        uniform_filter1d(each, width)[series.steps] for each in (lagged, 1.0 * is_known)
    )
    return np.asarray(lagged[series.steps] - usual / known)


def yearly_strengths(
    places: Sequence[Series], signals: Sequence[Floats], expected: Sequence[Floats]
) -> pd.DataFrame:
    """By year: its `own` a with its `error`, the `weight` of that, and a's posterior."""
    count = max(each.years[-1] for each in places) + 1
    rows = zip(places, signals, expected, strict=True)
    parts = [(s.years, s.days // 7, z * (s.deaths - mu), z * z * mu) for s, z, mu in rows]
    years, weeks, scores, informations = (
        np.nan_to_num(np.concatenate(each)) for each in zip(*parts, strict=True)
    )
    # Summed by week over all places, since their deaths move together.
    weeks = weeks - weeks.min()
    score, information = np.bincount(weeks, scores), np.bincount(weeks, informations)
    year = np.zeros(len(score), int)
    year[weeks] = years
    total = np.bincount(year, information, count)
    if (total > 0).sum() < 2:
        return pd.DataFrame(0.0, range(count), ["own", "error", "weight", "mean", "deviation"])
    per_year = np.where(total > 0, total, np.inf)
    own = np.bincount(year, score, count) / per_year
    left = information * (1 - information / per_year[year])
    weight = total * left.sum() / ((score - own[year] * information) ** 2).sum()
    own = (own - np.average(own, weights=weight)) * (total > 0)
    excess = weight @ own**2 - ((total > 0).sum() - 1)
    between = max(0, excess) / (weight.sum() - weight @ weight / weight.sum())
    kept = between * weight / (1 + between * weight)
    error = 1 / np.sqrt(np.where(weight > 0, weight, np.nan))
    posterior = {"mean": kept * own, "deviation": np.sqrt(between * (1 - kept))}
    return pd.DataFrame({"own": own, "error": error, "weight": weight} | posterior)


def draw_strengths(strengths: pd.DataFrame, draws: int, rng: np.random.Generator) -> Floats:
    """By year and draw. They average none over the record, whose own doubt is the curve's."""
    mean, deviation, weight = (strengths[[n]].to_numpy() for n in ("mean", "deviation", "weight"))
    drawn = mean + deviation * rng.standard_normal((len(strengths), draws))
    return np.asarray(drawn - (weight * drawn).sum(axis=0) / (weight.sum() or 1))
