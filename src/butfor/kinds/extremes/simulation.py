"""Records drawn from a fit, on the real record's years. Their truth is known."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from butfor.arrays import Floats
from butfor.kinds.extremes.answers import ANSWERS, Fitted, Inference, answers
from butfor.kinds.extremes.model import Model, effects
from butfor.kinds.extremes.records import Records


def drawn(
    model: Model, theta: Floats, like: Records, count: int, rng: np.random.Generator
) -> Records:
    """`theta` and `like` hold one record."""
    if model.distribution == "gpd":
        return _drawn_peaks(model, theta, like, count, rng)
    copies = like[[0] * count]
    today = model.level(theta, rng.uniform(size=copies.values.shape))
    return replace(copies, values=model.moved(today, effects(theta, like.covariates)))


def _drawn_peaks(
    model: Model, theta: Floats, like: Records, count: int, rng: np.random.Generator
) -> Records:
    """The thresholds stay, and a Poisson number of peaks falls above each."""
    thresholds = np.flatnonzero(like.ceiling[0])
    rates = peak_rates(model, theta, like)[0]
    totals = rng.poisson(rates[thresholds].sum(), (count, 1))
    shares = rates[thresholds] / rates[thresholds].sum()
    below = rng.choice(thresholds, (count, totals.max()), p=shares)
    points = np.hstack([np.tile(thresholds, (count, 1)), below])
    today = model.level(theta, -np.expm1(-rates[below] * rng.uniform(size=below.shape)))
    peaks = model.moved(today, effects(theta, like.covariates)[0, below])
    place = np.arange(points.shape[1]) - len(thresholds)
    return Records(
        values=np.hstack([like.values[0, points[:, : len(thresholds)]], peaks]),
        covariates=like.covariates[0, points],
        seen=1.0 * ((place >= 0) & (place < totals)),
        ceiling=like.ceiling[0, points] * (place < 0),
        years=like.years[0, points],
        is_event=like.is_event[0, points],
        unit=np.repeat(like.unit, count),
    )


@np.errstate(divide="ignore")
def peak_rates(model: Model, theta: Floats, records: Records) -> Floats:
    """How many peaks a year exceed each point."""
    return -np.log(-np.expm1(model.log_chance(theta, model.equivalents(theta, records))))


def coverage(
    fitted: Fitted,
    changes: Mapping[str, float],
    inference: Inference,
    *,
    count: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """How often the intervals hold the truth, were the fit of this one record true."""
    records = drawn(fitted.model, fitted.fit.points, fitted.records, count, rng)
    refitted = Fitted.of(fitted.model, records, fitted.events * fitted.records.unit)
    truth = answers(fitted, changes, inference, rng, bounded=())
    truth = truth[truth["quantity"].isin(ANSWERS)].rename(columns={"estimate": "truth"})
    found = answers(refitted, changes, inference, rng)
    return tally(found.merge(truth[["quantity", "world", "truth"]]))


def tally(found: pd.DataFrame) -> pd.DataFrame:
    """By `quantity` and `world`, from rows with a `truth`. A record with no interval is a miss."""
    outcomes = found.assign(
        coverage=found["truth"]
        .between(found["lower"], found["upper"])
        .where(found["truth"].notna()),
        too_high=found["lower"] > found["truth"],
        too_low=found["upper"] < found["truth"],
        failed=found["lower"].isna(),
    ).groupby(["quantity", "world"], sort=False)
    shares = outcomes[["coverage", "too_high", "too_low", "failed"]].mean().astype(float)
    return shares.assign(truth=outcomes["truth"].first(), records=outcomes.size()).reset_index()
