"""Two indices together, such as heat and drought: the chance of a year that matches both.

Each has its own fit. Their years are tied by Student's copula, as in WWA's studies, and warming is
taken to leave that tie as it is.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy
from scipy.special import ndtr, softmax, stdtr, stdtrit

from butfor.answers.interval import DRAWS
from butfor.arrays import Floats
from butfor.errors import ButforError
from butfor.kinds.extremes.answers import Change
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.fitted import Fitted
from butfor.kinds.extremes.observed import event_of, fit_series, usable, with_draws
from butfor.kinds.extremes.physics import usual_prior, weighed
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.messages import about
from butfor.seeds import rng_for

_CORRELATIONS, _FREEDOMS = np.linspace(-0.98, 0.98, 99), (4, 8, 16, 64)
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)


@dataclass(frozen=True)
class Pair:
    second: Fitted
    copulas: Floats
    """(draw, 2): the correlation and the degrees of freedom."""
    seed: int

    @classmethod
    def of(
        cls,
        series: pd.DataFrame,
        second: pd.DataFrame,
        climate: Climate,
        settings: ExtremesSettings,
    ) -> Self:
        """From the first data set."""
        study, name = settings.study.second(), series["dataset"].iloc[0]
        first, second = (each[each["dataset"] == name] for each in (series, second))
        rng = rng_for(settings.seed, "together")
        with about("together"):
            event = event_of(second, study)
            if np.isnan([event, event_of(first, settings.study)]).any():
                raise ButforError(f"Both indices need a value for {climate.year}.")
            fitted = fit_series(second, climate, study, event, np.nan)
        draws = with_draws(fitted, settings, "together")
        both = [_scores(first, climate, settings.study), _scores(second, climate, study)]
        if prior := usual_prior(second, event, study):
            (draws,) = weighed([draws], prior, rng)
        return cls(draws, copulas(pd.concat(both, axis=1).dropna(), rng), settings.seed)

    @np.errstate(all="ignore")
    def against(self, first: Fitted, change: Change) -> dict[str, Floats]:
        """The two fits share their years, so their draws are tied as closely as those are."""
        rng, correlation = rng_for(self.seed, "pairs"), self.copulas[0, 0]
        ties = [[1, correlation], [correlation, 1]]
        ranks = ndtr(rng.multivariate_normal([0, 0], ties, DRAWS)).T
        chances = []
        for fitted, own in zip((first, self.second), ranks, strict=True):
            logs = fitted.model.log_chance(fitted.theta, fitted.scores_in(change))
            order = 1 + np.argsort(logs[1:, 0] - logs[1:, 1])
            chances.append(np.exp(logs[np.append(0, order[(own * len(order)).astype(int)])]))
        today, other = joint_chance(*chances, *self.copulas.T[..., None]).T
        return {
            "joint_return_period": 1 / today,
            "joint_risk_ratio": (other / today) ** change.sign,
        }


def _scores(series: pd.DataFrame, climate: Climate, study: ExtremesStudy) -> pd.Series:
    """By year, how extreme it was for its climate."""
    fitted = fit_series(series, climate, study, np.nan, np.nan)
    scores = fitted.model.scores(fitted.theta, fitted.records.values, fitted.records.covariates)
    return pd.Series(scores[0], usable(series, climate, study)["year"])


def copulas(scores: pd.DataFrame, rng: np.random.Generator) -> Floats:
    """Draws from the likelihood of the years' ranks, after their median."""
    uniform, rho, logs = scores.rank().to_numpy() / (len(scores) + 1), _CORRELATIONS[:, None], []
    for freedom in _FREEDOMS:
        x, y = stdtrit(freedom, uniform).T
        centre, spread = _conditional(x, rho, freedom)
        given = scipy.stats.t.logpdf(y, freedom + 1, centre, spread)
        logs.append((given - scipy.stats.t.logpdf(y, freedom)).sum(axis=1))
    grid = np.dstack(np.meshgrid(_CORRELATIONS, _FREEDOMS)).reshape(-1, 2)
    drawn = rng.choice(grid, DRAWS, p=softmax(np.ravel(logs)))
    return np.vstack([np.median(drawn, axis=0), drawn])


def joint_chance(first: Floats, second: Floats, rho: Floats, freedom: Floats) -> Floats:
    """That both events occur: the rarer one's chance, times the other's mean chance given it."""
    rarer, commoner = np.minimum(first, second), np.maximum(first, second)
    rho, freedom = np.asarray(rho)[..., None], np.asarray(freedom)[..., None]
    x = stdtrit(freedom, np.maximum(rarer, 1e-30)[..., None] * (_NODES + 1) / 2)
    centre, spread = _conditional(x, rho, freedom)
    y = stdtrit(freedom, np.clip(commoner, 1e-30, 1 - 1e-12)[..., None])
    return np.asarray(rarer * (stdtr(freedom + 1, (y - centre) / spread) @ _WEIGHTS) / 2)


def _conditional(x: Floats, rho: Floats, freedom: Floats | int) -> tuple[Floats, Floats]:
    """The centre and scale of one variable of a bivariate t, given that the other is x."""
    return rho * x, np.sqrt((freedom + x**2) * (1 - rho**2) / (freedom + 1))
