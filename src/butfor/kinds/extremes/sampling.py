"""Draws of a record's parameters, of what a step does to its trends, and of records like it."""

from dataclasses import replace

import numpy as np
from scipy.special import logit, softmax

from butfor.answers.interval import even_chances
from butfor.arrays import Floats
from butfor.kinds.extremes.model import SHAPE, Model
from butfor.kinds.extremes.records import Records

SHORTEST_PART = 5  # years on each side of a step
STEP_CHANCE = 0.2  # that a record has one, before it is seen
STEP_SPREAD = 1.0  # of its size, in standard deviations of the years

_FREEDOM = 7  # of the proposals, whose tails must be heavier than the posterior's
_PROPOSALS = 3  # for each draw
_MOST_ADAPTATIONS = 8
_NUDGE = 1e-5


def bootstrap(
    model: Model, record: Records, mode: Floats, count: int, rng: np.random.Generator
) -> Floats:
    """WWA's way: refit resampled years. A failed fit is NaN."""
    return model.fit(record.resampled(0, count, rng), np.tile(mode, (count, 1))).points


def normal(
    model: Model, record: Records, mode: Floats, count: int, rng: np.random.Generator
) -> Floats:
    """Laplace's approximation, for long series and for maps."""
    root = _root(model, record, mode)
    scores = rng.standard_normal((count // 2, len(root)))
    scores = np.linalg.qr(scores)[0] * np.sqrt(len(scores))  # so that their moments are exact
    return np.asarray(mode + np.vstack([scores, -scores]) @ root)


def posterior(
    model: Model, record: Records, mode: Floats, count: int, rng: np.random.Generator
) -> Floats:
    """With the penalties as priors, and otherwise flat ones, by importance sampling.

    Student's t proposes. It starts as Laplace's approximation, and takes the weighted proposals'
    moments until a third of them count.
    """
    centre, root = mode, _root(model, record, mode)
    for _ in range(_MOST_ADAPTATIONS):
        scores = rng.standard_normal((_PROPOSALS * count, len(root)))
        scores /= np.sqrt(rng.chisquare(_FREEDOM, (len(scores), 1)) / _FREEDOM)
        proposals = centre + scores @ root
        log_density = -(_FREEDOM + len(root)) / 2 * np.log1p((scores**2).sum(axis=1) / _FREEDOM)
        weights = softmax(-model.loss(proposals, record) - model.penalty(proposals) - log_density)
        if (effective := 1 / (weights**2).sum()) > count:
            break
        trust = effective / (effective + 10 * len(root))
        seen = np.cov(scores.T, aweights=weights, ddof=0)
        moments = trust * seen + (1 - trust) * np.eye(len(root))
        centre, root = weights @ proposals, np.linalg.cholesky(moments).T @ root
    return np.asarray(proposals[np.cumsum(weights).searchsorted(even_chances(rng, count))])


def _root(model: Model, record: Records, mode: Floats) -> Floats:
    """(free parameter, parameter): standard normal scores times this have the fit's covariance."""
    free = np.eye(len(mode)) if model.has_shape else np.delete(np.eye(len(mode)), SHAPE, axis=0)
    nudged = mode + _NUDGE * np.vstack([free, -free])
    above, below = np.split(model.objective(record)(nudged, np.zeros(len(nudged), int))[1], 2)
    curvatures, axes = np.linalg.eigh(np.nan_to_num((above - below) @ free.T / (2 * _NUDGE)))
    return np.asarray((axes / np.sqrt(np.abs(curvatures) + 1e-9)).T @ free)


def step_biases(levels: Floats, covariates: Floats, count: int, rng: np.random.Generator) -> Floats:
    """(draw, covariate): how far a step, as from a moved station, has pulled each trend.

    Each draw has no step, or one whose year and size come from their posterior in the linear
    model of the yearly `levels`. So a step that the record rules out costs nothing.
    """
    design = np.column_stack([np.ones(len(levels)), covariates])
    solver, years = np.linalg.pinv(design), np.arange(len(levels))
    steps = 1.0 * (years[:, None] >= years[SHORTEST_PART : 1 - SHORTEST_PART])
    residuals, unexplained = (each - design @ (solver @ each) for each in (levels, steps))
    freedom, squares = len(levels) - design.shape[1], residuals @ residuals
    precisions = (unexplained**2).sum(axis=0) + STEP_SPREAD**-2
    sizes = residuals @ unexplained / precisions
    left = squares - sizes**2 * precisions
    log_odds = -freedom / 2 * np.log(left / squares) - np.log(precisions * STEP_SPREAD**2) / 2
    log_odds += logit(STEP_CHANCE) - np.log(len(sizes))
    drawn = rng.choice(len(sizes) + 1, count, p=softmax(np.append(log_odds, 0)))
    errors = np.sqrt(left / freedom / precisions)
    found = rng.normal(np.append(sizes, 0)[drawn], np.append(errors, 0)[drawn])
    return np.asarray(found[:, None] * (solver @ steps).T[drawn % len(sizes), 1:])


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
