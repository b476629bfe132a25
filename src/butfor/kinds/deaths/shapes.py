"""What the curves look like: over temperature, over the lags, and over the years."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import ndtri

from butfor.answers.interval import Interval, limits_of
from butfor.answers.table import RATIO, Answer
from butfor.arrays import Floats
from butfor.kinds.deaths.burden import SIDES, interval_of
from butfor.kinds.deaths.curves import Curve, Response, year_multipliers
from butfor.kinds.deaths.settings import DeathsStudy
from butfor.report.words import degrees

POINTS = 60


def landmarks(response: Response, study: DeathsStudy, confidence: float) -> list[Answer]:
    """The minimum, and the risk at the 99th percentile: means over places, by their deaths."""

    def minimum(curve: Curve) -> Floats:
        drawn = curve.basis(curve.candidates[::4]) @ (curve.coefficients[:, None] + curve.errors)
        return np.append(curve.minimum, curve.candidates[::4][drawn.argmin(axis=0)])

    def hot(curve: Curve) -> Floats:
        return np.asarray(_log_risks(curve, np.array([curve.hot]))[0])

    deaths = np.array([np.nansum(each.deaths) for each in response.places])
    lowest, log_risk = (
        sum(
            share * _over_specifications(response, n, of)
            for n, share in enumerate(deaths / deaths.sum())
        )
        for of in (minimum, hot)
    )
    found = {
        "minimum_mortality": (as_recorded(lowest, study), degrees(study.reading.units)),
        "hot_day_risk": (np.exp(log_risk), RATIO),
    }
    return [
        Answer(name, interval_of(v[0], v[1:], confidence), units, study.noun, "", draws=v[1:])
        for name, (v, units) in found.items()
    ]


def curve_table(response: Response, study: DeathsStudy, confidence: float) -> pd.DataFrame:
    """In the form that a study's `curves` takes, with the share of the days near each point."""
    tables = []
    for n, (series, curve) in enumerate(zip(response.places, response.own, strict=True)):
        x = np.unique(np.r_[np.linspace(*curve.known, POINTS), curve.minimum])
        drawn = np.exp(_over_specifications(response, n, lambda own, x=x: _log_risks(own, x)))  # type: ignore[misc]
        risk, (lower, upper) = drawn[:, 0], limits_of(drawn[:, 1:], confidence)
        own = {
            "relative_risk": risk,
            "lower": np.minimum(lower, risk),
            "upper": np.maximum(upper, risk),
        }
        tables.append(
            pd.DataFrame({"place": series.place, "temperature": as_recorded(x, study)} | own)
        )
    return pd.concat(tables, ignore_index=True)


def lag_table(response: Response, fits: pd.DataFrame, confidence: float, seed: int) -> pd.DataFrame:
    """The RR of a very hot or cold day against a mild one, summed up to each lag in days.

    Places are averaged by the precision that their deaths give, and are not shrunk.
    """
    own, places = fits[: len(response.places)], response.places
    multipliers, lags = year_multipliers(places, seed), next(iter(response.curves)).lags + 1
    total, weight = np.zeros((1 + len(multipliers), 2 * lags)), 0.0
    for series, each in zip(places, own.itertuples(), strict=True):
        if not each.lacks:
            by_lag, deaths = each.by_lag.reshape(-1, 2 * lags), float(np.nansum(series.deaths))
            total[: len(by_lag)] += deaths * by_lag
            weight += deaths
    estimate, influences = total[0] / weight, total[1:] / weight
    lower, upper = np.exp(estimate + limits_of(influences.T @ multipliers, confidence))
    where = {"side": np.repeat(SIDES, lags), "lag": np.tile(np.arange(lags) * places[0].step, 2)}
    return pd.DataFrame(where | {"relative_risk": np.exp(estimate), "lower": lower, "upper": upper})


def year_table(response: Response) -> pd.DataFrame:
    """Each year's own `strength`, where the common curve has 1. A year is named for its middle."""
    series = max(response.places, key=lambda each: len(each.days))
    middle = np.median(
        series.days + (90 if response.side == "cold" else -90) - 365.25 * series.years
    )
    years = 1970 + int(middle // 365.25) + response.strengths.index
    own = response.strengths.assign(year=years, strength=1 + response.strengths["own"])
    return own.loc[
        own["weight"] > 0.01 * own["weight"].mean(), ["year", "strength", "error", "weight"]
    ]


def adaptation(years: pd.DataFrame, confidence: float) -> pd.DataFrame:
    """The mean strength of the early years and of the late. Its error allows for their scatter."""
    if len(years) < 4:
        return pd.DataFrame(columns=["period", "error", *Interval._fields])
    halves, rows, squares = (years[: len(years) // 2], years[len(years) // 2 :]), [], 0.0
    for half in halves:
        mean = np.average(half["strength"], weights=half["weight"])
        squares += half["weight"] @ (half["strength"] - mean) ** 2
        rows.append((f"{half['year'].min()} to {half['year'].max()}", mean, half["weight"].sum()))
    table = pd.DataFrame(rows, columns=["period", "estimate", "error"])
    table["error"] = np.sqrt(max(1, squares / (len(years) - 2)) / table["error"])
    margin = ndtri((1 + confidence) / 2) * table["error"]
    return table.assign(lower=table["estimate"] - margin, upper=table["estimate"] + margin)


def as_recorded(celsius: Floats | float, study: DeathsStudy) -> Floats:
    unit = study.reading.unit
    return np.asarray(celsius / unit.size + unit.zero)


def _log_risks(curve: Curve, x: Floats) -> Floats:
    drawn = np.c_[curve.coefficients, curve.coefficients[:, None] + curve.errors]
    return np.asarray(curve.centred(x) @ drawn)


def _over_specifications(response: Response, place: int, of: Callable[[Curve], Floats]) -> Floats:
    """`of` gives an estimate and then its draws. This keeps the first estimate, and all draws."""
    first, *others = (of(curves[place]) for curves in response.curves.values())
    return np.concatenate([first, *(each[..., 1:] for each in others)], axis=-1)
