"""What the model misses. Learners try to predict its residuals in years that they have not seen.

They only test it. Trees are flat beyond their data, so they never supply the hot tail.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import t

from butfor.arrays import Flags, Floats, Integers
from butfor.kinds.deaths.curves import Response
from butfor.kinds.deaths.series import Series
from butfor.kinds.deaths.years import signal
from butfor.learning.families import QuasiPoisson, rate_learner
from butfor.learning.fold import Fold, folds_of
from butfor.learning.parallel import Compute
from butfor.seeds import rng_for, seed_for

SHAPE, SPELLS = "the curve's shape", "long spells"
FOLDS, MOST_ROWS = 3, 30_000
COLUMNS = ["suspect", "learner", "missed", "missed_lower"]
_COMMON = ["log_risk", "signal", "percentile"]


@dataclass(frozen=True)
class Residuals:
    rows: pd.DataFrame
    """The warmest third of the fitted rows, or the coldest."""
    trees: int
    seed: int


def residuals_of(response: Response, weather: pd.DataFrame, trees: int, seed: int) -> Residuals:
    """`weather` has, by row of the observations, the readings that the model does not use."""
    tables, sign = [], 1 if response.side == "heat" else -1
    share = MOST_ROWS * 3 / sum(each.is_fitted.sum() for each in response.places)
    for series, curve, means in zip(response.places, response.own, response.expected, strict=True):
        log_risk = curve.log_risk(series.temperature, response.side)
        percentile = pd.Series(sign * series.temperature).rank(pct=True).to_numpy()
        is_tested = (percentile > 2 / 3) & (means > 0)
        if not is_tested.any():
            continue
        own = weather.iloc[series.cases].reset_index(drop=True)
        own[SPELLS] = np.log1p(_spell_lengths(series, percentile > 0.9))
        own = own[is_tested].apply(_apart_from, args=(series.temperature[is_tested],))
        own = own.reindex(range(len(means))).add_prefix("of ")
        own = own.assign(
            log_risk=log_risk,
            signal=signal(series, log_risk, response.side),
            percentile=percentile,
            year=series.years,
            deaths=series.deaths,
            expected=means,
        )
        is_drawn = rng_for(seed, "residuals", series.place).random(len(own)) < share
        tables.append(own[is_tested & is_drawn])
    return Residuals(pd.concat(tables, ignore_index=True), trees, seed)


def what_is_missed(residuals: Residuals, learners: Sequence[str], compute: Compute) -> pd.DataFrame:
    """By suspect and learner, the pattern that it finds, as a share of the curve's own effect.

    The residuals are regressed on its held-out prediction, so one that overfits loses power and
    no more. A suspect gets only what it adds to a learner that knows the temperature alone.
    """
    rows = residuals.rows
    suspects = [SHAPE, *(name[3:] for name in rows if name.startswith("of "))]
    tasks = [(suspect, learner) for suspect in suspects for learner in learners]
    patterns = compute.map(_pattern, residuals, tasks, label="Testing what the model misses")
    means, years = rows["expected"].to_numpy(), pd.factorize(rows["year"])[0]
    # Beside an effect of under 2% on a usual warm day, any pattern would look large.
    effect, found = max(means @ rows["signal"] ** 2, means.sum() * 0.02**2), []
    for (suspect, learner), pattern in patterns.items():
        if suspect != SHAPE and (alone := patterns[SHAPE, learner]).any():
            pattern = pattern - alone * (means @ (pattern * alone)) / (means @ alone**2)
        scores = np.bincount(years, pattern * (rows["deaths"] - means))
        margin = t.ppf(0.975, len(scores) - 1) * scores.std(ddof=1) * np.sqrt(len(scores))
        scale = np.sqrt(effect * (means @ pattern**2)) or np.inf
        found.append((suspect, learner, *np.maximum(scores.sum() - np.r_[0, margin], 0) / scale))
    return pd.DataFrame(found, columns=COLUMNS)


def _pattern(residuals: Residuals, task: tuple[str, str]) -> Floats:
    """The share by which a learner of other years would change each row's expected deaths."""
    (suspect, name), rows = task, residuals.rows
    x = rows[_COMMON].to_numpy()
    if suspect != SHAPE:
        x = np.c_[x, rows[f"of {suspect}"], rows[f"of {suspect}"] * rows["signal"]]
    x = (x - x.mean(axis=0)) / x.std(axis=0).clip(1e-9)
    blocks, y = pd.factorize(rows["year"], sort=True)[0] % FOLDS, rows["deaths"].to_numpy()
    learner, family = rate_learner(name), QuasiPoisson(rows["expected"].to_numpy())
    shape, pattern = learner.default(residuals.trees), np.zeros(len(y))
    for n, (training, held) in enumerate(folds_of(blocks)):
        model = Fold(x, y, training, family).fit(name, shape, seed_for(residuals.seed, *task, n))
        rates = learner.predict_rate(model.fitted, x[held])
        pattern[held] = rates - np.average(rates, weights=family.baseline[held])
    return pattern


def _apart_from(values: pd.Series, temperature: Floats) -> pd.Series:
    """How unusual a reading is for the day's temperature, in standard deviations."""
    values, x = (values - values.mean()).fillna(0), temperature - temperature.mean()
    left = values - x * (x @ values) / (x @ x)
    return left / left.std() if left.std() > 1e-9 else 0 * left


def _spell_lengths(series: Series, is_extreme: Flags) -> Integers:
    """How many such steps in a row end with each."""
    steps = series.steps
    begins = ~is_extreme | (np.diff(steps, prepend=-2) > 1)
    return np.asarray((steps - np.maximum.accumulate(np.where(begins, steps, 0))) * is_extreme)
