"""Tests of what a fit assumes. Each p-value comes from simulation, so it suits a short record."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logsumexp, ndtri

from butfor.arrays import Floats
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.fitted import Fitted
from butfor.kinds.extremes.model import Model
from butfor.kinds.extremes.observed import additive, event_of, fit_series, usable
from butfor.kinds.extremes.records import Records
from butfor.kinds.extremes.sampling import SHORTEST_PART, drawn
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.seeds import rng_for

DRAWS = 1999
FEWEST_TESTED = 15  # years
SECOND = "the second index"  # among the data sets


def diagnose(
    series: pd.DataFrame, second: pd.DataFrame, climate: Climate, settings: ExtremesSettings
) -> pd.DataFrame:
    """By `dataset`: p-values, its length, the range of its warming, and where its event lies."""
    study = settings.study
    sets = [(name, own, study) for name, own in series.groupby("dataset", sort=False)]
    if study.together:
        sets.append((SECOND, second[second["dataset"] == sets[0][0]], study.second()))
    return pd.DataFrame(
        {"dataset": name, **_tests(own, climate, of, rng_for(settings.seed, "diagnostics"))}
        for name, own, of in sets
    )


def _tests(
    series: pd.DataFrame, climate: Climate, study: ExtremesStudy, rng: np.random.Generator
) -> dict[str, float]:
    tops = usable(series, climate, study).query("rank == 0")
    covariates = tops[climate.names_in(tops)].to_numpy()
    # Totals that overlap are alike by design, so they are tested that many years apart.
    lag = min(math.ceil(study.fitting.overlap), max(1, len(tops) // FEWEST_TESTED))
    years, values = tops["year"].to_numpy()[::lag], additive(tops["value"], study)[::lag]
    found = residual_tests(years, values, covariates[::lag], rng, lag=lag)
    found |= {
        "years": len(tops),
        "coolest": covariates[:, 0].min(),
        "warmest": covariates[:, 0].max(),
    }
    if study.link == "shift_and_scale":
        found["spread"] = np.nan
    if study.counts_days:
        return found
    fitted = fit_series(series, climate, study, event_of(series, study), np.nan)
    is_unforeseen = fitted.without_event.today()["return_period"][0] == np.inf
    return found | {"fit": goodness_of_fit(fitted, rng), "is_unforeseen": is_unforeseen}


def goodness_of_fit(fitted: Fitted, rng: np.random.Generator, draws: int = DRAWS) -> float:
    """The p-value of Anderson and Darling's test on one record, by refitting simulated ones."""
    model, record, theta = fitted.model, fitted.records, fitted.theta
    records = drawn(model, theta[[0] * draws], record, rng)
    # Ties look like misfit, so the simulated values are rounded as finely as the real ones.
    step = np.diff(np.unique(record.values[record.seen > 0].round(9))).min()
    if model.distribution != "gpd":
        records = replace(records, values=np.round(records.values / step) * step)
    fits = model.fit(records)
    null = _anderson_darling(model, fits.points, records)[fits.converged]
    return _p_value(np.append(_anderson_darling(model, theta, record), null))


@np.errstate(all="ignore")
def _anderson_darling(model: Model, theta: Floats, records: Records) -> Floats:
    scores = model.scores(theta, records.values, records.covariates)
    chances = np.exp(model.log_chance(theta, scores))
    if model.distribution == "gpd":  # a peak's chance, given that it passed its threshold
        rates = -np.log1p(-chances)
        of_thresholds = rates[:, records.ceiling[0] > 0]
        chances = rates / np.take_along_axis(of_thresholds, records.years, axis=1)
    ordered = np.sort(np.where(records.seen > 0, np.clip(chances, 1e-12, 1 - 1e-12), np.nan))
    size = records.seen.sum(axis=1, keepdims=True)
    weights = (2 * np.arange(ordered.shape[1]) + 1) / size
    terms = weights * np.log(ordered) + (2 - weights) * np.log1p(-ordered)
    return np.asarray(-size[:, 0] - np.nansum(terms, axis=1))


def residual_tests(
    years: Floats,
    values: Floats,
    covariates: Floats,
    rng: np.random.Generator,
    draws: int = DRAWS,
    lag: int = 1,
) -> dict[str, float]:
    """P-values for what least squares leaves in a yearly series, by shuffling the years.

    `break` is for a step, which is likeliest at the start of `break_year`; `persistence` for
    neighbouring years that are alike; `spread` for a spread that changes with the warming.
    """
    basis = np.linalg.qr(np.column_stack([np.ones(len(years)), covariates]))[0]

    def residuals(series: Floats) -> Floats:
        return np.asarray(series - series @ basis @ basis.T)

    scores = ndtri(pd.Series(residuals(values)).rank().to_numpy() / (len(years) + 1))
    series = residuals(np.vstack([scores, rng.permuted(np.tile(scores, (draws, 1)), axis=1)]))
    series /= np.linalg.norm(series, axis=1, keepdims=True)
    starts = years[SHORTEST_PART : 1 - SHORTEST_PART]
    steps = residuals(1.0 * (years >= starts[:, None]))
    jumps = np.abs(series @ steps.T) / (np.linalg.norm(steps, axis=1) + 1e-9)
    likeness = (series[:, 1:] * series[:, :-1])[:, np.diff(years) == lag].sum(axis=1)
    return {
        # The mean likelihood ratio over the dates has more power than the largest (Andrews and
        # Ploberger 1994).
        "break": _p_value(logsumexp(len(years) * jumps**2 / 2, axis=1)),
        "break_year": float(starts[jumps[0].argmax()]),
        "persistence": _p_value(likeness),
        "spread": _p_value(np.abs(series**2 @ basis[:, 1])),
    }


def _p_value(statistics: Floats) -> float:
    """The first is the real record's."""
    return float(np.mean(statistics >= statistics[0]))
