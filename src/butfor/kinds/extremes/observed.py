"""The observed records, their fits, and what each answers alone."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from butfor.answers.interval import limits_of
from butfor.arrays import Floats
from butfor.errors import ButforError
from butfor.kinds.extremes.answers import TODAY, Observed, answers
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.fitted import Fitted, logarithms
from butfor.kinds.extremes.model import LOG_SCALE, SHAPE, TREND, Model
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.messages import about, shown
from butfor.seeds import rng_for

PEAKS_A_YEAR = 2
RAREST = 10_000  # years: the longest return period that is passed on to other records


def fitted_rows(series: pd.DataFrame, year: int, study: ExtremesStudy) -> pd.DataFrame:
    is_event, is_kept = series["year"].to_numpy() == year, series["complete"].to_numpy(bool)
    if not study.event.in_fit:
        is_kept = is_kept & ~is_event
    elif study.event.is_its_years:  # which may not have ended, though its extreme is known
        is_kept = is_kept | (is_event & series["value"].notna().to_numpy())
    return series[is_kept].assign(is_event=is_event[is_kept] & bool(study.event.year))


def problem_of(values: Floats, study: ExtremesStudy) -> str:
    """Why a series of yearly values cannot be fitted, if so."""
    if len(values) < study.fewest_years:
        return (
            f"The record is too short: it has {len(values)} complete years, and needs "
            f"{study.fewest_years}."
        )
    distinct, counts = np.unique(values, return_counts=True)
    if np.ptp(values) <= 1e-9 * np.abs(values).max() or len(distinct) < 3:
        return (
            f"The series is constant, or nearly: it is {shown(distinct[counts.argmax()])} in "
            f"{counts.max()} of {len(values)} years. Nothing can be fitted."
        )
    if study.distribution == "lognormal" and values.min() <= 0:
        return (
            f"A log-normal is for amounts above zero, but the series falls to "
            f"{shown(values.min())}. Take a longer season, or set `distribution: gaussian`."
        )
    if study.is_relative and values.min() < 0:
        return (
            f"`link: {study.link}` is for amounts, but the series falls to {shown(values.min())}. "
            "Set `link: shift`."
        )
    return ""


def usable(series: pd.DataFrame, climate: Climate, study: ExtremesStudy) -> pd.DataFrame:
    """The rows of one series that are fitted, with their covariates."""
    rows = fitted_rows(series, climate.year, study)
    values = rows["value"].to_numpy()[rows["rank"].to_numpy() == 0]
    if not (problem := problem_of(values, study)):
        return climate.joined(rows)
    incomplete = (~series.loc[series["rank"] == 0, "complete"]).sum()
    if incomplete and len(values) < study.fewest_years:
        problem += (
            f" Another {incomplete} have too many gaps. If the table covers only part of each "
            "year, name that part in `index.months`."
        )
    raise ButforError(problem)


def points(rows: pd.DataFrame, names: list[str], study: ExtremesStudy) -> pd.DataFrame:
    """What the likelihood takes: the yearly values, or thresholds and the peaks above them.

    The threshold follows the least-squares trend of the yearly values.
    """
    tops = rows[rows["rank"] == 0]
    if study.distribution != "gpd":
        return tops
    slopes = least_squares(additive(tops["value"], study), tops[names].to_numpy())
    trend, model, sign = rows[names].to_numpy() @ slopes, Model(link=study.plain_link), study.sign
    heights = sign * model.moved(rows["value"].to_numpy(), -trend)
    threshold = np.sort(heights)[-PEAKS_A_YEAR * len(tops) - 1 :][:2].mean()
    thresholds = model.moved(sign * threshold, trend[rows["rank"] == 0])
    peaks = rows[heights > threshold].assign(is_peak=1)
    return pd.concat([tops.assign(value=thresholds, is_peak=0), peaks])


def additive(values: ArrayLike, study: ExtremesStudy) -> Floats:
    """On the scale on which the warming adds to them."""
    return logarithms(np.asarray(values)) if study.is_relative else np.asarray(values)


def least_squares(values: Floats, covariates: Floats) -> Floats:
    return np.asarray(np.linalg.lstsq(covariates - covariates.mean(axis=0), values)[0])


def event_of(series: pd.DataFrame, study: ExtremesStudy) -> float:
    """NaN where the series lacks it, or where only a return period is given."""
    if study.event.value is not None:
        return study.in_standard_units(study.event.value)
    is_event = (series["rank"] == 0) & (series["year"] == study.event.year)
    return float(series.loc[is_event, "value"].max())


def fit_series(
    series: pd.DataFrame, climate: Climate, study: ExtremesStudy, event: float, period: float
) -> Fitted:
    """Without an `event`, it takes the level that has the return `period`."""
    rows = usable(series, climate, study)
    names = climate.names_in(rows)
    if study.is_relative and event <= 0:
        raise ButforError(f"An event of {event:g} cannot change in percent. Set `link: shift`.")
    fitted = Fitted.of(study.fitting, points(rows, names, study), names, study.tail, event, period)
    if not fitted.converged.all():
        raise ButforError(
            "The fit failed, since the likelihood has no maximum. Look for many equal values or a "
            "faulty one, or try `distribution: gaussian`."
        )
    return fitted


def fit_datasets(series: pd.DataFrame, climate: Climate, study: ExtremesStudy) -> dict[str, Fitted]:
    """One that lacks the event takes the others' return period."""
    sets = dict(iter(series.groupby("dataset", sort=False)))

    def fit(name: str, period: float) -> Fitted:
        with about(name):
            return fit_series(sets[name], climate, study, event_of(sets[name], study), period)

    fits = {name: fit(name, np.nan) for name in sets}
    lacking = [name for name, each in fits.items() if np.isnan(each.events[0])]
    if len(lacking) == len(fits) and not study.event.return_period:
        years = series.loc[series["complete"], "year"]
        raise ButforError(
            f"The record has no value for the event's year, {climate.year}. Its complete years run "
            f"from {years.min()} to {years.max()}. Give `event.value`, or correct `event.year`."
        )
    return fits | {name: fit(name, shared_period(fits, study)) for name in lacking}


def shared_period(fits: dict[str, Fitted], study: ExtremesStudy) -> float:
    """The return period that stands for the event in other records, to two digits."""
    if study.event.return_period:
        return study.event.return_period
    periods = np.minimum([each.today()["return_period"][0] for each in fits.values()], RAREST)
    return float(f"{max(np.exp(np.nanmean(np.log(periods))), 1.1):.2g}")


def with_draws(fitted: Fitted, settings: ExtremesSettings, name: str) -> Fitted:
    draws = next(fitted.each(settings.draws(), rng_for(settings.seed, "observed", name)))
    assert draws
    return draws


def fit_observed(series: pd.DataFrame, climate: Climate, settings: ExtremesSettings) -> Observed:
    study, changes = settings.study, climate.compared(with_doubt=False)
    fits, found = [], []
    curves: list[pd.DataFrame] = []
    for name, fitted in (sets := fit_datasets(series, climate, study)).items():
        own, draws = series[series["dataset"] == name], with_draws(fitted, settings, name)
        names = climate.names_in(usable(own, climate, study))
        has_event = not np.isnan(event_of(own, study))
        fits.append({"dataset": name, **parameters(fitted, names), "has_event": has_event})
        found.append(answers(draws, changes, settings.confidence).assign(dataset=name))
        curves = curves or _curves(fitted, draws, names, climate, settings)
    table = pd.DataFrame(fits).assign(shared_period=shared_period(sets, study))
    return Observed(table, *(pd.concat(each, ignore_index=True) for each in (found, curves)))


def parameters(fitted: Fitted, covariates: list[str]) -> dict[str, float]:
    """In the variable's units, and in the event's year. A trend is that of the location.

    A log-normal's are those of the logarithms.
    """
    model, records, (theta,) = fitted.model, fitted.records, fitted.theta
    (unit,), size = records.unit, len(covariates)
    trends = theta[TREND : TREND + size] * unit * (theta[0] if model.scales else 1)
    loss = model.loss(fitted.theta, records)[0] + records.seen.sum() * np.log(abs(unit))
    if model.distribution == "lognormal":
        loss += (records.seen * records.values).sum() * unit
    furthest = model.level(fitted.theta, np.zeros((1, 1)), fitted.now)
    return {
        "years": int(records.lengths[0]),
        "location": theta[0] * unit,
        "scale": np.exp(theta[LOG_SCALE]) * abs(unit),
        "shape": theta[SHAPE] if model.has_shape else np.nan,
        **dict(zip(["trend", *covariates[1:]], trends, strict=True)),
        "widening": np.append(theta, 0)[TREND + size],
        "aic": 2 * loss + 2 * (len(theta) - (not model.has_shape)),
        "bound": fitted.natural(furthest).item(),
        "event": fitted.natural(fitted.events[:, None]).item(),
    }


def _curves(
    fitted: Fitted, draws: Fitted, names: list[str], climate: Climate, settings: ExtremesSettings
) -> list[pd.DataFrame]:
    model, years, parts = fitted.model, climate.covariates[["year", *names]], []
    for period in (2, 20):
        level = model.level(fitted.theta, np.array([[1 / period]]), years.to_numpy()[None, :, 1:])
        parts.append(years[["year"]].assign(return_period=period, level=fitted.natural(level)[0]))
    values, covariates = fitted.records.yearly(0)
    scores = -np.sort(-model.scores(fitted.theta, values[None], covariates[None]))
    ranked = (len(values) + 1) / np.arange(1, len(values) + 1)
    periods, changes = 1 + np.geomspace(0.05, 10 * RAREST, 40), climate.compared(with_doubt=False)
    for change in [replace(changes[0], world=TODAY, warming=0, others={}), *changes]:
        world = change.of_covariates(covariates.shape[1], 1)[None]
        levels = draws.natural(draws.model.level(draws.theta, 1 / periods[None], world))
        lower, upper = limits_of(levels[1:][~np.isnan(levels[1:, 0])].T, settings.confidence)
        band = {"return_period": periods, "level": levels[0], "lower": lower, "upper": upper}
        moved = draws.natural(draws.model.values(draws.theta[:1], scores, world))[0]
        for columns in (band, {"return_period": ranked, "moved": moved}):
            parts.append(pd.DataFrame(columns).assign(world=change.world))
    return parts
